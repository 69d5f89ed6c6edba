import { matches } from "#engine/rules/conditions/event-sql";
import type { Stores } from "#kernel/stores";
import { type Sql, sql } from "#platform/warehouse/sql";
import { ANALYSIS_LIMITS, type Trend, type TrendQuery } from "#shared/analyses";
import { isoDay } from "#shared/values";
import { FIGURES, type FiguresRow, refuseGuardedSum, shareOfFigures, toFigures } from "./figures";
import { listPeriods, periodOf } from "./periods";
import { openAnalysis } from "./series";

export async function measureTrend(
  stores: Stores,
  query: TrendQuery,
  signal?: AbortSignal,
): Promise<Trend> {
  const { warehouse } = stores;
  const analysis = await openAnalysis(stores, query, query, signal, { isPastOnly: !query.to });
  await refuseGuardedSum(analysis, query);
  const { first, isFirst } = analysis;
  const { starts: periods, warnings } = await listPeriods(
    analysis,
    query,
    [first],
    ANALYSIS_LIMITS.points,
  );
  const figures = shareOfFigures(analysis, query);

  async function measureBy(period: Sql): Promise<Map<string, FiguresRow>> {
    const shares = warehouse.gathered(sql`
      SELECT series, ${period} AS period, ${figures} FROM ${analysis.rows(matches(first))}
      WHERE ${isFirst} GROUP BY series, period`);
    const rows = await warehouse.home.rows<FiguresRow & { series: number; period: number }>(
      sql`SELECT series, period, ${FIGURES} FROM ${shares} GROUP BY series, period`,
      analysis.options,
    );
    return new Map(rows.map((row) => [`${row.series} ${row.period}`, row]));
  }
  // A user who comes back counts in several periods and once in all, so the total is no sum.
  const [points, totals] = await Promise.all([
    measureBy(periodOf(analysis, query.interval, sql`time`)),
    measureBy(sql`materialize(0)`),
  ]);
  return {
    periods: periods.map(isoDay),
    series: analysis.series.map((name, index) => ({
      ...name,
      total: toFigures(totals.get(`${index + 1} 0`)),
      points: periods.map((period) => toFigures(points.get(`${index + 1} ${period}`))),
    })),
    warnings: [...(await analysis.warnings()), ...warnings],
  };
}
