// How many events each user has, the commonest condition on events.
import { raw, type Sql, sql } from "#platform/warehouse/sql";

const BLOCK_SHIFT = 11;
const BLOCK_SIZE = raw(2 ** BLOCK_SHIFT);

/**
 * The `code` of each user whose number of `rows`, called `times`, passes the test. Zero must not pass it.
 * Each block of codes has an array of counters, which is several times as fast as grouping by user.
 */
export function selectByFrequency(rows: Sql, test: Sql): Sql {
  return sql`
    SELECT toUInt32(block * ${BLOCK_SIZE} + position - 1) AS code FROM (
      SELECT bitShiftRight(code, ${raw(BLOCK_SHIFT)}) AS block,
        countResample(0, ${BLOCK_SIZE}, 1)(bitAnd(code, ${BLOCK_SIZE} - 1)) AS counters
      FROM ${rows} GROUP BY block
    ) ARRAY JOIN arrayFilter((own, times) -> ${test}, arrayEnumerate(counters), counters) AS position`;
}
