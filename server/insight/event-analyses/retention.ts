import { matches, matchesAny } from "#engine/rules/conditions/event-sql";
import { Timelines } from "#engine/rules/conditions/timelines";
import type { Stores } from "#kernel/stores";
import { raw, type Sql, sql } from "#platform/warehouse/sql";
import { ANALYSIS_LIMITS, type Retention, type RetentionQuery } from "#shared/analyses";
import { periodStart } from "#shared/periods";
import { isoDay } from "#shared/values";
import { listPeriods, periodOf } from "./periods";
import { openAnalysis, perUser, tally } from "./series";

/** Stands in a period's place for the cohort itself. No stored time is this early. */
const WHOLE_COHORT = -1000;

/** In this order, a return in the start's own millisecond counts only if one event is both. */
const KINDS = { return: 0, both: 1, start: 2 } as const;

/** A user's cohort is the period of their first start event within the analysis's dates. */
export async function measureRetention(
  stores: Stores,
  query: RetentionQuery,
  signal?: AbortSignal,
): Promise<Retention> {
  const analysis = await openAnalysis(stores, query, query.start, signal, { isPastOnly: true });
  const { first, isFirst } = analysis;
  const returning = analysis.reader.filter(query.return);
  const { interval } = query;
  const limit = ANALYSIS_LIMITS.cohorts;
  const { starts, end, warnings } = await listPeriods(analysis, query, [first, returning], limit);
  const timelines = new Timelines(KINDS.start + 1);
  const mark = raw("mark");
  const kind = timelines.kindOf(mark);
  const periodAt = (own: Sql): Sql =>
    sql`toInt32(${periodOf(analysis, interval, sql`fromUnixTimestamp64Milli(${timelines.millisecondsOf(own)})`)})`;
  const returns = sql`arrayMap(mark -> ${periodAt(mark)}, arrayFilter(mark -> ${kind} != ${raw(KINDS.start)}, onward))`;

  const rows = await perUser<{ series: number; cohort: number; back: number; users: number }>(
    analysis,
    (codes) => {
      const blocks = timelines.selectBlocks(
        sql`${analysis.rows(matchesAny([first, returning]), codes)} WHERE ${isFirst} OR ${matches(returning)}`,
        sql`multiIf(NOT ${isFirst}, ${raw(KINDS.return)}, ${matches(returning)}, ${raw(KINDS.both)}, ${raw(KINDS.start)})`,
      );
      return sql`
        SELECT series, cohort, back, count() AS users FROM (
          SELECT series, ${periodAt(sql`onward[1]`)} AS cohort, arrayCompact(arraySort(${returns})) AS backs
          FROM (${timelines.selectOnward(blocks, sql`${kind} != ${raw(KINDS.return)}`)})
        )
        ARRAY JOIN arrayPushBack(backs, ${raw(WHOLE_COHORT)}) AS back
        GROUP BY series, cohort, back`;
    },
  );
  const usersOf = tally(rows, (row) => [row.series, row.cohort, row.back]);
  const calendar = starts.map((cohort) => {
    const all = Array.from({ length: limit }, (_, count) => periodStart(cohort, interval, count));
    const backs = all.filter((back) => back < end);
    const whole = Math.min(end, analysis.reader.today);
    const finished = backs.filter((back) => periodStart(back, interval, 1) <= whole).length;
    return { cohort, backs, finished };
  });
  return {
    series: analysis.series.map((name, index) => ({
      ...name,
      cohorts: calendar.map(({ cohort, backs, finished }) => ({
        period: isoDay(cohort),
        users: usersOf(index + 1, cohort, WHOLE_COHORT),
        returned: backs.map((back) => usersOf(index + 1, cohort, back)),
        finished,
      })),
    })),
    warnings: [...(await analysis.warnings([returning])), ...warnings],
  };
}
