import { createHash } from "node:crypto";
import { z } from "zod";
import { hashing } from "#activation/packages/files/store";
import { withAllocation } from "#kernel/allocations/draft";
import { recordAudit } from "#kernel/audit/record";
import type { JobContext } from "#kernel/jobs/context";
import { defineJob } from "#kernel/jobs/define";
import { Overtaken, retryIfOvertaken } from "#kernel/jobs/overtaken";
import { BACKUP_FOLDER, removeLooseFiles, withDraftFiles } from "#kernel/uploads/loose";
import { CorralError } from "#shared/errors";
import { BACKUP_KEPT_HOURS, type Backup } from "#shared/operations";
import { ArchiveWriter } from "./archive";
import { takeBackup, wasOvertaken } from "./take";

const TRIES = 4;

/** A job's attempts each write a file of their own. */
export function backupPrefix(jobId: string): string {
  return `${BACKUP_FOLDER}${jobId}.`;
}

function tryBackup(context: JobContext, allocation: number): Promise<Backup> {
  const { stores, actor, jobId } = context;
  const key = `${backupPrefix(jobId)}${allocation}`;
  const archive = new ArchiveWriter();
  const digest = createHash("sha256");

  return withDraftFiles(stores, async (drafts) => {
    // Whichever side fails first has the cause, and stops the other.
    const failures: unknown[] = [];
    const stop = (error: unknown): undefined => {
      failures.push(error);
      archive.abort(error);
    };
    const [file, manifest] = await Promise.all([
      drafts.write(key, hashing(archive.bytes, [digest])).catch(stop),
      takeBackup(context, allocation, archive).catch(stop),
    ]);
    if (!file || !manifest)
      throw failures.find((error) => error instanceof CorralError) ?? failures[0];

    return context.finish(async (transaction) => {
      const removeAfter = new Date(Date.now() + BACKUP_KEPT_HOURS * 3_600_000);
      const { users, takenAt } = manifest;
      const figures = { bytes: file.bytes, sha256: digest.digest("hex"), users, takenAt };
      await drafts.keepUntil(transaction, removeAfter);
      await recordAudit(transaction, actor, {
        action: "backup.create",
        subjectType: "job",
        subjectId: jobId,
        after: figures,
      });
      return { id: jobId, ...figures, expiresAt: removeAfter.toISOString() };
    });
  });
}

export const backupJob = defineJob({
  kind: "backup",
  lane: "backup",
  scope: "backups:write",
  input: z.object({}),
  async run(context): Promise<Backup> {
    const { stores } = context;
    let tries = 0;
    return retryIfOvertaken(stores, async () => {
      try {
        const backup = await withAllocation(stores, "scratch", (id) => tryBackup(context, id));
        // Loose files are not removed while a backup runs, so that is made up for now.
        await removeLooseFiles(stores);
        return backup;
      } catch (cause) {
        if (!wasOvertaken(cause)) throw cause;
        throw ++tries < TRIES
          ? new Overtaken()
          : new CorralError("backup.overtaken", {}, { cause });
      }
    });
  },
});
