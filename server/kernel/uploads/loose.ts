// A file and the row that names it cannot commit together. So a file that no row names is listed as "loose", with
// the time after which it may be removed.

import { databaseNow } from "#platform/db/lease";
import type { Database, Transaction } from "#platform/db/types";
import type { FileStore } from "#platform/files/store";
import { log } from "#platform/runtime/log";
import { runEveryStep } from "#platform/runtime/steps";

const LONGEST_WRITE_MS = 48 * 3_600_000;

export const BACKUP_FOLDER = "backups/";

interface Holders {
  readonly db: Database;
  readonly files: FileStore;
}

/** Part of the transaction that forgets the files. Call `removeLooseFiles` after it. */
export async function discardFiles(
  transaction: Transaction,
  keys: readonly string[],
): Promise<void> {
  const data = keys.map((key) => ({ key, removeAfter: new Date(0) }));
  await transaction.looseFile.createMany({ data, skipDuplicates: true });
}

export async function removeLooseFiles({ db, files }: Holders, now?: Date): Promise<void> {
  const due = await db.looseFile.findMany({
    where: { removeAfter: { lt: now ?? (await databaseNow(db)) } },
  });
  if (due.length === 0) return;
  // A running backup may still have to copy these files. One that starts later sees that they are loose, and skips
  // them.
  const areHeld = (await db.job.count({ where: { kind: "backup", state: "running" } })) > 0;
  await runEveryStep(
    due.map(({ key }) => async () => {
      if (areHeld && !key.startsWith(BACKUP_FOLDER)) return;
      await files.remove(key);
      await db.looseFile.deleteMany({ where: { key } });
    }),
  );
}

/** As `removeLooseFiles`, but only logs a failure, for after other work that must not fail because of it. */
export function tidyLooseFiles(holders: Holders): Promise<void> {
  return removeLooseFiles(holders).catch((error: unknown) =>
    log.warn({ err: error }, "A file is left for the collector"),
  );
}

export interface DraftFiles extends Pick<FileStore, "write"> {
  /** Part of the transaction that records the files written so far. */
  keep(transaction: Transaction): Promise<void>;
  /** As `keep`, for files that nothing records. They stay loose, and are removed at that time. */
  keepUntil(transaction: Transaction, removeAfter: Date): Promise<void>;
}

/** The files that `work` writes are removed afterwards, unless `keep` was committed. */
export async function withDraftFiles<Result>(
  { db, files }: Holders,
  work: (drafts: DraftFiles) => Promise<Result>,
): Promise<Result> {
  const keys: string[] = [];
  const whileWriting = new Date(Date.now() + LONGEST_WRITE_MS);
  const where = { key: { in: keys }, removeAfter: whileWriting };
  try {
    return await work({
      async write(key, stream) {
        keys.push(key);
        await db.looseFile.create({ data: { key, removeAfter: whileWriting } });
        return files.write(key, stream);
      },
      async keep(transaction) {
        await transaction.looseFile.deleteMany({ where: { key: { in: keys } } });
      },
      async keepUntil(transaction, removeAfter) {
        await transaction.looseFile.updateMany({ where, data: { removeAfter } });
      },
    });
  } finally {
    if (keys.length > 0) {
      await db.looseFile.updateMany({ where, data: { removeAfter: new Date(0) } });
      await tidyLooseFiles({ db, files });
    }
  }
}
