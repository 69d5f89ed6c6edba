import { durationMs } from "#engine/rules/conditions/event-filter";
import { matches, matchesAny } from "#engine/rules/conditions/event-sql";
import { countSteps } from "#engine/rules/conditions/sequences";
import type { Stores } from "#kernel/stores";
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
  const sequence = {
    steps: filters.map((filter, index) => ({
      filter,
      test: index === 0 ? analysis.isFirst : matches(filter),
    })),
    withinMs: durationMs(query.within),
  };
  const rows = await perUser<{ series: number; users: number[] }>(analysis, (codes) =>
    countSteps(analysis.rows(matchesAny(filters), codes), sequence),
  );
  const usersOf = tally(
    rows.flatMap(({ series, users: reached }) =>
      reached.map((users, step) => ({ series, step, users })),
    ),
    (row) => [row.series, row.step],
  );
  return {
    series: analysis.series.map((name, index) => ({
      ...name,
      steps: query.steps.map(({ event }, step) => ({
        event,
        users: usersOf(index + 1, step),
        dropped: step === 0 ? 0 : usersOf(index + 1, step - 1) - usersOf(index + 1, step),
      })),
    })),
    warnings: await analysis.warnings(others),
  };
}
