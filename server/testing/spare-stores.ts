// Starting an engine and a database and warming them up takes seconds, so each worker keeps one of
// each, and empties them between test files.
import { mkdtemp, readdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type OpenStores, openStoresOn, openTopology } from "#admin/workspace/open-stores";
import { readSettings, type Settings } from "#platform/config/settings";
import { openDatabase } from "#platform/db/open";
import { identifier, sql } from "#platform/warehouse/sql";
import { copyEmptyDatabase } from "./empty-database";

type Spare = Awaited<ReturnType<typeof start>>;

const spares: Spare[] = [];

async function start() {
  // Vitest's global set-up makes this folder, and removes it once the workers have ended.
  const dataDirectory = await mkdtemp(join(process.env.CORRAL_TEST_SPARES ?? tmpdir(), "corral-"));
  await copyEmptyDatabase(dataDirectory);
  const settings = readSettings({ dataDirectory }, {});
  const topology = await openTopology(settings, []);
  return { dataDirectory, topology, db: (await openDatabase(settings)).db };
}

async function empty({ dataDirectory, topology, db }: Spare): Promise<void> {
  const [{ tables }] = await db.$queryRaw<[{ tables: string }]>`
    SELECT string_agg(quote_ident(tablename), ', ') AS tables FROM pg_tables
    WHERE schemaname = 'public' AND tablename != '_prisma_migrations'`;
  await db.$executeRawUnsafe(`TRUNCATE ${tables} RESTART IDENTITY`);

  const [shard] = topology.shards;
  const others = await shard.rows<{ name: string }>(sql`
    SELECT name FROM system.databases WHERE engine = 'Atomic' AND name NOT IN ('system', currentDatabase())`);
  for (const { name } of others) await shard.run(sql`DROP DATABASE ${identifier(name)} SYNC`);
  const own = await shard.rows<{ name: string }>(sql`SHOW TABLES`);
  for (const { name } of own) await shard.run(sql`DROP TABLE ${identifier(name)} SYNC`);

  for (const name of await readdir(dataDirectory)) {
    if (name === "postgres" || name === "clickhouse") continue;
    await rm(join(dataDirectory, name), { recursive: true });
  }
}

/** A new workspace, on an engine and a database that an earlier test file may have used. */
export async function openOnSpare(overrides: Partial<Settings>): Promise<OpenStores> {
  const spare = spares.pop() ?? (await start());
  const settings = readSettings({ dataDirectory: spare.dataDirectory, ...overrides }, {});
  async function giveBack(): Promise<void> {
    await empty(spare);
    spares.push(spare);
  }
  return openStoresOn(settings, spare.topology, spare.db, [giveBack]);
}
