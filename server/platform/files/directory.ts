import { randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { type FileHandle, mkdir, open, readdir, rename, rm, stat, statfs } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { CorralError } from "#shared/errors";
import { flushDirectory } from "./flush";
import { checkedKey, type FileStore, isKey } from "./store";

const ABANDONED_AFTER_MS = 24 * 3600_000;
const CHECK_EVERY_BYTES = 4 * 2 ** 20;
const FLUSH_EVERY_BYTES = 64 * 2 ** 20;

function explain(cause: unknown): unknown {
  const code = (cause as NodeJS.ErrnoException | undefined)?.code;
  return code === "ENOSPC" || code === "EDQUOT"
    ? new CorralError("files.diskFull", {}, { cause })
    : cause;
}

/** Fails before the disk is quite full, since the embedded PostgreSQL may share it and cannot go on without room. */
async function* leavingFree(
  chunks: AsyncIterable<Uint8Array>,
  root: string,
  reserveBytes: number,
): AsyncIterable<Uint8Array> {
  let unchecked = CHECK_EVERY_BYTES;
  for await (const chunk of chunks) {
    unchecked += chunk.length;
    if (unchecked >= CHECK_EVERY_BYTES) {
      unchecked = 0;
      const { bavail, bsize } = await statfs(root);
      if (bavail * bsize - chunk.length < reserveBytes) throw new CorralError("files.diskFull");
    }
    yield chunk;
  }
}

/** Flushes the file to disk while more arrives, so that little is left for the last flush. */
async function* flushingMeanwhile(
  chunks: AsyncIterable<Uint8Array>,
  handle: FileHandle,
): AsyncIterable<Uint8Array> {
  let flushing = Promise.resolve();
  let unflushed = 0;
  for await (const chunk of chunks) {
    unflushed += chunk.length;
    if (unflushed >= FLUSH_EVERY_BYTES) {
      unflushed = 0;
      await flushing;
      flushing = handle.datasync();
      // The flush is awaited later. The system reports a failed write only once, so no flush's error may be lost.
      flushing.catch(() => undefined);
    }
    yield chunk;
  }
  await flushing;
}

/** Drafts that a crash left behind. A recent one may be another instance's, still growing. */
function removeAbandoned(drafts: string, alone: boolean): void {
  for (const name of readdirSync(drafts)) {
    const stats = statSync(join(drafts, name), { throwIfNoEntry: false });
    if (stats && (alone || stats.mtimeMs < Date.now() - ABANDONED_AFTER_MS)) {
      rmSync(join(drafts, name), { force: true });
    }
  }
}

export function openDirectoryStore(
  root: string,
  { reserveBytes = 0, alone = false } = {},
): FileStore {
  const drafts = join(root, ".drafts");
  mkdirSync(drafts, { recursive: true, mode: 0o700 });
  removeAbandoned(drafts, alone);

  const pathOf = (key: string): string => join(root, checkedKey(key));

  return {
    async write(key, stream): Promise<{ bytes: number }> {
      const path = pathOf(key);
      const draft = join(drafts, randomUUID());
      try {
        const handle = await open(draft, "wx", 0o600);
        const file = handle.createWriteStream({ flush: true, highWaterMark: 1 << 20 });
        await pipeline(flushingMeanwhile(leavingFree(stream, root, reserveBytes), handle), file);
        if (await mkdir(dirname(path), { recursive: true })) await flushDirectory(root);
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

    async list(): ReturnType<FileStore["list"]> {
      const files: { key: string; bytes: number }[] = [];
      for (const key of (await readdir(root, { recursive: true })).filter(isKey)) {
        const stats = await stat(pathOf(key)).catch((error: NodeJS.ErrnoException) =>
          error.code === "ENOENT" ? undefined : Promise.reject(error),
        );
        if (stats?.isFile()) files.push({ key, bytes: stats.size });
      }
      return files;
    },

    async remove(key): Promise<void> {
      await rm(pathOf(key), { force: true });
    },

    close(): void {},
  };
}
