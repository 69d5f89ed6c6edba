import { createHash, type Hash, randomUUID } from "node:crypto";
import { z } from "zod";
import type { DraftFiles } from "#kernel/uploads/loose";
import { fileSchema } from "#shared/packages";

export const storedFilesSchema = z.array(fileSchema.extend({ key: z.string() }));
export type StoredFile = z.infer<typeof storedFilesSchema>[number];

export function keysOf(files: unknown): string[] {
  return storedFilesSchema.parse(files).map(({ key }) => key);
}

/** Passes the chunks on, and feeds them to the hashes on the way. */
export async function* hashing(
  chunks: AsyncIterable<Uint8Array>,
  hashes: readonly Hash[],
): AsyncIterable<Uint8Array> {
  for await (const chunk of chunks) {
    for (const hash of hashes) hash.update(chunk);
    yield chunk;
  }
}

export async function storeFile(
  files: DraftFiles,
  chunks: AsyncIterable<Uint8Array>,
  withMd5: boolean,
): Promise<Omit<StoredFile, "name" | "lines">> {
  const sha256 = createHash("sha256");
  const md5 = withMd5 ? createHash("md5") : undefined;
  const key = `packages/${randomUUID()}`;
  const { bytes } = await files.write(key, hashing(chunks, md5 ? [sha256, md5] : [sha256]));
  return { key, bytes, sha256: sha256.digest("hex"), md5: md5?.digest("hex") };
}
