import { durationMs } from "#engine/rules/conditions/event-filter";
import { levelReached, matches, matchesAny, stepAmong } from "#engine/rules/conditions/event-sql";
import type { Stores } from "#kernel/stores";
import { sql } from "#platform/warehouse/sql";
import type { Funnel, FunnelQuery } from "#shared/analyses";
import type { Step } from "#shared/rule";
import { openAnalysis, perUser, tally } from "./series";

/** Step N has the users of the `sequence` of the first N steps. */
export async function measureFunnel(
  stores: Stores,
  query: FunnelQuery,
  signal?: AbortSignal,
): Promise<Funnel> {
  const [first, ...later] = query.steps as [Step, ...Step[]];
  const analysis = await openAnalysis(stores, query, first, signal);
  const others = later.map((step) => analysis.reader.filter(step));
  const filters = [analysis.first, ...others];
  const step = stepAmong(filters, [analysis.isFirst, ...others.map(matches)]);
  const level = levelReached(filters.length, durationMs(query.within));
  // Grouping by one number is much the faster.
  const [user, own] =
    analysis.series.length === 1 ? [sql`code`, sql`1`] : [sql`code, series`, sql`series`];

  const rows = await perUser<{ own: number; level: number; users: number }>(
    analysis,
    (codes) => sql`
      SELECT own, level, count() AS users FROM (
        SELECT ${own} AS own, ${level} AS level
        FROM (SELECT code, series, time, ${step} AS step FROM ${analysis.rows(matchesAny(filters), codes)})
        GROUP BY ${user}
      ) GROUP BY own, level`,
  );
  const stoppedAt = tally(rows, (row) => [row.own, row.level]);
  return {
    series: analysis.series.map((name, index) => ({
      ...name,
      steps: query.steps.map(({ event }, before) => ({
        event,
        users: filters
          .slice(before)
          .reduce((total, _, further) => total + stoppedAt(index + 1, before + further + 1), 0),
        dropped: before === 0 ? 0 : stoppedAt(index + 1, before),
      })),
    })),
    warnings: await analysis.warnings(others),
  };
}
