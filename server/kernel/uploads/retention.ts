import type { Prisma } from "#platform/db/generated/client";
import type { Transaction } from "#platform/db/types";
import type { Stores } from "../stores";
import { discardFiles } from "./loose";
import { uploadKey } from "./uploads";

/** Long enough to retry a failed import or fetch its rejected rows after a weekend. */
const KEPT_DAYS = 7;

export async function discardUploads(
  transaction: Transaction,
  where: Prisma.UploadWhereInput,
): Promise<void> {
  const ids = (await transaction.upload.findMany({ where })).map(({ id }) => id);
  await discardFiles(transaction, ids.map(uploadKey));
  await transaction.upload.deleteMany({ where: { id: { in: ids } } });
}

export async function discardRejectedRows(
  transaction: Transaction,
  where: Prisma.RejectedRowsWhereInput,
): Promise<void> {
  const keys = (await transaction.rejectedRows.findMany({ where })).map(({ fileKey }) => fileKey);
  await discardFiles(transaction, keys);
  await transaction.rejectedRows.deleteMany({ where: { fileKey: { in: keys } } });
}

export async function discardOldUploads({ db }: Stores, now: Date): Promise<void> {
  const old = { createdAt: { lt: new Date(now.getTime() - KEPT_DAYS * 86_400_000) } };
  await db.$transaction(async (transaction) => {
    await discardUploads(transaction, old);
    await discardRejectedRows(transaction, old);
  });
}

/** A job's unmatched rows are recorded as its rejected ones are, under this in place of its ID. */
export function unmatchedRowsOf(jobId: string): string {
  return `${jobId}/unmatched`;
}
