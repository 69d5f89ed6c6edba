import { z } from "zod";
import { procedureWith, router } from "#kernel/procedure/procedure";
import { startedJobSchema } from "#shared/jobs";
import {
  lookalikeModelSchema,
  lookalikeSavingSchema,
  modelListSchema,
  trainingRequestSchema,
} from "#shared/lookalikes";
import { pagingSchema } from "#shared/packages";
import { deleteModel, listModels, readModel } from "./read";
import { startSavingLookalike } from "./save";
import { startTraining } from "./train";

const byIdSchema = z.strictObject({ id: z.string() });

export const lookalikesRouter = router({
  list: procedureWith("reports:read", "GET /lookalikes")
    .meta({ summary: "List lookalike models, newest first" })
    .input(pagingSchema)
    .output(modelListSchema)
    .query(({ ctx, input }) => listModels(ctx.stores, input)),

  get: procedureWith("reports:read", "GET /lookalikes/{id}")
    .meta({ summary: "Read a model's AUC, curve and main factors" })
    .input(byIdSchema)
    .output(lookalikeModelSchema)
    .query(({ ctx, input }) => readModel(ctx.stores, input.id)),

  train: procedureWith("audiences:write", "POST /lookalikes")
    .meta({
      summary: "Start training a model on a seed audience. The job's result has its `modelId`.",
    })
    .input(trainingRequestSchema)
    .output(startedJobSchema)
    .mutation(({ ctx, input }) => startTraining(ctx.stores, ctx.actor, input)),

  save: procedureWith("audiences:write", "POST /lookalikes/{id}/audiences")
    .meta({ summary: "Start scoring the candidates, and saving the best as an audience" })
    .input(lookalikeSavingSchema)
    .output(startedJobSchema)
    .mutation(({ ctx, input }) => startSavingLookalike(ctx.stores, ctx.actor, input)),

  delete: procedureWith("audiences:write", "DELETE /lookalikes/{id}")
    .meta({ summary: "Delete a model. The audiences made with it stay." })
    .input(byIdSchema)
    .output(z.object({ id: z.string() }))
    .mutation(({ ctx, input }) => deleteModel(ctx.stores, ctx.actor, input.id)),
});
