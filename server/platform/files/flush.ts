import { open, readdir } from "node:fs/promises";
import { join } from "node:path";

async function flush(path: string): Promise<void> {
  const handle = await open(path, "r");
  await handle.sync().finally(() => handle.close());
}

/** A new name outlasts a power cut only once its directory is flushed. */
export const flushDirectory = flush;

/** For files that something else wrote without flushing them. */
export async function flushTree(root: string): Promise<void> {
  const waiting = ["", ...(await readdir(root, { recursive: true }))];
  // Flushes that overlap share the file system's journal commits.
  while (waiting.length > 0) {
    await Promise.all(waiting.splice(0, 32).map((name) => flush(join(root, name))));
  }
}
