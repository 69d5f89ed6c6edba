import { type Sql, sql } from "#platform/warehouse/sql";
import { measureSet } from "../rules/stored-sets";
import type { NewLayer } from "./outcome";
import type { Workbench } from "./workbench";

/**
 * A layer for events. Publishing it adds users to everyone: the `code` of each row in `from`, which every shard
 * reads for itself.
 */
export async function writeUsersOnly(bench: Workbench, from: Sql): Promise<NewLayer> {
  const { warehouse } = bench.stores;
  const { buckets } = warehouse;
  await Promise.all(
    warehouse.shards.map((shard, position) =>
      shard.run(
        sql`INSERT INTO bitmaps
          SELECT ${bench.allocation}, 0, 0, 0, ${buckets.ofCode} AS bucket, groupBitmapState(code)
          FROM ${from} WHERE ${buckets.shardOfCode} = ${position} GROUP BY bucket`,
        bench.options,
      ),
    ),
  );
  const set = await measureSet(warehouse, bench.allocation, bench.options);
  return { ...set, readAt: bench.catalog.workspace, tags: [], identifiers: [], isOfEvents: true };
}
