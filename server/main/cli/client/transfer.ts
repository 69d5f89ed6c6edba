import { createWriteStream } from "node:fs";
import { access, constants, lstat, open, rename, rm } from "node:fs/promises";
import type { IncomingMessage } from "node:http";
import { basename, dirname } from "node:path";
import { pipeline } from "node:stream/promises";
import { flushDirectory } from "#platform/files/flush";
import type { Upload } from "#shared/imports";
import type { Api } from "./api";
import { CommandError } from "./errors";
import { showProgress } from "./terminal";

async function* withProgress(
  chunks: AsyncIterable<Uint8Array>,
  label: string,
  total: number | undefined,
): AsyncIterable<Uint8Array> {
  let bytes = 0;
  for await (const chunk of chunks) {
    bytes += chunk.length;
    showProgress(`${label} (${(bytes / 1e6).toFixed(1)} MB)`, total ? bytes / total : undefined);
    yield chunk;
  }
}

async function openInput(
  path: string,
): Promise<{ chunks: AsyncIterable<Uint8Array>; size?: number }> {
  if (path === "-") {
    return { chunks: process.stdin };
  }
  const file = await open(path);
  const stats = await file.stat();
  if (stats.isDirectory()) {
    throw new CommandError(`Cannot use ${path}: it is a directory.`);
  }
  const size = stats.isFile() ? stats.size : undefined;
  // No further than the size that is announced, even if the file grows meanwhile.
  return { chunks: file.createReadStream({ highWaterMark: 1 << 20, end: size && size - 1 }), size };
}

/** Streams a file, a pipe or (as `-`) stdin to the server. */
export async function uploadFile(api: Api, path: string, route = "/uploads"): Promise<Upload> {
  const { chunks, size } = await openInput(path);
  const fileName = path === "-" ? "stdin" : basename(path);
  return api.send(`${route}?${new URLSearchParams({ fileName })}`, {
    headers: {
      "content-type": "application/octet-stream",
      ...(size && { "content-length": size }),
    },
    body: withProgress(chunks, `Uploading ${fileName}`, size),
  });
}

/** So that a mistyped path is found before the long work, not after it. */
export async function checkWritable(path: string): Promise<void> {
  const stats = await lstat(path).catch(() => undefined);
  if (stats?.isDirectory()) {
    throw new CommandError(`Cannot use ${path}: it is a directory.`);
  }
  await access(stats ? path : dirname(path), constants.W_OK);
}

function explainBrokenDownload(error: NodeJS.ErrnoException): never {
  throw error.code === "ECONNRESET" ? new CommandError("The download was cut off.") : error;
}

export function writeToStdout(response: IncomingMessage): Promise<void> {
  return pipeline(response, process.stdout, { end: false }).catch(explainBrokenDownload);
}

/**
 * An ordinary file appears whole or not at all. A link, pipe or device is written through.
 * A backup is for its owner only, and is on disk before it takes an earlier one's place.
 */
export async function writeWhole(
  chunks: AsyncIterable<Uint8Array>,
  path: string,
  { isBackup = false } = {},
): Promise<void> {
  const existing = await lstat(path).catch(() => undefined);
  const mode = isBackup ? 0o600 : undefined;
  if (existing && !existing.isFile()) return pipeline(chunks, createWriteStream(path, { mode }));
  const draft = `${path}.${process.pid}.part`;
  try {
    await pipeline(
      chunks,
      createWriteStream(draft, { mode: mode ?? existing?.mode, flush: isBackup }),
    );
    await rename(draft, path);
    if (isBackup) await flushDirectory(dirname(path));
  } finally {
    await rm(draft, { force: true });
  }
}

export function saveToFile(response: IncomingMessage, path: string): Promise<void> {
  const size = Number(response.headers["content-length"]) || undefined;
  const chunks = withProgress(response, `Writing ${basename(path)}`, size);
  return writeWhole(chunks, path).catch(explainBrokenDownload);
}
