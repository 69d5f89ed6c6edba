// A file whose writer died before recording it would escape both its expiry and every erasure.
import { randomUUID } from "node:crypto";
import type { Stores } from "../stores";
import { discardFiles } from "./loose";
import { uploadKey } from "./uploads";

const REJECTED_FOLDER = "rejected/";

/** The key names the draft allocation that is being written, whose lease tells whether the writer is alive. */
export function newRejectedRowsKey(allocation: number): string {
  return `${REJECTED_FOLDER}${allocation}.${randomUUID()}`;
}

export async function discardOrphanedFiles({ db, files }: Stores): Promise<void> {
  // Files are listed first. A file's allocation exists before the file does, so no new file can look orphaned.
  const stored = await files.list();
  const loose = await db.looseFile.findMany({ select: { key: true } });
  const drafts = await db.allocation.findMany({
    where: { publishedAt: null },
    select: { id: true },
  });
  const uploads = await db.upload.findMany({ select: { id: true } });
  const rejected = await db.rejectedRows.findMany({ select: { fileKey: true } });

  const known = new Set([
    ...loose.map(({ key }) => key),
    ...uploads.map(({ id }) => uploadKey(id)),
    ...rejected.map(({ fileKey }) => fileKey),
  ]);
  const isOrphan = (key: string): boolean =>
    !known.has(key) &&
    [uploadKey(""), REJECTED_FOLDER].some((folder) => key.startsWith(folder)) &&
    !drafts.some(({ id }) => key.startsWith(`${REJECTED_FOLDER}${id}.`));
  await discardFiles(db, stored.map(({ key }) => key).filter(isOrphan));
}
