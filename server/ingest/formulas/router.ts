import { z } from "zod";
import { procedureWith, router } from "#kernel/procedure/procedure";
import {
  formulaEditSchema,
  formulaPreviewSchema,
  formulaSchema,
  formulaTrialSchema,
  newFormulaSchema,
} from "#shared/formulas";
import { startedJobSchema } from "#shared/jobs";
import { tagReferenceSchema } from "#shared/tag-edits";
import { createFormula, editFormula } from "./define";
import { previewFormula } from "./preview";
import { formulaTags } from "./refresh";

export const formulasRouter = router({
  list: procedureWith("tags:read", "GET /formula-tags")
    .meta({ summary: "List the formula tags with their formulas" })
    .output(z.object({ formulas: z.array(formulaSchema) }))
    .query(async ({ ctx }) => ({ formulas: await formulaTags.list(ctx.stores) })),

  get: procedureWith("tags:read", "GET /formula-tags/{key}")
    .meta({ summary: "Read a formula tag's formula and its latest refresh" })
    .input(tagReferenceSchema)
    .output(formulaSchema)
    .query(({ ctx, input }) => formulaTags.read(ctx.stores, input.key)),

  preview: procedureWith("tags:write", "POST /formula-previews")
    .meta({ summary: "Try a formula on a sample of the users, storing nothing" })
    .input(formulaTrialSchema)
    .output(formulaPreviewSchema)
    .query(({ ctx, input, signal }) => previewFormula(ctx.stores, ctx.actor, input, signal)),

  create: procedureWith("tags:write", "POST /formula-tags")
    .meta({ summary: "Define a formula tag, and start working it out" })
    .input(newFormulaSchema)
    .output(startedJobSchema)
    .mutation(({ ctx, input }) => createFormula(ctx.stores, ctx.actor, input)),

  update: procedureWith("tags:write", "PATCH /formula-tags/{key}")
    .meta({ summary: "Change a formula tag's formula, which rebuilds it" })
    .input(formulaEditSchema)
    .output(formulaSchema)
    .mutation(async ({ ctx, input }) => {
      await editFormula(ctx.stores, ctx.actor, input);
      return formulaTags.read(ctx.stores, input.key);
    }),

  refresh: procedureWith("tags:write", "POST /formula-tags/{key}/refresh")
    .meta({ summary: "Start working a formula tag out again" })
    .input(tagReferenceSchema)
    .output(startedJobSchema)
    .mutation(({ ctx, input }) => formulaTags.startRefresh(ctx.stores, ctx.actor, input.key)),
});
