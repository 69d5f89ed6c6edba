import { createHash, randomUUID } from "node:crypto";
import { z } from "zod";
import type { DraftFiles } from "../../../kernel/uploads/loose";
import { fileSchema } from "../../../shared/packages";

export const storedFilesSchema = z.array(fileSchema.extend({ key: z.string() }));
export type StoredFile = z.infer<typeof storedFilesSchema>[number];

export function keysOf(files: unknown): string[] {
  return storedFilesSchema.parse(files).map(({ key }) => key);
}

export async function storeFile(
  files: DraftFiles,
  chunks: AsyncIterable<Uint8Array>,
  withMd5: boolean,
): Promise<Omit<StoredFile, "name" | "lines">> {
  const sha256 = createHash("sha256");
  const md5 = withMd5 ? createHash("md5") : undefined;
  async function* summed(): AsyncIterable<Uint8Array> {
    for await (const chunk of chunks) {
      sha256.update(chunk);
      md5?.update(chunk);
      yield chunk;
    }
  }
  const key = `packages/${randomUUID()}`;
  const { bytes } = await files.write(key, summed());
  return { key, bytes, sha256: sha256.digest("hex"), md5: md5?.digest("hex") };
}
