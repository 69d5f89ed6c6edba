// A large layer's tags once more, with a row for each block of codes and an array for each tag. Picking some users
// out of that costs little more than copying it, whereas the layer's own table has to test every row.
import type { BlockLayout } from "#kernel/catalog/layout";
import type { Buckets } from "#platform/warehouse/buckets";
import { blocksTable, fieldColumn } from "#platform/warehouse/schema";
import { join, raw, type Sql, sql } from "#platform/warehouse/sql";
import { compileMembers } from "../rules/compile";
import type { SetNode } from "../rules/sets";

export interface BlockField extends BlockLayout {
  readonly field: number;
}

export function blockShift(buckets: Buckets): number {
  return Math.min(16, buckets.shift);
}

export function slotNames({ slots }: BlockLayout): string[] {
  return Array.from({ length: slots }, (_, index) => `slot${index + 1}`);
}

// The table has few rows, which the engine would read on one core, and take for the small side of a join.
const WIDE_ROWS =
  raw(`merge_tree_min_rows_for_concurrent_read = 1, merge_tree_min_bytes_for_concurrent_read = 1,
  query_plan_join_swap_table = 0, join_algorithm = 'hash', enable_join_runtime_filters = 0,
  min_joined_block_size_rows = 0, min_joined_block_size_bytes = 0,
  max_block_size = 1000000, preferred_block_size_bytes = 4000000`);

/** A row per block that has members, with their `codes` in order. */
function selectMembersByBlock(set: SetNode, buckets: Buckets): Sql {
  const shift = raw(blockShift(buckets));
  return sql`
    SELECT toUInt32(bitShiftRight(codes[1], ${shift})) AS block, codes
    FROM (
      SELECT arraySort(bitmapToArray(members)) AS sorted
      FROM (${compileMembers(set, buckets, { from: 0, to: 2 ** 32 })})
    )
    ARRAY JOIN arraySplit((code, step) -> step != 0, sorted,
      arrayDifference(arrayMap(code -> bitShiftRight(code, ${shift}), sorted))) AS codes`;
}

/** One number for a field and an ordinal in it. */
export function cellOf(field: number, ordinal: Sql): Sql {
  return sql`${raw(field * 2 ** 32)} + ${ordinal}`;
}

/** On each shard: the members' `cells` from the fields' slots, and their `code` if asked for. */
export function selectSlots(
  allocation: number,
  fields: readonly BlockField[],
  members: SetNode,
  buckets: Buckets,
  withCode: boolean,
): Sql[] {
  const slots = fields.flatMap((own) =>
    slotNames(own).map((slot) => ({
      field: own.field,
      column: sql`${fieldColumn(own.field)}.${raw(slot)}`,
      name: raw(`ordinal${own.field}_${slot}`),
    })),
  );
  if (slots.length === 0) return [];
  const size = raw(2 ** blockShift(buckets));
  const first = sql`toInt64(block) * ${size}`;
  // The mask has a one for each member, after a zero for each code since the member before.
  const gaps = sql`arrayPopFront(arrayDifference(arrayPushFront(codes, ${first} - 1)))`;
  const mask = sql`arrayResize(arrayFlatten(arrayMap(gap -> arrayResize([toUInt8(1)], -gap), ${gaps})), ${size})`;
  const arrays = [
    sql`${mask} AS isMember`,
    ...(withCode ? [sql`range(toUInt32(${size})) AS position`] : []),
    ...slots.map(({ name }) => name),
  ];
  return [
    sql`SELECT ${withCode ? sql`toUInt32(${first} + position) AS code,` : sql``}
        [${join(slots.map(({ field, name }) => cellOf(field, name)))}] AS cells
      FROM (
        SELECT block, ${join(slots.map(({ column, name }) => sql`${column} AS ${name}`))}
        FROM ${blocksTable(allocation)} SETTINGS ${WIDE_ROWS}
      ) AS stored
      JOIN (${selectMembersByBlock(members, buckets)}) AS wanted USING block
      ARRAY JOIN ${join(arrays)} WHERE isMember SETTINGS ${WIDE_ROWS}`,
  ];
}

/** On each shard: a `code` and its `cells` for everyone's values that are in no slot. */
export function selectRest(allocation: number, fields: readonly BlockField[]): Sql[] {
  const listed = fields.filter(({ hasRest }) => hasRest).map(({ field }) => field);
  if (listed.length === 0) return [];
  const codes = listed.map((field) => sql`${fieldColumn(field)}.codes`);
  const cells = listed.map(
    (field) =>
      sql`arrayMap(ordinal -> ${cellOf(field, raw("ordinal"))}, ${fieldColumn(field)}.rest)`,
  );
  return [
    sql`SELECT code, [value] AS cells FROM ${blocksTable(allocation)}
      ARRAY JOIN arrayConcat(${join(codes)}) AS code, arrayConcat(${join(cells)}) AS value SETTINGS ${WIDE_ROWS}`,
  ];
}
