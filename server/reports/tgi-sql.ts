import type Big from "big.js";
import { NUMBER_TYPE } from "../warehouse/schema";
import { array, join, raw, type Sql, sql } from "../warehouse/sql";
import { Z } from "./interval";

/** One value, or one range of values, with its counts in everyone and in each group. */
export interface CountedValue {
  readonly tag: number;
  readonly label: string;
  /** The range's position, or -1 for a single value. */
  readonly range: number;
  readonly total: number;
  readonly counts: number[];
}

/** Sums the values of the tags that have `edges` into ranges, and leaves the others as they are. */
export function selectCountedValues(
  valueCounts: Sql,
  edges: ReadonlyMap<number, readonly Big[]>,
  groups: number,
): Sql {
  const counts = Array.from({ length: groups }, (_, index) => `count${index}`);
  if (edges.size === 0) {
    return sql`SELECT tag, number, key, label, -1 AS range, total AS everyone, [${raw(counts.join(", "))}] AS counts FROM (${valueCounts})`;
  }
  const cases = [...edges].map(([tag, own]) => {
    const numbers = array(
      NUMBER_TYPE,
      own.map((edge) => edge.toFixed()),
    );
    return sql`tag = ${raw(tag)}, toInt32(arrayCount(edge -> edge <= number, ${numbers}))`;
  });
  return sql`
    SELECT tag, start AS number, key, name AS label, range, everyone, counts FROM (
      SELECT tag, key, multiIf(${join(cases)}, -1) AS range, min(number) AS start, if(range < 0, label, '') AS name,
        sum(total) AS everyone, [${raw(counts.map((count) => `sum(${count})`).join(", "))}] AS counts
      FROM (${valueCounts}) GROUP BY tag, key, name, range
    )`;
}

const COLUMNS = raw("tag, label, range, everyone AS total, counts");

/** Every value, or each tag's `top` commonest, tag by tag. */
export function selectAll(
  values: Sql,
  baselineCount: Sql,
  top: number | undefined,
  limit: number,
): Sql {
  const commonest =
    top === undefined
      ? sql``
      : sql`ORDER BY ${baselineCount} DESC, key, number LIMIT ${top} BY tag`;
  return sql`
    SELECT ${COLUMNS} FROM (SELECT * FROM (${values}) ${commonest})
    ORDER BY tag, if(key = '', 0, ${baselineCount}) DESC, number, key LIMIT ${limit}`;
}

export interface Ranked {
  readonly size: number;
  readonly minimumCount: number;
  readonly definingTags: readonly number[];
}

/**
 * For each audience, the values furthest above and furthest below the baseline, with the tags that
 * define it ranked apart. This cuts millions of values down by a simple interval on the log of the
 * ratio; the exact interval orders those that remain.
 */
export function selectCandidates(
  values: Sql,
  audiences: readonly Ranked[],
  baseline: { count: Sql; size: number },
  limit: number,
): Sql {
  const of = (type: string, pick: (audience: Ranked) => unknown): Sql =>
    sql`${array(type, audiences.map(pick))}[audience]`;
  return sql`
    SELECT ${COLUMNS}, audience FROM (
      SELECT *, audience, counts[audience] AS observed, ${baseline.count} AS reference,
        reference * ${of("Float64", ({ size }) => size / baseline.size)} AS expected,
        log((observed + 0.5) / (expected + 0.5)) AS lift
      FROM (${values}) ARRAY JOIN range(1, ${audiences.length + 1}) AS audience
    )
    WHERE reference > 0 AND greatest(toFloat64(observed), expected) >= ${of("UInt32", ({ minimumCount }) => minimumCount)}
    ORDER BY abs(lift) - ${Z} * sqrt(1 / (observed + 0.5) + 1 / reference) DESC, tag, key, number
    LIMIT ${limit} BY audience, lift > 0, has(${of("Array(UInt32)", ({ definingTags }) => definingTags)}, tag)`;
}
