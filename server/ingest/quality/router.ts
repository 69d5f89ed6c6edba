import { z } from "zod";
import { procedureWith, router } from "#kernel/procedure/procedure";
import { expectedUpdatedAtSchema } from "#shared/edits";
import { startedJobSchema } from "#shared/jobs";
import {
  failingRowsSchema,
  holdSchema,
  qualityColumnsSchema,
  qualityResultSchema,
  qualityRuleSchema,
  qualitySettingsSchema,
  qualityTargetSchema,
  shownHoldSchema,
} from "#shared/quality";
import { printable } from "#shared/text";
import { discardHold, overrideHold } from "./holds";
import { findHolds, listResults, listRules, readFailingRows } from "./read";
import {
  createRule,
  deleteRule,
  dismissWarnings,
  listColumns,
  startCheck,
  updateRule,
} from "./save";

const id = printable(100);
const referenceSchema = z.strictObject({ id });
const holdReferenceSchema = z.strictObject({ id: id.describe("Of the hold, or of its job") });

export const qualityRouter = router({
  rules: procedureWith("data:read", "GET /quality/rules")
    .meta({ summary: "List the quality rules, each with its latest result" })
    .output(z.object({ rules: z.array(qualityRuleSchema) }))
    .query(async ({ ctx }) => ({ rules: await listRules(ctx.stores, ctx.actor) })),

  columns: procedureWith("data:write", "GET /quality/columns")
    .meta({ summary: "List the columns that a rule on a tag or a source can name" })
    .input(qualityTargetSchema)
    .output(qualityColumnsSchema)
    .query(({ ctx, input }) => listColumns(ctx.stores, ctx.actor, input)),

  create: procedureWith("data:write", "POST /quality/rules")
    .meta({ summary: "Add a quality rule to a tag or a source" })
    .input(qualitySettingsSchema.extend(qualityTargetSchema.shape))
    .output(qualityRuleSchema)
    .mutation(({ ctx, input }) => createRule(ctx.stores, ctx.actor, input)),

  update: procedureWith("data:write", "PUT /quality/rules/{id}")
    .meta({ summary: "Change a quality rule, or turn it off" })
    .input(qualitySettingsSchema.extend({ id, expectedUpdatedAt: expectedUpdatedAtSchema }))
    .output(qualityRuleSchema)
    .mutation(({ ctx, input }) => updateRule(ctx.stores, ctx.actor, input)),

  delete: procedureWith("data:write", "DELETE /quality/rules/{id}")
    .meta({ summary: "Remove a quality rule and its results" })
    .input(referenceSchema)
    .output(z.object({ id: z.string() }))
    .mutation(({ ctx, input }) => deleteRule(ctx.stores, ctx.actor, input.id)),

  check: procedureWith("data:write", "POST /quality/rules/{id}/checks")
    .meta({ summary: "Start checking a rule against what is published" })
    .input(referenceSchema)
    .output(startedJobSchema)
    .mutation(({ ctx, input }) => startCheck(ctx.stores, ctx.actor, input.id)),

  dismiss: procedureWith("data:write", "DELETE /quality/rules/{id}/warnings")
    .meta({ summary: "End a rule's open alerts" })
    .input(referenceSchema)
    .output(qualityRuleSchema)
    .mutation(({ ctx, input }) => dismissWarnings(ctx.stores, ctx.actor, input.id)),

  results: procedureWith("data:read", "GET /quality/results")
    .meta({ summary: "List the latest 100 results, of one rule or of all" })
    .input(
      z.strictObject({
        rule: id.optional(),
        failed: z.boolean().default(false).describe("Leave out those that passed"),
      }),
    )
    .output(z.object({ results: z.array(qualityResultSchema) }))
    .query(async ({ ctx, input }) => ({
      results: await listResults(ctx.stores, ctx.actor, input),
    })),

  rows: procedureWith("data:read", "GET /quality/results/{id}/rows")
    .meta({ summary: "Read some of a result's failing rows. This also takes `users:read`." })
    .input(z.strictObject({ id: z.string().regex(/^\d{1,18}$/) }))
    .output(failingRowsSchema)
    .query(({ ctx, input }) => readFailingRows(ctx.stores, ctx.actor, input.id)),

  holds: procedureWith("data:read", "GET /quality/holds")
    .meta({ summary: "List the loads that a rule has kept from being published" })
    .output(z.object({ holds: z.array(holdSchema) }))
    .query(async ({ ctx }) => ({ holds: await findHolds(ctx.stores, ctx.actor) })),

  override: procedureWith("data:write", "POST /quality/holds/{id}/override")
    .meta({ summary: "Publish a held load in spite of its failures" })
    .input(holdReferenceSchema.extend({ shown: shownHoldSchema.optional() }))
    .output(z.object({ jobId: z.string().nullable().describe("Null for the changes of a stream") }))
    .mutation(({ ctx, input }) => overrideHold(ctx.stores, ctx.actor, input.id, input.shown)),

  discard: procedureWith("data:write", "DELETE /quality/holds/{id}")
    .meta({ summary: "Give up a held load" })
    .input(holdReferenceSchema)
    .output(z.object({ id: z.string() }))
    .mutation(({ ctx, input }) => discardHold(ctx.stores, ctx.actor, input.id)),
});
