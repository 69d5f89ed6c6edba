// What the baselines run for a TGI report.
import { Z } from "../server/insight/tgi/interval";
import type { Dialect } from "./baselines";

export interface ReportedTag {
  readonly key: string;
  readonly multiple: boolean;
}

/** A table and its choice tags. A statement's rows name a tag by its position here. */
export interface Reported {
  readonly table: string;
  readonly tags: readonly ReportedTag[];
  /** At most this many ranges of numbers and dates are tested by Corral too. The baselines are spared them. */
  readonly ranges: number;
}

// A few more than Corral lists, so that rounding at the cut cannot fail the comparison.
const RANKED_EACH_WAY = 55;
const RANKED_OF_EVERY_TAG = 5;
const FALSE_DISCOVERY_RATE = 0.05;

/** Rows of the `tag`, the `value`, and its `members` among the users who meet `condition`. */
export function selectMembers(
  dialect: Dialect,
  reported: Reported,
  tags: readonly ReportedTag[],
  condition: string,
): string {
  // The rule is tested once per user, whatever the number of tags.
  const source = `(SELECT ${tags.map(({ key }) => key).join(", ")} FROM ${reported.table} WHERE ${condition})`;
  if (dialect === "DuckDB") {
    const selects = tags.map(
      (tag) => `
        SELECT ${reported.tags.indexOf(tag)} AS tag, value, count(*) AS members
        FROM (SELECT ${tag.multiple ? `unnest(${tag.key})` : tag.key} AS value FROM chosen) GROUP BY value`,
    );
    return `WITH chosen AS MATERIALIZED ${source} ${selects.join(" UNION ALL ")}`;
  }
  const offsetOf = (tag: ReportedTag): string =>
    `toUInt32(${reported.tags.indexOf(tag) * 2 ** 24})`;
  const single = tags
    .filter(({ multiple }) => !multiple)
    .map((tag) => `${offsetOf(tag)} + ${tag.key}`);
  const lists = tags
    .filter(({ multiple }) => multiple)
    .map((tag) => `arrayMap(value -> ${offsetOf(tag)} + value, ${tag.key})`);
  return `SELECT toUInt8(intDiv(cell, ${2 ** 24})) AS tag, toUInt32(cell % ${2 ** 24}) AS value, count() AS members
    FROM ${source} ARRAY JOIN arrayConcat(${[`[${single.join(", ")}]`, ...lists].join(", ")}) AS cell GROUP BY cell`;
}

/** Rows of the tag, the value, its members in the audience, and all its users, if those are at least `least`. */
export function selectCounts(
  dialect: Dialect,
  reported: Reported,
  tags: readonly ReportedTag[],
  condition: string,
  least = 1,
): string {
  const positions = tags.map((tag) => reported.tags.indexOf(tag));
  return `SELECT tag, value, coalesce(members, 0) AS members, total
    FROM (SELECT * FROM totals WHERE tag IN (${positions.join(", ")}) AND total >= ${least}) AS totals
    LEFT JOIN (${selectMembers(dialect, reported, tags, condition)}) AS counted USING (tag, value)`;
}

/** DuckDB has no error function. This is formula 7.1.26 of Abramowitz and Stegun, which is within 0.5% down to 1e-8. */
function erfc(dialect: Dialect, x: string): string {
  if (dialect === "ClickHouse") return `erfc(${x})`;
  const coefficients = [0.254829592, -0.284496736, 1.421413741, -1.453152027, 1.061405429];
  const series = coefficients.map(
    (each, power) => `${each} / pow(1 + 0.3275911 * ${x}, ${power + 1})`,
  );
  return `(${series.join(" + ")}) * exp(-${x} * ${x})`;
}

/** What a ranking is of. `tests` is how many values are tested among the `defining` tags, and among the others. */
export interface Ranked {
  readonly size: number;
  readonly users: number;
  readonly least: number;
  readonly defining: readonly number[];
  readonly tests: { readonly defining: number; readonly other: number };
  readonly ranges: number;
}

/**
 * The values that pass the G-test after the Benjamini–Hochberg correction, whose cautious end is furthest from the
 * baseline. Corral's ranges move the cut a little, so a row is kept if it might pass, and says if it surely does.
 */
export function selectRanked(dialect: Dialect, counts: string, ranked: Ranked): string {
  const { least, tests, ranges } = ranked;
  const [n, all, z] = [ranked.size, ranked.users, Z].map((number) => number.toExponential());
  const term = (expected: string, by: string): string =>
    `(${expected} + ${by}) * ln(1 + ${by} / (${expected}))`;
  const wilson = (count: string, of: unknown, sign: string): string =>
    `(${count} + ${z} * ${z} / 2 ${sign} ${z} * sqrt(${count} * (1 - ${count} / ${of}) + ${z} * ${z} / 4)) / (${of} + ${z} * ${z})`;
  const either = (over: string, under: string): string =>
    `CASE WHEN excess > 0 THEN ${over} ELSE ${under} END`;
  const tested = `
    SELECT *, excess - sign(excess) / 2 AS gap, tag IN (${ranked.defining.join(", ")}) AS is_defining FROM (
      SELECT *, members / ${n} AS own, total / ${all} AS pooled, members - total * ${n} / ${all} AS excess FROM (${counts})
      WHERE members >= ${least} OR total * ${n} / ${all} >= ${least}
    ) WHERE abs(excess) > 0.5`;
  // Below a root of 1.38, p is above the rate.
  const placed = `
    SELECT *, ${erfc(dialect, "root")} AS p, count(*) OVER (PARTITION BY is_defining ORDER BY root DESC) AS step,
      CASE WHEN is_defining THEN ${tests.defining} ELSE ${tests.other} END AS tests
    FROM (
      SELECT *, sqrt(greatest(0, ${term(`${n} * pooled`, "gap")} + ${term(`${n} * (1 - pooled)`, "-gap")}
        + ${term(`(${all} - ${n}) * pooled`, "-gap")} + ${term(`(${all} - ${n}) * (1 - pooled)`, "gap")})) AS root
      FROM (${tested})
    ) WHERE root > 1.38`;
  const fromWeakest = "OVER (PARTITION BY is_defining ORDER BY root)";
  const passed = `
    SELECT *, greatest(own, pooled) AS larger, least(own, pooled) AS smaller,
      ${either(wilson("members", n, "-"), wilson("total", all, "-"))} AS low,
      ${either(wilson("total", all, "+"), wilson("members", n, "+"))} AS high,
      sqrt(members * (1 - own) / (total * (1 - pooled))) AS rho
    FROM (
      SELECT *, min(p * tests / (step + ${ranges})) ${fromWeakest} AS lowest_q,
        min(p * (tests + ${ranges}) / step) ${fromWeakest} AS highest_q
      FROM (${placed})
    ) WHERE lowest_q <= ${FALSE_DISCOVERY_RATE * 1.01}`;
  const order = "ORDER BY cautious DESC, tag, CAST(value AS VARCHAR)";
  return `
    SELECT place, highest_q <= ${FALSE_DISCOVERY_RATE * 0.99} AS is_sure, tag, value, members, total FROM (
      SELECT *, row_number() OVER (PARTITION BY excess > 0, is_defining ${order}) AS place,
        row_number() OVER (PARTITION BY excess > 0, tag ${order}) AS place_in_tag
      FROM (
        SELECT *, above / (product + sqrt(greatest(0, product * product - above * below))) AS cautious FROM (
          SELECT *, larger * smaller - least(1, rho) * (larger - low) * (high - smaller) AS product,
            low * (2 * larger - low) AS above, high * (2 * smaller - high) AS below
          FROM (${passed})
        )
      )
    ) WHERE place <= ${RANKED_EACH_WAY} OR place_in_tag <= ${RANKED_OF_EVERY_TAG}`;
}
