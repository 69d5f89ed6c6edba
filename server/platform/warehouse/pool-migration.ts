// Format 1 gave every allocation partitions of its own. A table's partitioning cannot be altered, so it is copied.
import { DURABLE, FIRST_POOLED, NUMBER_TYPE } from "./schema";
import type { Shard } from "./shard";
import { raw, type Sql, sql } from "./sql";

/** A partition for each field of an allocation, except that all pooled allocations share the partition (0, 0). */
export const POOLING = raw(
  `PARTITION BY (if(version < ${FIRST_POOLED}, version, 0), if(version < ${FIRST_POOLED}, field, 0))`,
);

const VALUE = raw(`number ${NUMBER_TYPE}, key String, label String`);

/** The first migration says what the columns mean. */
const DEFINITIONS: Record<string, Sql> = {
  bitmaps: sql`(
      version UInt32, field UInt32, low UInt32, high UInt32, bucket UInt32,
      members AggregateFunction(groupBitmap, UInt32) CODEC(NONE)
    ) ENGINE = MergeTree ${POOLING} ORDER BY (version, field, low, high, bucket)
    SETTINGS index_granularity = 8, min_compress_block_size = 4096, ${DURABLE}`,
  postings: sql`(
      version UInt32, field UInt32, low UInt32, first UInt32, last UInt32,
      ordinals Array(UInt32) CODEC(T64, LZ4), codes Array(UInt32) CODEC(T64, LZ4)
    ) ENGINE = MergeTree ${POOLING} ORDER BY (version, field, low, first)
    SETTINGS index_granularity = 64, index_granularity_bytes = 65536, min_compress_block_size = 4096, ${DURABLE}`,
  tag_values: sql`(version UInt32, field UInt32, ${VALUE}, ordinal UInt32, users UInt32)
    ENGINE = MergeTree ${POOLING} ORDER BY (version, field, number, key)
    SETTINGS index_granularity = 2048, ${DURABLE}`,
  // For a layer that keeps its changes, `users` is what it adds to a value's total, which may be negative.
  value_totals: sql`(version UInt32, field UInt32, ${VALUE}, users Int64)
    ENGINE = MergeTree ${POOLING} ORDER BY (version, field, number, key)
    SETTINGS index_granularity = 2048, ${DURABLE}`,
};

// ClickHouse sizes a block by its bytes, except for bitmaps, whose size it cannot tell.
const FEW_BITMAPS = { max_block_size: 256, min_insert_block_size_rows: 1024 };

/** The old table is dropped only once its copy is whole, so this can be run again after a crash at any point. */
export async function repartitionForPool(shard: Shard): Promise<void> {
  const tables = await shard.rows<{ name: string; key: string; rows: number | null }>(
    sql`SELECT name, partition_key AS key, total_rows AS rows FROM system.tables WHERE database = currentDatabase()`,
  );
  for (const [name, definition] of Object.entries(DEFINITIONS)) {
    const [table, copy] = [raw(name), raw(`${name}_copy`)];
    const old = tables.find((found) => found.name === name);
    if (old?.key.includes(String(FIRST_POOLED))) continue;
    if (old) {
      if (tables.some((found) => found.name === `${name}_copy`)) await drop(shard, copy);
      await shard.run(sql`CREATE TABLE ${copy} ${definition}`);
      if (old.rows !== 0) {
        await shard.run(sql`INSERT INTO ${copy} SELECT * FROM ${table}`, {
          settings: { max_threads: 1, ...(name === "bitmaps" && FEW_BITMAPS) },
        });
      }
      await drop(shard, table);
    }
    await shard.run(sql`RENAME TABLE ${copy} TO ${table}`);
  }
}

function drop(shard: Shard, table: Sql): Promise<void> {
  return shard.run(sql`DROP TABLE ${table} SYNC`, { settings: { max_table_size_to_drop: 0 } });
}
