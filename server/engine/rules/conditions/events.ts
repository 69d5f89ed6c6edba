// The `event` and `sequence` nodes, as queries for their users.
import Big from "big.js";
import type { Batches } from "#kernel/catalog/events";
import type { CodeRange } from "#platform/warehouse/buckets";
import { bound, raw, type Sql, sql } from "#platform/warehouse/sql";
import {
  type ConditionOf,
  EVENT_RULE_LIMITS,
  isZeroWithoutEvents,
  type MeasureKind,
  readMeasure,
} from "#shared/rule";
import type { EventPiece } from "../sets";
import {
  type Comparison,
  durationMs,
  type EventFilter,
  type EventReader,
  type Property,
} from "./event-filter";
import { selectByFrequency } from "./event-frequency";
import {
  allOf,
  compare,
  countDistinct,
  inCodes,
  inPeriod,
  isCommitted,
  MILLISECONDS,
  matches,
  matchesAny,
  numberOf,
  sumOf,
} from "./event-sql";
import type { Refuse } from "./selection";
import { selectFinishers } from "./sequences";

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

/** The test of a user's rows, for a HAVING clause. Only a sum has a value for someone without a number. */
function testMeasure(kind: MeasureKind, property: Property, bounds: readonly Comparison[]): Sql {
  const number = numberOf(property);
  switch (kind) {
    case "sum":
      return compare(sumOf(property), bounds);
    case "average":
      // The limits are multiplied, since a quotient would be rounded.
      return sql`count(${number}) > 0 AND ${compare(sumOf(property), bounds, undefined, sql`count(${number})`)}`;
    case "min":
    case "max":
      return sql`ifNull(${compare(sql`${raw(kind)}(${number})`, bounds)}, 0)`;
    default:
      return compare(countDistinct(property), forCounts(bounds), "Int64");
  }
}

function readEvent(
  reader: EventReader,
  node: ConditionOf<"event">,
  batches: Batches,
): EventCondition {
  const { event, occurrence } = node;
  const filter = reader.filter(node);
  const period = reader.period(node);
  const bounds = reader.numbers(node);
  const [kind, name] = readMeasure(node.measure);
  const property =
    name === undefined
      ? undefined
      : reader[kind === "distinct" ? "property" : "numberProperty"](event, name);
  const isNegated = bounds.length > 0 && isZeroWithoutEvents(kind) && admitsZero(bounds);

  function select(codes: CodeRange): Sql {
    const scope = sql`${inPeriod(period)} AND ${inCodes(codes)} AND ${isCommitted(batches)}`;
    const named = sql`events WHERE ${matches({ ...filter, where: [] })} AND ${scope}`;
    const extreme = raw(occurrence === "first" ? "min" : "max");
    if (occurrence && bounds.length === 0) {
      // The lowest bit says whether the event passes, and puts one that does ahead of the others of its moment.
      const [passed, failed] = occurrence === "first" ? [0, 1] : [1, 0];
      return sql`SELECT code FROM ${named} GROUP BY code
        HAVING bitAnd(${extreme}(${MILLISECONDS} * 2 + if(${matches(filter)}, ${passed}, ${failed})), 1) = ${passed}`;
    }
    const isChosen = occurrence
      ? sql`(code, time) IN (SELECT code, ${extreme}(time) FROM ${named} GROUP BY code)`
      : sql`1`;
    const rows = sql`events WHERE ${matches(filter)} AND ${scope} AND ${isChosen}`;
    if (bounds.length === 0) return sql`SELECT code FROM ${rows}`;
    const test = property
      ? testMeasure(kind, property, bounds)
      : compare(sql`times`, forCounts(bounds), "Int64");
    const isFound = isNegated ? sql`NOT ${test}` : test;
    return property
      ? sql`SELECT code FROM ${rows} GROUP BY code HAVING ${isFound}`
      : selectByFrequency(rows, isFound, filter.where.length > 0);
  }
  const key = JSON.stringify([filter, period, bounds, kind, property, occurrence]);
  const isLight = !occurrence && (!property || bounds.length === 0);
  return { piece: { key, isLight, select }, isNegated, filters: [filter] };
}

/** A deadline is noticed within a minute, or within a second where that is a large share of the time allowed. */
function clockStepFor(withinMs: number): number {
  return withinMs < 3_600_000 ? 1000 : 60_000;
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
  const barred = node.unless && reader.filter(node.unless);
  const filters = barred ? [...steps, barred] : steps;
  const period = reader.period(node);
  const withinMs = durationMs(node.within);
  const lastStart = barred ? reader.clock(clockStepFor(withinMs)).last - withinMs : 0;
  // An event that comes after the period's end still stops a sequence whose time is running.
  const read = barred ? { ...period, to: undefined } : period;
  const isInPeriod = barred ? [inPeriod(period)] : [];
  const sequence = {
    steps: steps.map((filter) => ({ filter, test: allOf([matches(filter), ...isInPeriod]) })),
    withinMs,
  };
  const unless = barred && {
    test: matches(barred),
    hasRunOut: sql`${MILLISECONDS} <= ${bound("Int64", lastStart)}`,
  };
  const select = (codes: CodeRange): Sql =>
    selectFinishers(
      sql`(SELECT code, event, time, properties, 1 AS series FROM events
        WHERE ${matchesAny(filters)} AND ${inPeriod(read)} AND ${inCodes(codes)} AND ${isCommitted(batches)})`,
      sequence,
      unless,
    );
  const key = JSON.stringify([steps, period, withinMs, barred, lastStart]);
  return { piece: { key, select }, isNegated: false, filters };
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
