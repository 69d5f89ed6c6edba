import { z } from "zod";
import { procedureWith, router } from "#kernel/procedure/procedure";
import { audienceNameSchema, audienceReferenceSchema } from "#shared/audiences";
import { startedJobSchema } from "#shared/jobs";
import {
  scheduleSchema,
  snapshotListSchema,
  snapshotQuerySchema,
  snapshotSavingSchema,
  snapshotSchema,
  timingSchema,
} from "#shared/snapshots";
import { deleteSnapshot, nameSnapshot } from "./edit";
import { listSnapshots, readSnapshot } from "./read";
import { startSavingSnapshot } from "./save";
import { readAudienceSchedule, refreshAudience, scheduleAudience } from "./schedule";

const byIdSchema = z.strictObject({ id: z.int32() });

export const snapshotsRouter = router({
  list: procedureWith("audiences:read", "GET /snapshots")
    .meta({ summary: "List snapshots, newest first" })
    .input(snapshotQuerySchema)
    .output(snapshotListSchema)
    .query(({ ctx, input }) => listSnapshots(ctx.stores, input)),

  get: procedureWith("audiences:read", "GET /snapshots/{id}")
    .meta({ summary: "Read a snapshot's figures" })
    .input(byIdSchema)
    .output(snapshotSchema)
    .query(({ ctx, input }) => readSnapshot(ctx.stores, input.id)),

  take: procedureWith("audiences:write", "POST /audiences/{audience}/snapshots")
    .meta({ summary: "Start a run of an audience: a snapshot, with those who entered and exited" })
    .input(audienceReferenceSchema.extend({ name: audienceNameSchema.optional() }))
    .output(startedJobSchema)
    .mutation(({ ctx, input }) => refreshAudience(ctx.stores, ctx.actor, input)),

  name: procedureWith("audiences:write", "PATCH /snapshots/{id}")
    .meta({ summary: "Name a snapshot, so that retention spares it, or take its name away" })
    .input(byIdSchema.extend({ name: audienceNameSchema.nullable() }))
    .output(snapshotSchema)
    .mutation(({ ctx, input }) => nameSnapshot(ctx.stores, ctx.actor, input)),

  delete: procedureWith("audiences:write", "DELETE /snapshots/{id}")
    .meta({ summary: "Delete a snapshot" })
    .input(byIdSchema)
    .output(z.object({ id: z.int() }))
    .mutation(({ ctx, input }) => deleteSnapshot(ctx.stores, ctx.actor, input.id)),

  save: procedureWith("audiences:write", "POST /snapshots/{id}/audiences")
    .meta({
      summary: "Start saving a snapshot's members, or those who entered or exited, as an audience",
    })
    .input(snapshotSavingSchema)
    .output(startedJobSchema)
    .mutation(({ ctx, input }) => startSavingSnapshot(ctx.stores, ctx.actor, input)),

  schedule: procedureWith("audiences:read", "GET /audiences/{audience}/schedule")
    .meta({ summary: "Read when an audience is run, and how its latest run went" })
    .input(audienceReferenceSchema)
    .output(scheduleSchema)
    .query(({ ctx, input }) => readAudienceSchedule(ctx.stores, input.audience)),

  setSchedule: procedureWith("audiences:write", "PUT /audiences/{audience}/schedule")
    .meta({ summary: "Set when an audience is run" })
    .input(audienceReferenceSchema.extend(timingSchema.shape))
    .output(scheduleSchema)
    .mutation(({ ctx, input }) => scheduleAudience(ctx.stores, ctx.actor, input)),
});
