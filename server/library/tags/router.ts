import { z } from "zod";
import { listOwners } from "#kernel/actor/owners";
import { procedureWith, router } from "#kernel/procedure/procedure";
import { historyEditSchema } from "#shared/history";
import {
  bulkEditSchema,
  newIdentifierTypeSchema,
  tagEditSchema,
  tagReferenceSchema,
  valueEditSchema,
} from "#shared/tag-edits";
import {
  dimensionQuerySchema,
  histogramQuerySchema,
  histogramSchema,
  identifierTypeSchema,
  tagDetailsSchema,
  tagListSchema,
  valueListSchema,
  valueQuerySchema,
} from "#shared/tags";
import { listDimensionValues } from "./combinations";
import { deleteTag } from "./delete";
import { createDerivedTag, newTagSchema, redefineTag, redefinitionSchema } from "./derived";
import { editTag, editTags } from "./edit";
import { editValues } from "./edit-values";
import { readHistogram } from "./histogram";
import { setHistory } from "./history";
import { addIdentifierType, listIdentifierTypes } from "./identifier-types";
import { listTags, readTag } from "./read";
import { listValues } from "./values";

export const tagsRouter = router({
  list: procedureWith("tags:read", "GET /tags")
    .meta({ summary: "List the tags" })
    .output(tagListSchema)
    .query(({ ctx, signal }) => listTags(ctx.stores, signal)),

  get: procedureWith("tags:read", "GET /tags/{key}")
    .meta({ summary: "Read a tag, its rules if it is derived, and what uses it" })
    .input(tagReferenceSchema)
    .output(tagDetailsSchema)
    .query(({ ctx, input, signal }) => readTag(ctx.stores, input.key, signal)),

  values: procedureWith("tags:read", "GET /tags/{key}/values")
    .meta({ summary: "List a tag's values with their counts" })
    .input(valueQuerySchema)
    .output(valueListSchema)
    .query(({ ctx, input, signal }) => listValues(ctx.stores, input, signal)),

  histogram: procedureWith("tags:read", "GET /tags/{key}/histogram")
    .meta({ summary: "Count a number or date tag in its own bins, or in equal ones" })
    .input(histogramQuerySchema)
    .output(histogramSchema)
    .query(({ ctx, input, signal }) => readHistogram(ctx.stores, input, signal)),

  dimensionValues: procedureWith("tags:read", "GET /tags/{key}/dimensions/{dimension}")
    .meta({ summary: "List the values of one of a tag's dimensions" })
    .input(dimensionQuerySchema)
    .output(z.object({ values: z.array(z.string()), more: z.boolean() }))
    .query(({ ctx, input, signal }) => listDimensionValues(ctx.stores, input, signal)),

  owners: procedureWith("tags:write").query(({ ctx }) => listOwners(ctx.stores.db)),

  create: procedureWith("tags:write", "POST /tags")
    .meta({ summary: "Create a derived tag" })
    .input(newTagSchema)
    .output(tagDetailsSchema)
    .mutation(async ({ ctx, input }) => {
      await createDerivedTag(ctx.stores, ctx.actor, input);
      return readTag(ctx.stores, input.key);
    }),

  redefine: procedureWith("tags:write", "PUT /tags/{key}/definition")
    .meta({ summary: "Replace a derived tag's values and rules" })
    .input(redefinitionSchema)
    .output(tagDetailsSchema)
    .mutation(async ({ ctx, input }) => {
      await redefineTag(ctx.stores, ctx.actor, input);
      return readTag(ctx.stores, input.key);
    }),

  update: procedureWith("tags:write", "PATCH /tags/{key}")
    .meta({ summary: "Describe, file, retire, restrict, bin or order a tag, or mark it personal" })
    .input(tagEditSchema)
    .output(tagDetailsSchema)
    .mutation(async ({ ctx, input }) => {
      await editTag(ctx.stores, ctx.actor, input);
      return readTag(ctx.stores, input.key);
    }),

  updateMany: procedureWith("tags:write", "PATCH /tags")
    .meta({ summary: "Change the category, owner, state or restriction of several tags" })
    .input(bulkEditSchema)
    .output(z.object({ keys: z.array(z.string()) }))
    .mutation(({ ctx, input }) => editTags(ctx.stores, ctx.actor, input)),

  editValues: procedureWith("tags:write", "PATCH /tags/{key}/values")
    .meta({ summary: "Label, merge or unmerge a tag's values" })
    .input(valueEditSchema)
    .output(tagDetailsSchema)
    .mutation(async ({ ctx, input }) => {
      await editValues(ctx.stores, ctx.actor, input);
      return readTag(ctx.stores, input.key);
    }),

  keepHistory: procedureWith("tags:write", "PUT /tags/{key}/history")
    .meta({ summary: "Keep a tag's past values for some days, or stop keeping them" })
    .input(historyEditSchema)
    .output(tagDetailsSchema)
    .mutation(async ({ ctx, input }) => {
      await setHistory(ctx.stores, ctx.actor, input);
      return readTag(ctx.stores, input.key);
    }),

  delete: procedureWith("tags:write", "DELETE /tags/{key}")
    .meta({ summary: "Delete an unused tag and its data" })
    .input(tagReferenceSchema)
    .output(z.object({ key: z.string() }))
    .mutation(({ ctx, input }) => deleteTag(ctx.stores, ctx.actor, input.key)),

  identifierTypes: procedureWith("tags:read", "GET /identifier-types")
    .meta({ summary: "List the identifier types" })
    .output(z.object({ types: z.array(identifierTypeSchema) }))
    .query(({ ctx }) => listIdentifierTypes(ctx.stores)),

  addIdentifierType: procedureWith("tags:write", "POST /identifier-types")
    .meta({ summary: "Add an identifier type" })
    .input(newIdentifierTypeSchema)
    .output(identifierTypeSchema)
    .mutation(({ ctx, input }) => addIdentifierType(ctx.stores, ctx.actor, input)),
});
