import { z } from "zod";
import { describeTagMemory } from "#engine/layers/keep-warm";
import { startJob } from "#kernel/jobs/enqueue";
import { procedureWith, router } from "#kernel/procedure/procedure";
import { isIndexing } from "#library/users/search-indexes";
import { memorySchema } from "#shared/counts";
import { startedJobSchema } from "#shared/jobs";
import { backupSchema, storageSchema } from "#shared/operations";
import { backupJob } from "./backup/job";
import { deleteBackup, findUnfinishedBackup, listBackups } from "./backup/stored";
import { measureStorage } from "./storage";

const idSchema = z.strictObject({ id: z.string() });

export const operationsRouter = router({
  storage: procedureWith("monitoring:read", "GET /storage")
    .meta({ summary: "Measure what takes up space, and how much is free" })
    .output(storageSchema)
    .query(({ ctx, signal }) => measureStorage(ctx.stores, signal)),

  memory: procedureWith("monitoring:read", "GET /memory")
    .meta({ summary: "Say how many tags this instance holds in memory, and within what budget" })
    .output(memorySchema)
    .query(async ({ ctx: { stores } }) => ({
      ...(await describeTagMemory(stores)),
      isIndexing: await isIndexing(stores),
    })),

  startBackup: procedureWith("backups:write", "POST /backups")
    .meta({ summary: "Start a backup of both stores, the files and the secret" })
    .input(z.strictObject({}))
    .output(startedJobSchema)
    .mutation(({ ctx }) => startJob(ctx.stores, ctx.actor, backupJob, {}, "Workspace")),

  listBackups: procedureWith("backups:write", "GET /backups")
    .meta({ summary: "List the backups that can be downloaded, newest first" })
    .output(z.object({ backups: z.array(backupSchema), runningJobId: z.string().nullable() }))
    .query(async ({ ctx: { stores } }) => ({
      runningJobId: await findUnfinishedBackup(stores.db),
      backups: await listBackups(stores.db),
    })),

  deleteBackup: procedureWith("backups:write", "DELETE /backups/{id}")
    .meta({ summary: "Remove the server's copy of a backup" })
    .input(idSchema)
    .output(idSchema)
    .mutation(async ({ ctx, input }) => {
      await deleteBackup(ctx.stores, ctx.actor, input.id);
      return input;
    }),
});
