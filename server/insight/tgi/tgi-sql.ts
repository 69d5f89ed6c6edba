import { NUMBER_TYPE } from "#platform/warehouse/schema";
import { among, array, join, raw, type Sql, sql, tuple } from "#platform/warehouse/sql";
import type { Counts } from "./measurement";
import type { Edges } from "./ranges";

/** One value, or one range of values. */
export interface CountedValue {
  readonly tag: number;
  readonly label: string;
  /** The range's position, or -1 for a single value. */
  readonly range: number;
  readonly counts: Counts;
}

/**
 * Sums the values of the tags that have `edges` into ranges. The other tags' values stay as they are,
 * without those that fewer than `least` users have.
 */
export function selectCountedValues(
  valueCounts: Sql,
  edges: Edges,
  groups: number,
  least: number,
): Sql {
  const names = ["total", ...Array.from({ length: groups }, (_, index) => `count${index}`)];
  const counts = (of: (name: string) => string): Sql =>
    raw(`[${names.map((name) => `toUInt32(${of(name)})`).join(", ")}]`);
  const kept = sql`(${valueCounts}) WHERE total >= ${least} OR has(${array("UInt32", [...edges.keys()])}, tag)`;
  if (edges.size === 0) {
    return sql`SELECT tag, number, key, label, -1 AS range, ${counts(String)} AS counts FROM ${kept}`;
  }
  // Comparisons of whole columns are far quicker than a search of the edges in every row.
  const cases = [...edges].map(([tag, own]) => {
    const passed = own.map(
      (edge) => sql`(number >= CAST(${edge.toFixed()}, '${raw(NUMBER_TYPE)}'))`,
    );
    return sql`tag = ${tag}, toInt32(${join(passed, " + ")})`;
  });
  return sql`
    SELECT tag, start AS number, key, name AS label, range, counts FROM (
      SELECT tag, key, multiIf(${join(cases)}, -1) AS range, min(number) AS start, if(range < 0, label, '') AS name,
        ${counts((name) => `sum(${name})`)} AS counts
      FROM ${kept} GROUP BY tag, key, name, range
    )`;
}

export interface Selection {
  /** Only this many of each tag's commonest values. Ranges are never cut. */
  readonly top?: number | undefined;
  /** Tag IDs and keys of the values to keep besides. */
  readonly besides?: readonly (readonly [number, string])[];
}

/** Tag by tag: choices from the baseline's commonest down, numbers and dates in order. */
export function selectAll(
  values: Sql,
  baselinePosition: number,
  { top, besides = [] }: Selection,
  limit: number,
): Sql {
  const baselineCount = sql`counts[${baselinePosition + 1}]`;
  const order = sql`ORDER BY ${baselineCount} DESC, key, number`;
  const wanted = among(
    "Tuple(UInt32, String)",
    besides.map((pair) => tuple(...pair)),
  );
  const kept = besides.length === 0 ? sql`` : sql`, if((toUInt32(tag), key) IN ${wanted}, key, '')`;
  const commonest = top === undefined ? sql`` : sql`${order} LIMIT ${top} BY tag, range${kept}`;
  return sql`
    SELECT tag, label, range, counts FROM (SELECT * FROM (${values}) ${commonest})
    ORDER BY tag, if(key = '', 0, ${baselineCount}) DESC, number, key LIMIT ${limit}`;
}
