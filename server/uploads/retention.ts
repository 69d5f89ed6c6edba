import type { Stores } from "../stores";
import { uploadKey } from "./uploads";

/** Long enough to retry a failed import or fetch its rejected rows after a weekend. */
const KEPT_DAYS = 7;

export async function removeOldUploads({ db, files }: Stores, now: Date): Promise<void> {
  const old = { createdAt: { lt: new Date(now.getTime() - KEPT_DAYS * 86_400_000) } };
  for (const { id } of await db.upload.findMany({ where: old })) {
    await files.remove(uploadKey(id));
    await db.upload.deleteMany({ where: { id } });
  }
  for (const { jobId, fileKey } of await db.rejectedRows.findMany({ where: old })) {
    await files.remove(fileKey);
    await db.rejectedRows.deleteMany({ where: { jobId } });
  }
}
