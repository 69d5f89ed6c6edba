import { randomUUID } from "node:crypto";
import { toStorableText } from "../db/json";
import { CorralError } from "../shared/errors";
import { IMPORT_LIMITS, type Upload } from "../shared/imports";
import type { Stores } from "../stores";

export function uploadKey(id: string): string {
  return `uploads/${id}`;
}

export function refuseOversizedUpload(bytes: number): void {
  if (bytes > IMPORT_LIMITS.uploadBytes) {
    throw new CorralError("upload.tooLarge", { limit: IMPORT_LIMITS.uploadBytes / 2 ** 30 });
  }
}

async function* withinLimit(chunks: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
  let bytes = 0;
  for await (const chunk of chunks) {
    bytes += chunk.length;
    refuseOversizedUpload(bytes);
    yield chunk;
  }
}

/** An upload that breaks off leaves no file and no record. */
export async function storeUpload(
  { db, files }: Stores,
  fileName: string,
  chunks: AsyncIterable<Uint8Array>,
): Promise<Upload> {
  const id = randomUUID();
  const { bytes } = await files.write(uploadKey(id), withinLimit(chunks));
  await db.upload.create({ data: { id, fileName: toStorableText(fileName), bytes } });
  return { id, fileName, bytes };
}

export async function readUpload({ db }: Stores, id: string): Promise<Upload> {
  const upload = await db.upload.findUnique({ where: { id: toStorableText(id) } });
  if (!upload) throw new CorralError("upload.notFound");
  return { id, fileName: upload.fileName, bytes: Number(upload.bytes) };
}
