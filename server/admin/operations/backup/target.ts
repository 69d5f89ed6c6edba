// The empty stores that a backup is restored into.
import { mkdir, readdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { escapeIdentifier } from "pg";
import type { Stores } from "#kernel/stores";
import { RESTORE_MARKER } from "#platform/config/data-directory";
import type { Settings } from "#platform/config/settings";
import type { Connection } from "#platform/db/migrate";
import { openSession } from "#platform/db/open";
import { flushDirectory } from "#platform/files/flush";
import { openFileStore } from "#platform/files/open";
import type { FileStore } from "#platform/files/store";
import type { Shard } from "#platform/warehouse/shard";
import { identifier, sql } from "#platform/warehouse/sql";
import { CorralError } from "#shared/errors";
import { type Closer, openTopology, openUnfinishedStores } from "../../workspace/open-stores";
import { LIST_TABLES } from "./metadata";

export interface Target {
  readonly connection: Connection;
  readonly shards: readonly Shard[];
  readonly files: FileStore;
}

/** A newly formatted volume has this directory, and still counts as empty. */
const IGNORED = "lost+found";

async function entriesOf(directory: string): Promise<string[]> {
  return (await readdir(directory)).filter((name) => name !== IGNORED);
}

export async function requireEmptyDirectory(directory: string): Promise<void> {
  const entries = await entriesOf(directory).catch((error: NodeJS.ErrnoException) =>
    error.code === "ENOENT" ? [] : Promise.reject(error),
  );
  if (entries.length > 0) throw new CorralError("restore.notEmpty", { place: directory });
}

async function engineTables(shard: Shard): Promise<string[]> {
  const tables = await shard.rows<{ name: string }>(
    sql`SELECT name FROM system.tables WHERE database = currentDatabase()`,
  );
  return tables.map(({ name }) => name);
}

async function metadataTables(connection: Connection): Promise<string[]> {
  return (await connection.query(LIST_TABLES)).rows.map((row) => (row as { name: string }).name);
}

async function requireEmptyStores({ connection, shards, files }: Target): Promise<void> {
  const contents = {
    DATABASE_URL: await metadataTables(connection),
    CLICKHOUSE_URL: (await Promise.all(shards.map(engineTables))).flat(),
    CORRAL_S3_URL: await files.list(),
  };
  for (const [place, { length }] of Object.entries(contents)) {
    if (length > 0) throw new CorralError("restore.notEmpty", { place });
  }
}

/** The stores were empty, so all that they hold now came from the restore. */
async function emptyStores({ connection, shards, files }: Target): Promise<void> {
  for (const name of await metadataTables(connection)) {
    await connection.exec(`DROP TABLE ${escapeIdentifier(name)} CASCADE`);
  }
  for (const shard of shards) {
    for (const name of await engineTables(shard)) {
      await shard.run(sql`DROP TABLE ${identifier(name)} SYNC`, {
        settings: { max_table_size_to_drop: 0 },
      });
    }
  }
  for (const { key } of await files.list()) await files.remove(key);
}

async function withTarget(
  settings: Settings,
  work: (target: Target) => Promise<void>,
): Promise<void> {
  const closers: Closer[] = [];
  try {
    const { shards } = await openTopology(settings, closers);
    const { connection, close } = await openSession(settings);
    closers.push(close);
    const files = await openFileStore(settings);
    closers.push(async () => files.close());
    await work({ connection, shards, files });
  } finally {
    for (const close of closers.reverse()) await close();
  }
}

/**
 * `fill` writes the tables as they were, and `finish` then has them as a workspace of this release.
 * If either fails, the stores are emptied again. If it is killed, a marker keeps servers out.
 */
export async function withEmptyStores<Result>(
  settings: Settings,
  fill: (target: Target) => Promise<void>,
  finish: (stores: Stores) => Promise<Result>,
): Promise<Result> {
  const directory = settings.dataDirectory;
  await mkdir(directory, { recursive: true, mode: 0o700 });
  await writeFile(join(directory, RESTORE_MARKER), "", { flag: "wx", flush: true });
  await flushDirectory(directory);

  let wereEmpty = false;
  let isFilled = false;
  try {
    await withTarget(settings, async (target) => {
      await requireEmptyStores(target);
      wereEmpty = true;
      await fill(target);
    });
    const stores = await openUnfinishedStores(settings);
    const result = await finish(stores).finally(stores.close);
    isFilled = true;
    return result;
  } catch (error) {
    // The embedded stores go with the directory. What stopped the restore may stop this too, and is the failure to report.
    const isExternal = settings.databaseUrl ?? settings.clickhouseUrl ?? settings.s3;
    if (wereEmpty && isExternal) await withTarget(settings, emptyStores).catch(() => undefined);
    throw error;
  } finally {
    const written = (await entriesOf(directory)).filter((name) => name !== RESTORE_MARKER);
    for (const name of [...(isFilled ? [] : written), RESTORE_MARKER]) {
      await rm(join(directory, name), { recursive: true, force: true });
    }
    await flushDirectory(directory);
  }
}
