import { compileMembers } from "../rules/compile";
import type { SetNode } from "../rules/sets";
import type { Buckets } from "../warehouse/buckets";
import { type Sql, sql } from "../warehouse/sql";

/** The set as one bitmap. On a shard it holds that shard's buckets. */
export function bitmapOf(set: SetNode, buckets: Buckets): Sql {
  const everyBucket = { from: 0, to: 2 ** 32 };
  return sql`(SELECT groupBitmapMergeState(members) FROM (${compileMembers(set, buckets, everyBucket)}))`;
}

/** A test of the column `code`, for a statement that runs on each shard. */
export function isMember(set: SetNode, buckets: Buckets): Sql {
  return sql`bitmapContains(${bitmapOf(set, buckets)}, code)`;
}
