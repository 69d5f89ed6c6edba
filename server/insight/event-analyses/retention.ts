import { MILLISECONDS, matches, matchesAny } from "#engine/rules/conditions/event-sql";
import type { Stores } from "#kernel/stores";
import { raw, sql } from "#platform/warehouse/sql";
import { ANALYSIS_LIMITS, type Retention, type RetentionQuery } from "#shared/analyses";
import { periodStart } from "#shared/periods";
import { isoDay } from "#shared/values";
import { listPeriods, periodOfRow } from "./periods";
import { openAnalysis, perUser, tally } from "./series";

/** Stands in a period's place for the cohort itself. No stored time is this early. */
const WHOLE_COHORT = -1000;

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
  const period = sql`toInt32(${periodOfRow(analysis, interval)})`;
  // A return comes after the start, unless one event is both.
  const returnedAt = sql`${MILLISECONDS} + if(${isFirst}, 1, 0)`;

  const rows = await perUser<{ series: number; cohort: number; back: number; users: number }>(
    analysis,
    (codes) => sql`
      SELECT series, cohort, back, count() AS users FROM (
        SELECT series, minIf(${period}, ${isFirst}) AS cohort, minIf(${MILLISECONDS}, ${isFirst}) AS started,
          groupArrayIf((${period}, ${returnedAt}), ${matches(returning)}) AS returns
        FROM ${analysis.rows(matchesAny([first, returning]), codes)}
        GROUP BY series, code HAVING countIf(${isFirst}) > 0
      )
      ARRAY JOIN arrayPushBack(arrayDistinct(arrayMap(each -> each.1, arrayFilter(each -> each.2 > started, returns))), ${raw(WHOLE_COHORT)}) AS back
      GROUP BY series, cohort, back`,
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
