// The engine can group on disk, but then still takes memory for each file that it has spilled. Grouping a slice of
// the keys at a time takes the same memory however many there are.

import { UNMERGED } from "#platform/warehouse/schema";
import { type Sql, sql } from "#platform/warehouse/sql";
import type { Workbench } from "./workbench";

const FEWEST_ROWS = 32;

export type Slicer = typeof inSlices;

/** Faster than slices, for work that someone waits for. */
export const atOnce: Slicer = (_bench, select, _key, work) => work(sql`(${select})`, 0);

/** Calls `work` with FROM clauses that together give the rows of `select`, and that share no `key`. */
export async function inSlices(
  bench: Workbench,
  select: Sql,
  key: Sql,
  work: (slice: Sql, index: number) => Promise<void>,
): Promise<void> {
  const halfBucket = 2 ** (bench.stores.warehouse.buckets.shift - 1);
  const rows = await bench.countRows(sql`(${select})`);
  const slices = Math.ceil(rows / Math.max(halfBucket, FEWEST_ROWS));
  if (slices <= 1) return work(sql`(${select})`, 0);

  const table = bench.table("slices");
  await bench.run(
    sql`CREATE TABLE ${table} ENGINE = MergeTree ORDER BY slice SETTINGS ${UNMERGED}
      AS SELECT *, toUInt32(cityHash64(${key}) % ${slices}) AS slice FROM (${select})`,
    { min_insert_block_size_bytes: 2 ** 26 },
  );
  for (let slice = 0; slice < slices; slice++)
    await work(sql`(SELECT * FROM ${table} WHERE slice = ${slice})`, slice);
  await bench.run(sql`DROP TABLE ${table} SYNC`, { max_table_size_to_drop: 0 });
}
