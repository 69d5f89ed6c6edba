// How many events each user has, the commonest condition on events.
import { raw, type Sql, sql } from "#platform/warehouse/sql";

const BLOCK_SHIFT = 12;
const BLOCK_SIZE = raw(2 ** BLOCK_SHIFT);

/**
 * The `code` of each user whose number of `rows`, called `times`, passes the test. Zero must not pass it.
 * Each block of codes has an array of counters, which is several times as fast as grouping by user.
 */
export function selectByFrequency(rows: Sql, test: Sql, readsProperties: boolean): Sql {
  // Testing some columns before the others are read pays only if that spares the properties.
  const settings = readsProperties ? sql`` : sql`SETTINGS optimize_move_to_prewhere = 0`;
  return sql`
    SELECT toUInt32(block * ${BLOCK_SIZE} + position - 1) AS code FROM (
      SELECT bitShiftRight(code, ${raw(BLOCK_SHIFT)}) AS block,
        countResample(0, ${BLOCK_SIZE}, 1)(bitAnd(code, ${raw(2 ** BLOCK_SHIFT - 1)})) AS counters
      FROM ${rows} GROUP BY block ${settings}
    ) ARRAY JOIN arrayFilter((own, times) -> ${test}, arrayEnumerate(counters), counters) AS position`;
}
