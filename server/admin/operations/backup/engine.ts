// Every table that ClickHouse has, in its Native format.
import { Readable } from "node:stream";
import { codeIn } from "#engine/dictionary/ranges";
import type { CodeRange } from "#platform/warehouse/buckets";
import {
  OWNED_TABLES,
  scratchTable,
  UNFINISHED_PREFIX,
  UNMERGED,
} from "#platform/warehouse/schema";
import type { Shard } from "#platform/warehouse/shard";
import { raw, type Sql, sql } from "#platform/warehouse/sql";
import { CorralError } from "#shared/errors";
import type { EngineTable } from "./manifest";

const OWNED = new RegExp(`^(?:${OWNED_TABLES})$`);

/** What the metadata says is in use. */
export interface Needed {
  readonly allocations: ReadonlySet<number>;
  readonly codes: readonly CodeRange[];
}

/** A table as it was at one moment. */
export interface Frozen extends Omit<EngineTable, "rows"> {
  /** For a FROM clause. */
  readonly source: Sql;
  readonly bytes: number;
}

function isNeeded(name: string, { allocations }: Needed): boolean {
  if (!OWNED.test(name)) return !name.startsWith(UNFINISHED_PREFIX);
  const [kind, allocation] = name.split("_");
  return kind !== "scratch" && allocations.has(Number(allocation));
}

/**
 * Links each table's parts into a scratch table of `allocation`. That takes no time or space to speak of,
 * and from then on nothing that is merged, erased or collected changes what the backup reads.
 */
export async function freezeTables(
  shard: Shard,
  allocation: number,
  needed: Needed,
  signal: AbortSignal,
): Promise<Frozen[]> {
  const tables = await shard.rows<{
    name: string;
    engine: string;
    creation: string;
    bytes: number;
  }>(
    sql`SELECT name, engine, create_table_query AS creation, ifNull(total_bytes, 0) AS bytes
      FROM system.tables WHERE database = currentDatabase() ORDER BY name`,
    { signal },
  );
  const frozen: Frozen[] = [];
  for (const { name, engine, creation, bytes } of tables) {
    if (!isNeeded(name, needed)) continue;
    // A table that was dropped while the list was being read has no definition.
    if (creation === "") throw new CorralError("backup.overtaken");
    const definition = /^CREATE TABLE (?:\w+|`[^`]+`)\.\w+ (.+)$/s.exec(creation)?.[1];
    if (!definition || !engine.endsWith("MergeTree")) {
      throw new CorralError("backup.foreignTable", { table: name });
    }
    // These statements take no bound name, and the pattern above admits only word characters.
    const table = raw(name);
    const copy = scratchTable(allocation, name);
    for (const statement of [
      sql`CREATE TABLE ${copy} AS ${table}`,
      sql`ALTER TABLE ${copy} MODIFY SETTING ${UNMERGED}`,
      sql`SYSTEM STOP MERGES ${copy}`,
      sql`ALTER TABLE ${copy} ATTACH PARTITION ALL FROM ${table}`,
    ]) {
      await shard.run(statement, { signal });
    }
    // Codes handed out since the metadata was read would be handed out again after a restore.
    const namesNewCodes = name === "dictionary" || name === "suppressed_users";
    const source = namesNewCodes ? sql`${copy} WHERE ${codeIn(needed.codes)}` : copy;
    frozen.push({ name, definition, source, bytes });
  }
  return frozen;
}

/** ClickHouse sizes a block by its bytes, except for bitmaps, whose size it cannot tell. */
function rowsPerBlock(definition: string): number | undefined {
  return definition.includes("AggregateFunction") ? 256 : undefined;
}

export function dumpTable(
  shard: Shard,
  { source, definition }: Frozen,
  consume: (bytes: Readable) => Promise<void>,
  signal: AbortSignal,
): Promise<void> {
  // One thread reads the parts in order, so that the restored ones hardly overlap.
  const settings = { max_threads: 1, max_block_size: rowsPerBlock(definition) ?? 65_536 };
  return shard.read(sql`SELECT * FROM ${source} FORMAT Native`, consume, { signal, settings });
}

/** Returns how many rows the table has afterwards. */
export async function loadEngineTable(
  shard: Shard,
  { name, definition }: EngineTable,
  chunks: AsyncIterable<Uint8Array>,
): Promise<number> {
  const table = raw(name);
  await shard.run(sql`CREATE TABLE ${table} ${raw(definition)}`);
  // Merges fold and expire rows, so they wait until the rows have been counted.
  await shard.run(sql`SYSTEM STOP MERGES ${table}`);
  const settings = {
    optimize_on_insert: 0,
    insert_deduplicate: 0,
    parts_to_delay_insert: 100_000,
    parts_to_throw_insert: 100_000,
    min_insert_block_size_rows: 4 * (rowsPerBlock(definition) ?? 2 ** 20),
    min_insert_block_size_bytes: 64 * 2 ** 20,
  };
  const bytes = Readable.from(chunks, { objectMode: false });
  await shard.write(sql`INSERT INTO ${table} FORMAT Native`, bytes, { settings });
  const rows = await shard.countRows(table);
  await shard.run(sql`SYSTEM START MERGES ${table}`);
  return rows;
}
