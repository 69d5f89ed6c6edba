import { randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { mkdir, open, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { CorralError } from "../shared/errors";
import { checkedKey, type FileStore } from "./store";

const ABANDONED_AFTER_MS = 24 * 3600_000;

function explain(cause: unknown): unknown {
  const code = (cause as NodeJS.ErrnoException | undefined)?.code;
  return code === "ENOSPC" || code === "EDQUOT"
    ? new CorralError("files.diskFull", {}, { cause })
    : cause;
}

async function flushDirectory(path: string): Promise<void> {
  const directory = await open(path, "r");
  await directory.sync().finally(() => directory.close());
}

/** Drafts that a crash left behind. A recent one may be another instance's, still growing. */
function removeAbandoned(drafts: string): void {
  for (const name of readdirSync(drafts)) {
    const stats = statSync(join(drafts, name), { throwIfNoEntry: false });
    if (stats && stats.mtimeMs < Date.now() - ABANDONED_AFTER_MS) {
      rmSync(join(drafts, name), { force: true });
    }
  }
}

export function openDirectoryStore(root: string): FileStore {
  const drafts = join(root, ".drafts");
  mkdirSync(drafts, { recursive: true, mode: 0o700 });
  removeAbandoned(drafts);

  const pathOf = (key: string): string => join(root, checkedKey(key));

  return {
    async write(key, stream): Promise<{ bytes: number }> {
      const path = pathOf(key);
      const draft = join(drafts, randomUUID());
      try {
        const handle = await open(draft, "wx", 0o600);
        const file = handle.createWriteStream({ flush: true, highWaterMark: 1 << 20 });
        await pipeline(stream, file);
        await mkdir(dirname(path), { recursive: true });
        await rename(draft, path);
        await flushDirectory(dirname(path));
        return { bytes: file.bytesWritten };
      } catch (error) {
        await rm(draft, { force: true });
        throw explain(error);
      }
    },

    async read(key, range): Promise<Readable> {
      const handle = await open(pathOf(key), "r").catch((cause: NodeJS.ErrnoException) => {
        throw cause.code === "ENOENT" ? new CorralError("files.missing", {}, { cause }) : cause;
      });
      // Decoded, a larger chunk would be a string that only a full garbage collection frees.
      return handle.createReadStream({ ...range, highWaterMark: 120 * 1024 });
    },

    async remove(key): Promise<void> {
      await rm(pathOf(key), { force: true });
    },

    close(): void {},
  };
}
