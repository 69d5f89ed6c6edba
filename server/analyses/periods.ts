import type { EventFilter } from "../rules/events/filter";
import { dayOf, matchesAny } from "../rules/events/sql";
import type { AnalysisScope, Interval } from "../shared/analyses";
import { CorralError } from "../shared/errors";
import { periodStart } from "../shared/periods";
import { type Sql, sql } from "../warehouse/sql";
import type { Analysis } from "./series";

/** The SQL twin of `periodStart`, for a row's time. */
export function periodOfRow({ period: { timeZone } }: Analysis, interval: Interval): Sql {
  const day = dayOf(timeZone);
  if (interval === "day") return day;
  return interval === "week"
    ? sql`${day} - (${day} + 3) % 7`
    : sql`${day} - toDayOfMonth(time, ${timeZone}) + 1`;
}

/** The first day of each period. An open end is where the events end. */
export async function listPeriods(
  analysis: Analysis,
  { from, to, interval }: AnalysisScope & { interval: Interval },
  filters: readonly EventFilter[],
  limit: number,
): Promise<number[]> {
  const { reader, stores, options, period } = analysis;
  const day = dayOf(period.timeZone);
  const extents =
    from && to
      ? []
      : await stores.warehouse.rowsOfEveryShard<{ low: number; high: number }>(
          sql`SELECT min(${day}) AS low, max(${day}) AS high FROM ${analysis.rows(matchesAny(filters))} HAVING count() > 0`,
          options,
        );
  const first = (from && reader.day(from)) ?? Math.min(...extents.map(({ low }) => low));
  const end = (to && reader.day(to)) ?? Math.max(...extents.map(({ high }) => high + 1));
  const periods: number[] = [];
  if (!(Number(first) < Number(end))) return periods;
  for (
    let start = periodStart(Number(first), interval);
    start < Number(end);
    start = periodStart(start, interval, 1)
  ) {
    if (periods.push(start) > limit) throw new CorralError("analysis.tooManyPeriods", { limit });
  }
  return periods;
}
