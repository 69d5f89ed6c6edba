import { existsSync, fsyncSync } from "node:fs";
import { chmod, rename, rm } from "node:fs/promises";
import { PGlite } from "@electric-sql/pglite";
import { flushTree } from "../files/flush";
import { log } from "../runtime/log";

interface FileOperations {
  fsync?(stream: { nfd?: number }): number;
}

/** `-F` turns fsync off, and the default way of flushing the log, fdatasync, is a stub in WebAssembly. */
const startParams = [
  ...PGlite.defaultStartParams.filter((parameter) => parameter !== "-F"),
  "-c",
  "wal_sync_method=fsync",
  // ANALYZE holds up the process, so it takes a tenth of the usual sample.
  "-c",
  "default_statistics_target=10",
];

/** Emscripten's file system answers PostgreSQL's fsync without passing it on to the disk. */
function passFsyncToDisk(pglite: PGlite): void {
  // Every file on the mount shares one table of operations.
  const { node } = pglite.Module.FS.lookupPath("/pglite/data/PG_VERSION", {});
  (node as unknown as { stream_ops: FileOperations }).stream_ops.fsync = ({ nfd }) => {
    if (nfd !== undefined) {
      fsyncSync(nfd);
    }
    return 0;
  };
}

/**
 * PostgreSQL aborts when it cannot write its log, as on a full disk, and relies on being started again.
 * PGlite would carry on with its state half changed, and could then commit what it reports as failed.
 */
function exitOnAbort(pglite: PGlite): void {
  pglite.Module.onAbort = () => {
    log.fatal(
      "The embedded PostgreSQL cannot go on. If the disk is full, free some space. Then start Corral again.",
    );
    process.exit(1);
  };
}

/** Built aside and renamed, so that a first start that is killed leaves no half-made database. */
async function create(directory: string): Promise<void> {
  const draft = `${directory}.new`;
  await rm(draft, { recursive: true, force: true });
  await (await PGlite.create(draft)).close();
  // It will hold sessions and password hashes, whatever the mode of the directory above it.
  await chmod(draft, 0o700);
  await flushTree(draft);
  await rename(draft, directory);
}

export async function openPglite(directory: string): Promise<PGlite> {
  if (!existsSync(directory)) {
    await create(directory);
  }
  const pglite = await PGlite.create(directory, { startParams });
  passFsyncToDisk(pglite);
  exitOnAbort(pglite);
  await pglite.exec("SET TIME ZONE 'UTC'");
  return pglite;
}
