import type { EventFilter } from "#engine/rules/conditions/event-filter";
import { dayOf, matchesAny } from "#engine/rules/conditions/event-sql";
import { type Sql, sql } from "#platform/warehouse/sql";
import type { AnalysisScope, Interval } from "#shared/analyses";
import { CorralError } from "#shared/errors";
import { type Notice, notice } from "#shared/notices";
import { periodStart } from "#shared/periods";
import { isoDay } from "#shared/values";
import type { Analysis } from "./series";

/** The SQL twin of `periodStart`, for a time. */
export function periodOf({ period: { timeZone } }: Analysis, interval: Interval, time: Sql): Sql {
  const day = dayOf(timeZone, time);
  if (interval === "day") return day;
  return interval === "week"
    ? sql`${day} - (${day} + 3) % 7`
    : sql`${day} - toDayOfMonth(${time}, ${timeZone}) + 1`;
}

export interface Periods {
  /** The first day of each, up to the limit. */
  readonly starts: number[];
  /** The day after the last one that is looked at. */
  readonly end: number;
  readonly warnings: Notice[];
}

/** The first day with such events, and the day after the last. */
async function findExtent(
  analysis: Analysis,
  filters: readonly EventFilter[],
): Promise<{ first: number; end: number }> {
  const day = dayOf(analysis.period.timeZone);
  const extents = await analysis.stores.warehouse.rowsOfEveryShard<{ low: number; high: number }>(
    sql`SELECT min(${day}) AS low, max(${day}) AS high FROM ${analysis.rows(matchesAny(filters))} HAVING count() > 0`,
    analysis.options,
  );
  return {
    first: Math.min(...extents.map(({ low }) => low)),
    end: Math.max(...extents.map(({ high }) => high + 1)),
  };
}

/**
 * An open start is where the events begin, and an open end is today: a period without events is a
 * finding. Days to come are not, so they are listed only as far as the analysis sees events in them.
 */
export async function listPeriods(
  analysis: Analysis,
  { from, to, interval }: AnalysisScope & { interval: Interval },
  filters: readonly EventFilter[],
  limit: number,
): Promise<Periods> {
  const { reader } = analysis;
  const tomorrow = reader.today + 1;
  const [low, high] = [from, to].map((bound) => (bound ? reader.day(bound) : undefined));
  const first = low ?? (await findExtent(analysis, filters)).first;
  let end = high ?? tomorrow;
  if (end > tomorrow) end = Math.max(tomorrow, (await findExtent(analysis, filters)).end);
  if (first >= end) return { starts: [], end, warnings: [] };

  const all = Array.from({ length: limit }, (_, count) => periodStart(first, interval, count));
  const starts = all.filter((start) => start < end);
  const cut = periodStart(first, interval, limit);
  if (end <= cut) return { starts, end, warnings: [] };
  // Events that ended long ago would otherwise be refused for the empty years since.
  if (high !== undefined || (await findExtent(analysis, filters)).end > cut) {
    throw new CorralError("analysis.tooManyPeriods", { limit });
  }
  return { starts, end, warnings: [notice("analysis.quietSince", { day: isoDay(cut), limit })] };
}
