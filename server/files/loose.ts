// A file and the record that names it cannot commit together, so every file that has none is listed here.
import type { Database, Transaction } from "../db/types";
import type { FileStore } from "./store";

const LONGEST_WRITE_MS = 48 * 3_600_000;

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

export async function removeLooseFiles({ db, files }: Holders, now = new Date()): Promise<void> {
  for (const { key } of await db.looseFile.findMany({ where: { removeAfter: { lt: now } } })) {
    await files.remove(key);
    await db.looseFile.deleteMany({ where: { key } });
  }
}

export interface DraftFiles extends Pick<FileStore, "write"> {
  /** Part of the transaction that records the files written so far. */
  keep(transaction: Transaction): Promise<void>;
}

/** The files that `work` writes are removed afterwards, unless `keep` was committed. */
export async function withDraftFiles<Result>(
  { db, files }: Holders,
  work: (drafts: DraftFiles) => Promise<Result>,
): Promise<Result> {
  const keys: string[] = [];
  const where = { key: { in: keys } };
  try {
    return await work({
      async write(key, stream) {
        keys.push(key);
        await db.looseFile.create({
          data: { key, removeAfter: new Date(Date.now() + LONGEST_WRITE_MS) },
        });
        return files.write(key, stream);
      },
      async keep(transaction) {
        await transaction.looseFile.deleteMany({ where });
      },
    });
  } finally {
    await db.looseFile.updateMany({ where, data: { removeAfter: new Date(0) } });
    await removeLooseFiles({ db, files });
  }
}
