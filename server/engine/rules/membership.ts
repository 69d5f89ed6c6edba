import type { Layer } from "#kernel/catalog/catalog";
import type { Buckets, CodeRange } from "#platform/warehouse/buckets";
import { type Sql, sql } from "#platform/warehouse/sql";
import type { Warehouse } from "#platform/warehouse/warehouse";
import { compileMembers } from "./compile";
import { touchedBy } from "./layers";
import type { SetBuilder, SetNode } from "./sets";

const EVERY_BUCKET = { from: 0, to: 2 ** 32 };

/** The set as one bitmap. On a shard it holds that shard's buckets. */
export function bitmapOf(set: SetNode, buckets: Buckets, codes: CodeRange = EVERY_BUCKET): Sql {
  return sql`(SELECT groupBitmapMergeState(members) FROM (${compileMembers(set, buckets, codes)}))`;
}

/** A test of the column `code`, for a statement that runs on each shard, over `codes` or all of them. */
export function isMember(set: SetNode, buckets: Buckets, codes?: CodeRange): Sql {
  return sql`bitmapContains(${bitmapOf(set, buckets, codes)}, code)`;
}

/** The opposite of `isMember`. It reads nothing for a set that is known to be empty. */
export function isOutside(
  sets: SetBuilder,
  set: SetNode,
  buckets: Buckets,
  codes?: CodeRange,
): Sql {
  return set === sets.nobody ? sql`1` : sql`NOT ${isMember(set, buckets, codes)}`;
}

/** For a FROM clause on the first shard: the `code` of each member. */
export function membersAtHome(warehouse: Warehouse, set: SetNode, codes: CodeRange): Sql {
  return warehouse.gathered(sql`SELECT arrayJoin(bitmapToArray(members)) AS code
    FROM (${compileMembers(set, warehouse.buckets, codes)})`);
}

/** A test of the column `code`, for a table that only the first shard has. */
export function isMemberAtHome(
  warehouse: Warehouse,
  set: SetNode,
  codes: CodeRange = EVERY_BUCKET,
): Sql {
  return sql`bitmapContains((SELECT groupBitmapState(code) FROM ${membersAtHome(warehouse, set, codes)}), code)`;
}

/**
 * As `isMember`, for the rows of a layer's table. It asks who is left out, which takes half the time: that is
 * nearly everyone, and a dense bitmap answers from one bit where a sparse one has to search.
 */
export function isMemberIn(sets: SetBuilder, layer: Layer, set: SetNode, buckets: Buckets): Sql {
  return isOutside(sets, sets.except(touchedBy(sets, layer), set), buckets);
}
