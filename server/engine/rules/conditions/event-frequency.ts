// "At least N times", the commonest condition on events, from the projection that lists who did what when.
import type { CodeRange } from "#platform/warehouse/buckets";
import { DOERS } from "#platform/warehouse/event-schema";
import { bound, raw, type Sql, sql } from "#platform/warehouse/sql";
import { type Moment, type Period, QUARTER_HOUR_MS } from "./event-filter";
import { inPeriod } from "./event-sql";

/** No user has this code. */
const NOBODY = 2 ** 32 - 1;

/** Since 1980, every time zone's days have begun on a quarter of an hour. */
function isOnQuarter(moment: Moment | undefined): boolean {
  if (typeof moment === "number") return moment > 0 && moment % QUARTER_HOUR_MS === 0;
  return moment === undefined || (!moment.includes(" ") && moment >= "1980");
}

/** For a few users, the table's own order finds their events sooner. */
export function fitsProjection({ from, to }: Period, codes: CodeRange): boolean {
  return isOnQuarter(from) && isOnQuarter(to) && codes.to - codes.from > 1;
}

/**
 * In a sorted list, a code is there N times if it is also N − 1 places further on.
 * The list is held whole, so where it would be too long, `otherwise` answers instead.
 * `test` may read only `event` and what `isCommitted` does.
 */
export function selectFrequent(
  test: Sql,
  period: Period,
  codes: CodeRange,
  times: number,
  otherwise: Sql,
): Sql {
  const runOf = (code: number): number => Math.floor(code / 2 ** DOERS.runShift);
  const rows = sql`FROM events WHERE ${test} AND ${inPeriod(period, DOERS.quarter)}
    AND ${DOERS.run} BETWEEN ${runOf(codes.from)} AND ${runOf(codes.to - 1)}`;
  const isShort = sql`(SELECT count() ${rows}) <= ${raw(DOERS.longest)}`;
  const further = sql`arrayShiftLeft(sorted, ${bound("Int64", Math.min(times - 1, DOERS.longest))}, ${NOBODY})`;
  return sql`
    SELECT code FROM (
      SELECT arrayJoin(arrayFilter((own, other) -> own = other, sorted, ${further})) AS code
      FROM (SELECT arraySort(${DOERS.codes}) AS sorted ${rows} AND ${isShort})
    ) WHERE code >= ${codes.from} AND code < ${codes.to}
    UNION ALL
    SELECT code FROM (${otherwise}) WHERE NOT ${isShort}`;
}
