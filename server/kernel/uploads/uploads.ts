import { randomUUID } from "node:crypto";
import { toStorableText } from "#platform/db/json";
import { CorralError } from "#shared/errors";
import { IMPORT_LIMITS, type Upload } from "#shared/imports";
import type { Stores } from "../stores";
import { withDraftFiles } from "./loose";

export function uploadKey(id: string): string {
  return `uploads/${id}`;
}

export function refuseOversizedUpload(bytes: number): void {
  if (bytes > IMPORT_LIMITS.uploadBytes) {
    throw new CorralError("upload.tooLarge", { limit: IMPORT_LIMITS.uploadBytes / 2 ** 30 });
  }
}

const DOUBLE_QUOTE = 0x22;

export interface StoredUpload extends Upload {
  readonly hasQuotes: boolean;
}

/** An upload that breaks off leaves no file and no record. */
export async function storeUpload(
  { db, files }: Stores,
  fileName: string,
  chunks: AsyncIterable<Uint8Array>,
): Promise<Upload> {
  const id = randomUUID();
  let received = 0;
  let hasQuotes = false;
  async function* inspected(): AsyncIterable<Uint8Array> {
    for await (const chunk of chunks) {
      received += chunk.length;
      refuseOversizedUpload(received);
      // A Buffer searches natively, and many times faster than a plain array of bytes.
      hasQuotes ||= Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length).includes(
        DOUBLE_QUOTE,
      );
      yield chunk;
    }
  }
  return withDraftFiles({ db, files }, async (drafts) => {
    const { bytes } = await drafts.write(uploadKey(id), inspected());
    await db.$transaction(async (transaction) => {
      const data = { id, fileName: toStorableText(fileName), bytes, hasQuotes };
      await transaction.upload.create({ data });
      await drafts.keep(transaction);
    });
    return { id, fileName, bytes };
  });
}

export async function readUpload({ db }: Stores, id: string): Promise<StoredUpload> {
  const upload = await db.upload.findUnique({ where: { id: toStorableText(id) } });
  if (!upload) throw new CorralError("upload.notFound");
  return {
    id,
    fileName: upload.fileName,
    bytes: Number(upload.bytes),
    hasQuotes: upload.hasQuotes,
  };
}
