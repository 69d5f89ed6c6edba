// A finished backup is its job's result, and a loose file that is removed when its time is up.

import type { Actor } from "#kernel/actor/actor";
import { recordAudit } from "#kernel/audit/record";
import type { Stores } from "#kernel/stores";
import { BACKUP_FOLDER, removeLooseFiles } from "#kernel/uploads/loose";
import type { Transaction } from "#platform/db/types";
import { CorralError } from "#shared/errors";
import { type Backup, backupSchema } from "#shared/operations";
import { backupJob, backupPrefix } from "./job";

export interface StoredBackup extends Backup {
  readonly key: string;
}

/** Newest first. */
export async function listBackups(db: Transaction): Promise<StoredBackup[]> {
  const files = await db.looseFile.findMany({
    where: { key: { startsWith: BACKUP_FOLDER }, removeAfter: { gt: new Date() } },
  });
  const jobs = await db.job.findMany({
    where: { kind: backupJob.kind, state: "succeeded" },
    orderBy: { finishedAt: "desc" },
    take: 1000,
  });
  return jobs.flatMap(({ id, result }) => {
    const backup = backupSchema.parse(result);
    const file = files.find(
      ({ key, removeAfter }) =>
        key.startsWith(backupPrefix(id)) && removeAfter.toISOString() === backup.expiresAt,
    );
    return file ? { ...backup, key: file.key } : [];
  });
}

export async function findUnfinishedBackup(db: Transaction): Promise<string | null> {
  const where = { kind: backupJob.kind, state: { in: ["queued", "running"] } };
  return (await db.job.findFirst({ where, orderBy: { createdAt: "asc" } }))?.id ?? null;
}

export async function requireBackup(db: Transaction, id: string): Promise<StoredBackup> {
  const backup = (await listBackups(db)).find((candidate) => candidate.id === id);
  if (!backup) throw new CorralError("backup.notFound");
  return backup;
}

export async function deleteBackup(stores: Stores, actor: Actor, id: string): Promise<void> {
  await stores.db.$transaction(async (transaction) => {
    const { key, takenAt } = await requireBackup(transaction, id);
    await transaction.looseFile.update({ where: { key }, data: { removeAfter: new Date(0) } });
    await recordAudit(transaction, actor, {
      action: "backup.delete",
      subjectType: "job",
      subjectId: id,
      before: { takenAt },
    });
  });
  await removeLooseFiles(stores);
}
