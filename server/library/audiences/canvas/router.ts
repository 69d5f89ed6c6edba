import { z } from "zod";
import { parseRule } from "#engine/rules/parse";
import { procedureWith, router } from "#kernel/procedure/procedure";
import {
  audienceDescriptionSchema,
  audienceNameSchema,
  audienceReferenceSchema,
} from "#shared/audiences";
import { drawingSchema, graphSchema } from "#shared/graph/drawing";
import { readGraph } from "#shared/graph/read-graph";
import { requireRule } from "#shared/graph/to-rule";
import { openAudience } from "../read";
import { foreseeVersion, saveAudience } from "../save";
import { countGraph, stateOf } from "./count";
import { countWaterfall } from "./waterfall";

const graphQuerySchema = z.strictObject({ graph: graphSchema, audienceId: z.string().optional() });

const drawnAudienceSchema = z.strictObject({
  audience: z.string().optional(),
  expectedVersion: z.int().min(0),
  name: audienceNameSchema,
  description: audienceDescriptionSchema,
  drawing: drawingSchema,
});

export const canvasRouter = router({
  open: procedureWith("audiences:read")
    .input(audienceReferenceSchema)
    .query(({ ctx, input }) => openAudience(ctx.stores, input.audience)),

  count: procedureWith("audiences:read")
    .input(graphQuerySchema)
    .query(({ ctx, input, signal }) => countGraph(ctx.stores, input, signal)),

  state: procedureWith("audiences:read").query(async ({ ctx }) =>
    stateOf(await ctx.stores.catalog.read()),
  ),

  waterfall: procedureWith("audiences:read")
    .input(graphQuerySchema)
    .query(({ ctx, input, signal }) => countWaterfall(ctx.stores, input, signal)),

  effects: procedureWith("audiences:write")
    .input(z.strictObject({ audience: z.string(), drawing: drawingSchema }))
    .query(({ ctx, input: { audience, drawing } }) => {
      const rule = parseRule(requireRule(readGraph(drawing)));
      return foreseeVersion(ctx.stores, { audience, content: { rule } });
    }),

  save: procedureWith("audiences:write")
    .input(drawnAudienceSchema)
    .mutation(({ ctx, input }) => {
      const rule = parseRule(requireRule(readGraph(input.drawing)));
      return saveAudience(ctx.stores, ctx.actor, { ...input, rule });
    }),
});
