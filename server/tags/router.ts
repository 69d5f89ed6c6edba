import { z } from "zod";
import {
  histogramSchema,
  identifierTypeSchema,
  tagEditSchema,
  tagListSchema,
  tagSchema,
  valueListSchema,
  valueQuerySchema,
} from "../shared/tags";
import { procedureWith, router } from "../trpc/procedure";
import { editTag } from "./edit";
import { readHistogram } from "./histogram";
import { listValues } from "./values";

export const tagsRouter = router({
  list: procedureWith("tags:read", { method: "GET", path: "/tags", summary: "List the tags" })
    .output(tagListSchema)
    .query(async ({ ctx }) => {
      const { tags, workspace } = await ctx.stores.catalog.read();
      return { tags: [...tags], everyone: workspace.everyone.users };
    }),

  values: procedureWith("tags:read", {
    method: "GET",
    path: "/tags/{key}/values",
    summary: "List a tag's values with their counts",
  })
    .input(valueQuerySchema)
    .output(valueListSchema)
    .query(({ ctx, input, signal }) => listValues(ctx.stores, input, signal)),

  histogram: procedureWith("tags:read", {
    method: "GET",
    path: "/tags/{key}/histogram",
    summary: "Count a number or date tag in equal bins",
  })
    .input(z.strictObject({ key: z.string() }))
    .output(histogramSchema)
    .query(({ ctx, input, signal }) => readHistogram(ctx.stores, input.key, signal)),

  update: procedureWith("tags:write", {
    method: "PATCH",
    path: "/tags/{key}",
    summary: "Change a tag's name, description or category",
  })
    .input(tagEditSchema)
    .output(tagSchema)
    .mutation(({ ctx, input }) => editTag(ctx.stores, ctx.actor, input)),

  identifierTypes: procedureWith("tags:read", {
    method: "GET",
    path: "/identifier-types",
    summary: "List the identifier types",
  })
    .output(z.object({ types: z.array(identifierTypeSchema) }))
    .query(async ({ ctx }) => {
      const { identifierTypes } = await ctx.stores.catalog.read();
      return {
        types: identifierTypes.map(({ key, name, layers }) => ({
          key,
          name,
          loaded: layers.length > 0,
        })),
      };
    }),
});
