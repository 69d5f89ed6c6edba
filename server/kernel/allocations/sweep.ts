import { chunk } from "es-toolkit";
import type { Database } from "#platform/db/types";
import { runEveryStep } from "#platform/runtime/steps";
import {
  ALLOCATED_TABLES,
  blocksTable,
  FIRST_POOLED,
  fieldColumn,
  isPooled,
  layerTable,
  OWNED_TABLES,
  UNFINISHED_PREFIX,
} from "#platform/warehouse/schema";
import { LONGEST_STATEMENT_MS, type Shard } from "#platform/warehouse/shard";
import {
  among,
  identifier,
  join,
  raw,
  type Sql,
  sql,
  tuple,
  unionAll,
} from "#platform/warehouse/sql";
import type { Warehouse } from "#platform/warehouse/warehouse";

interface OwnedTable {
  name: string;
  version: number;
}

interface Partition {
  table: string;
  version: number;
  field: number;
}

function listTables(shard: Shard): Promise<OwnedTable[]> {
  return shard.rows(sql`
    SELECT name, toUInt32(splitByChar('_', name)[2]) AS version FROM system.tables
    WHERE database = currentDatabase() AND match(name, ${`^(${OWNED_TABLES})$`})`);
}

function listPartitions(shard: Shard): Promise<Partition[]> {
  return shard.rows(sql`
    SELECT DISTINCT table, partition_id AS id,
      toUInt32(splitByChar('-', id)[1]) AS version, toUInt32(splitByChar('-', id)[2]) AS field
    FROM system.parts
    WHERE database = currentDatabase() AND active AND table IN ${among("String", ALLOCATED_TABLES)} AND version > 0`);
}

/** The allocations that have rows in each table's pool. */
function listPooled(shard: Shard): Promise<Omit<Partition, "field">[]> {
  return shard.rows(
    unionAll(
      ALLOCATED_TABLES.map(
        (table) =>
          sql`SELECT DISTINCT ${table} AS table, version FROM ${raw(table)} WHERE version >= ${FIRST_POOLED}`,
      ),
    ),
  );
}

function deleteFromPool(shard: Shard, table: string, test: Sql): Promise<void> {
  return shard.run(sql`ALTER TABLE ${raw(table)} DELETE IN PARTITION (0, 0) WHERE ${test}`, {
    settings: { mutations_sync: 1 },
  });
}

function onEachShard(warehouse: Warehouse, work: (shard: Shard) => Promise<void>): Promise<void> {
  return runEveryStep(warehouse.shards.map((shard) => () => work(shard)));
}

const TABLES_PER_DROP = 100;
/** Few enough for one bound list. */
const ADDRESSES_PER_DELETE = 5000;

// ClickHouse refuses to drop more than 50 GB unless these limits are lifted.
const ANY_SIZE = { settings: { max_table_size_to_drop: 0, max_partition_size_to_drop: 0 } };

async function dropTables(shard: Shard, tables: readonly { name: string }[]): Promise<void> {
  for (let start = 0; start < tables.length; start += TABLES_PER_DROP) {
    const names = tables.slice(start, start + TABLES_PER_DROP).map(({ name }) => identifier(name));
    await shard.run(sql`DROP TABLE IF EXISTS ${join(names)} SYNC`, ANY_SIZE);
  }
}

async function dropPartitions(shard: Shard, partitions: readonly Partition[]): Promise<void> {
  for (const table of ALLOCATED_TABLES) {
    const drops = partitions
      .filter((partition) => partition.table === table)
      .map(
        ({ version: allocation, field }) => sql`DROP PARTITION (${raw(allocation)}, ${raw(field)})`,
      );
    if (drops.length > 0) await shard.run(sql`ALTER TABLE ${raw(table)} ${join(drops)}`, ANY_SIZE);
  }
}

export function dropScratchTables(
  warehouse: Warehouse,
  allocations: readonly number[],
): Promise<void> {
  return onEachShard(warehouse, async (shard) => {
    const scratch = (await listTables(shard)).filter(
      ({ name, version }) => name.startsWith("scratch_") && allocations.includes(version),
    );
    await dropTables(shard, scratch);
  });
}

/** Drops tables that the engine was filling when it was killed. Their names show no allocation, so age decides. */
export async function dropUnfinishedTables(warehouse: Warehouse, now: Date): Promise<void> {
  const before = Math.floor((now.getTime() - LONGEST_STATEMENT_MS) / 1000);
  await onEachShard(warehouse, async (shard) => {
    const tables = await shard.rows<{ name: string }>(sql`
      SELECT name FROM system.tables
      WHERE database = currentDatabase() AND startsWith(name, ${UNFINISHED_PREFIX})
        AND toUInt32(metadata_modification_time) BETWEEN 1 AND ${before}`);
    await dropTables(shard, tables);
  });
}

/**
 * Removes from ClickHouse whatever belongs to an allocation that PostgreSQL no longer lists, and the
 * scratch tables of finished work. `only` keeps it to some allocations, whose work must have ended.
 * It leaves the pools alone then, since deleting from one copies its other rows.
 */
export async function sweep(
  { db, warehouse }: { db: Database; warehouse: Warehouse },
  only?: number[],
): Promise<void> {
  await onEachShard(warehouse, async (shard) => {
    // Tables are listed before allocations. An allocation is recorded before it is written, so none can look
    // orphaned.
    const tables = await listTables(shard);
    const partitions = await listPartitions(shard);
    const pooled = only ? [] : await listPooled(shard);
    const allocations = await db.allocation.findMany({
      where: only && { id: { in: only } },
      select: { id: true, publishedAt: true },
    });
    const known = new Set(allocations.map(({ id }) => id));
    const published = new Set(
      allocations.filter(({ publishedAt }) => publishedAt).map(({ id }) => id),
    );
    const isOrphan = ({ version: allocation }: { version: number }): boolean =>
      !known.has(allocation) && (only?.includes(allocation) ?? true);
    const isLeftOver = ({ name, version: allocation }: OwnedTable): boolean =>
      name.startsWith("scratch_") && (only?.includes(allocation) ?? published.has(allocation));

    const unwanted = tables.filter((table) => isOrphan(table) || isLeftOver(table));
    await runEveryStep([
      () => dropTables(shard, unwanted),
      () => dropPartitions(shard, partitions.filter(isOrphan)),
      ...ALLOCATED_TABLES.map((table) => async () => {
        const dead = pooled.flatMap((rows) =>
          rows.table === table && isOrphan(rows) ? rows.version : [],
        );
        for (const some of chunk(dead, ADDRESSES_PER_DELETE))
          await deleteFromPool(shard, table, sql`version IN ${among("UInt32", some)}`);
      }),
    ]);
  });
}

interface Field {
  readonly allocation: number;
  readonly field: number;
  readonly small?: unknown;
}

async function dropColumns(shard: Shard, { allocation, field }: Field): Promise<void> {
  const column = fieldColumn(field);
  await shard.run(sql`
    ALTER TABLE ${layerTable(allocation)}
    DROP COLUMN IF EXISTS ${column}, DROP COLUMN IF EXISTS ${column}_canonical`);
  const blocks = blocksTable(allocation);
  const { result: hasBlocks } = await shard.row<{ result: number }>(sql`EXISTS TABLE ${blocks}`);
  if (hasBlocks) await shard.run(sql`ALTER TABLE ${blocks} DROP COLUMN IF EXISTS ${column}`);
}

/** Frees fields of allocations whose other fields are still in use. */
export async function dropFields(warehouse: Warehouse, fields: readonly Field[]): Promise<void> {
  const pooled = fields.flatMap(({ allocation, field }) =>
    isPooled(allocation) ? tuple(allocation, field) : [],
  );
  const partitions = fields.flatMap(({ allocation, field }) =>
    isPooled(allocation)
      ? []
      : ALLOCATED_TABLES.map((table) => ({ table, version: allocation, field })),
  );
  for (const shard of warehouse.shards) {
    await dropPartitions(shard, partitions);
    for (const some of chunk(pooled, ADDRESSES_PER_DELETE)) {
      const isListed = sql`(version, field) IN ${among("Tuple(UInt32, UInt32)", some)}`;
      for (const table of ALLOCATED_TABLES) await deleteFromPool(shard, table, isListed);
    }
    for (const field of fields) if (!field.small) await dropColumns(shard, field);
  }
}
