import { matches, matchesAny } from "../rules/events/sql";
import { ANALYSIS_LIMITS, type Retention, type RetentionQuery } from "../shared/analyses";
import { isoDay } from "../shared/values";
import type { Stores } from "../stores";
import { raw, sql } from "../warehouse/sql";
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
  const analysis = await openAnalysis(stores, query, query.start, signal);
  const { first, isFirst } = analysis;
  const returning = analysis.reader.filter(query.return);
  const periods = await listPeriods(analysis, query, [first, returning], ANALYSIS_LIMITS.cohorts);
  const period = sql`toInt32(${periodOfRow(analysis, query.interval)})`;

  const rows = await perUser<{ series: number; cohort: number; back: number; users: number }>(
    analysis,
    (codes) => sql`
      SELECT series, cohort, back, count() AS users FROM (
        SELECT series, minIf(${period}, ${isFirst}) AS cohort, groupArrayIf(${period}, ${matches(returning)}) AS returns
        FROM ${analysis.rows(matchesAny([first, returning]), codes)}
        GROUP BY series, code HAVING countIf(${isFirst}) > 0
      )
      ARRAY JOIN arrayPushBack(arrayDistinct(arrayFilter(each -> each >= cohort, returns)), ${raw(WHOLE_COHORT)}) AS back
      GROUP BY series, cohort, back`,
  );
  const usersOf = tally(rows, (row) => [row.series, row.cohort, row.back]);
  return {
    series: analysis.series.map((name, index) => ({
      ...name,
      cohorts: periods.map((cohort, place) => ({
        period: isoDay(cohort),
        users: usersOf(index + 1, cohort, WHOLE_COHORT),
        returned: periods.slice(place).map((back) => usersOf(index + 1, cohort, back)),
      })),
    })),
    warnings: await analysis.warnings([returning]),
  };
}
