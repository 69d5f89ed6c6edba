// The `event` and `sequence` nodes, as queries for their users.
import Big from "big.js";
import type { Batches } from "#kernel/catalog/events";
import type { CodeRange } from "#platform/warehouse/buckets";
import { type Sql, sql } from "#platform/warehouse/sql";
import { type ConditionOf, EVENT_RULE_LIMITS } from "#shared/rule";
import type { EventPiece } from "../sets";
import { type Comparison, durationMs, type EventFilter, type EventReader } from "./event-filter";
import { fitsProjection, selectFrequent } from "./event-frequency";
import {
  compare,
  inCodes,
  inPeriod,
  isCommitted,
  keyOf,
  levelReached,
  matches,
  matchesAny,
  stepAmong,
  sumOf,
} from "./event-sql";
import type { Refuse } from "./selection";

export interface EventCondition {
  readonly piece: EventPiece;
  /** Set when users without events qualify. The piece then finds those who do not. */
  readonly isNegated: boolean;
  readonly filters: readonly EventFilter[];
}

function admitsZero(comparisons: readonly Comparison[]): boolean {
  return comparisons.every(([operator, limit]) => new Big(0)[operator](limit));
}

/** The same comparisons for a whole number, which the engine makes far faster than a decimal's. */
function forCounts(comparisons: readonly Comparison[]): Comparison[] {
  return comparisons.map(([operator, limit]) => {
    const round = operator === "gte" || operator === "lt" ? Math.ceil : Math.floor;
    return [operator, String(Math.max(-1, Math.min(2 ** 52, round(Number(limit)))))];
  });
}

/** The N for which the users to be found are those with at least N events, if there is one. */
function leastCount(comparisons: readonly Comparison[], isNegated: boolean): number | undefined {
  const firstsOf = (own: string, after: string): number[] =>
    comparisons.flatMap(([operator, limit]) =>
      [own, after].includes(operator) ? Number(limit) + Number(operator === after) : [],
    );
  const firstIn = firstsOf("gte", "gt");
  const firstOut = firstsOf("lt", "lte");
  if (isNegated) return firstOut.length > 0 ? Math.min(...firstOut) : undefined;
  return firstOut.length === 0 ? Math.max(1, ...firstIn) : undefined;
}

function readEvent(
  reader: EventReader,
  node: ConditionOf<"event">,
  batches: Batches,
): EventCondition {
  const { event, measure = "count" } = node;
  const filter = reader.filter(node);
  const period = reader.period(node);
  const bounds = reader.numbers(node);
  const summed =
    typeof measure === "object" && "sum" in measure && reader.numberProperty(event, measure.sum);
  const distinct =
    typeof measure === "object" &&
    "distinct" in measure &&
    reader.property(event, measure.distinct);
  const isNegated = bounds.length > 0 && admitsZero(bounds);

  function selectFromRows(codes: CodeRange): Sql {
    const rows = sql`FROM events
      WHERE ${matches(filter)} AND ${inPeriod(period)} AND ${inCodes(codes)} AND ${isCommitted(batches)}`;
    if (bounds.length === 0) return sql`SELECT code ${rows}`;
    const counted = distinct
      ? sql`uniqExactIf(${keyOf(distinct)}, ${keyOf(distinct)} != '')`
      : sql`count()`;
    const test = summed
      ? compare(sumOf(summed), bounds)
      : compare(counted, forCounts(bounds), "Int64");
    return sql`SELECT code ${rows} GROUP BY code HAVING ${isNegated ? sql`NOT ${test}` : test}`;
  }
  const isPlain = measure === "count" && filter.where.length === 0;
  const times = isPlain ? leastCount(forCounts(bounds), isNegated) : undefined;
  const select = (codes: CodeRange): Sql =>
    times !== undefined && fitsProjection(period, codes)
      ? selectFrequent(
          sql`${matches(filter)} AND ${isCommitted(batches)}`,
          period,
          codes,
          times,
          selectFromRows(codes),
        )
      : selectFromRows(codes);
  const key = JSON.stringify([filter, period, bounds, summed, distinct]);
  return { piece: { key, select }, isNegated, filters: [filter] };
}

function readSequence(
  reader: EventReader,
  node: ConditionOf<"sequence">,
  batches: Batches,
  refuse: Refuse,
): EventCondition {
  if (node.steps.length === 0 || node.steps.length > EVENT_RULE_LIMITS.steps) {
    refuse("event.badSteps", { limit: EVENT_RULE_LIMITS.steps });
  }
  const steps = node.steps.map((step) => reader.filter(step));
  const period = reader.period(node);
  const within = durationMs(node.within);
  const select = (codes: CodeRange): Sql => sql`
    SELECT code FROM (
      SELECT code, time, ${stepAmong(steps, steps.map(matches))} AS step FROM events
      WHERE ${matchesAny(steps)} AND ${inPeriod(period)} AND ${inCodes(codes)} AND ${isCommitted(batches)}
    ) GROUP BY code HAVING ${levelReached(steps.length, within)} = ${steps.length}`;
  const key = JSON.stringify([steps, period, within]);
  return { piece: { key, select }, isNegated: false, filters: steps };
}

export function readEventCondition(
  reader: EventReader,
  node: ConditionOf<"event" | "sequence">,
  batches: Batches,
  refuse: Refuse,
): EventCondition {
  return node.type === "event"
    ? readEvent(reader, node, batches)
    : readSequence(reader, node, batches, refuse);
}
