// Tests and ranks every value inside the engine, so that only the head of the ranking reaches the app.
// The formulas are those of significance.ts and interval.ts.
import { array, join, raw, type Sql, sql, tuple } from "#platform/warehouse/sql";
import { Z } from "./interval";
import { FALSE_DISCOVERY_RATE, type Side } from "./significance";
import type { CountedValue } from "./tgi-sql";

export const LISTED_EACH_WAY = 50;
/** So that one tag with a long tail cannot crowd out the others. */
export const LISTED_OF_EVERY_TAG = 2;

/** The search of one tag's values, for one audience on one base. */
export interface Search {
  readonly tag: number;
  /** Searches that share this are corrected and ranked together. */
  readonly family: number;
  readonly minimumCount: number;
  /** Of the audience, the baseline and their overlap. */
  readonly positions: readonly number[];
  readonly sizes: readonly number[];
  readonly sides: readonly [Side, Side];
}

/** A listed finding, or else a row that only carries its search's tally. */
export interface RankedValue extends CountedValue {
  readonly search: number;
  readonly isListed: number;
  readonly q: number;
  readonly tested: number;
  readonly findings: number;
}

const WHOLE_FIELDS = ["tag", "search", "family", "minimum", "ownAt", "baselineAt", "bothAt"];
const REAL_FIELDS = [
  "size",
  "baselineSize",
  "bothSize",
  "firstSize",
  "firstOwn",
  "firstShared",
  "secondSize",
  "secondOwn",
  "secondShared",
];

function selectSearches(searches: readonly Search[]): Sql {
  const types = [...WHOLE_FIELDS.map(() => "UInt32"), ...REAL_FIELDS.map(() => "Float64")];
  const entries = searches.map(({ tag, family, minimumCount, positions, sizes, sides }, index) =>
    tuple(
      tag,
      index,
      family,
      minimumCount,
      ...positions.map((position) => position + 1),
      ...sizes,
      ...sides.flatMap(({ size, own, shared }) => [size, own, shared]),
    ),
  );
  const fields = [...WHOLE_FIELDS, ...REAL_FIELDS].map((name, index) =>
    raw(`entry.${index + 1} AS ${name}`),
  );
  return sql`SELECT ${join(fields)} FROM (SELECT arrayJoin(${array(`Tuple(${types.join(", ")})`, entries)}) AS entry)`;
}

const COUNTS = raw(`toFloat64(counts[ownAt]) AS own, toFloat64(counts[baselineAt]) AS reference,
  toFloat64(counts[bothAt]) AS both`);

/**
 * A row per value that is tested: one that enough users of the two groups together have. That does not
 * depend on how they divide, which the correction requires. One short of the minimum count gets p = 1.
 */
function selectTested(values: Sql, searches: readonly Search[]): Sql {
  const term = (expected: string, by: string): Sql =>
    raw(`(${expected} + ${by}) * log1p(${by} / (${expected}))`);
  return sql`
    SELECT search, number, key, label, range, counts,
      if(abs(excess) <= 0.5 OR greatest(own, reference * size / baselineSize) < minimum, 1, erfc(sqrt(greatest(0,
        ${term("firstSize * pooled", "gap")} + ${term("firstSize * (1 - pooled)", "-gap")}
        + ${term("secondSize * pooled", "-gap")} + ${term("secondSize * (1 - pooled)", "gap")})))) AS chance
    FROM (
      SELECT *, ${COUNTS}, firstOwn * (own - both) + firstShared * both AS observed,
        (observed + secondOwn * (reference - both) + secondShared * both) / (firstSize + secondSize) AS pooled,
        observed - firstSize * pooled AS excess, excess - sign(excess) / 2 AS gap
      FROM (SELECT toUInt32(tag) AS tag, number, key, label, range, counts FROM (${values})) AS counted
      INNER JOIN (${selectSearches(searches)}) AS searches USING tag
      WHERE own + reference - both >= minimum
    )`;
}

/** The lower limit of the larger share over the smaller: the interval's cautious end, either way up. */
function selectCautiousEnds(rows: Sql): Sql {
  const wilson = (count: string, size: string, sign: string): Sql =>
    sql`(${raw(count)} + ${Z ** 2 / 2} ${raw(sign)} ${Z} * sqrt(${raw(`${count} * (1 - ${count} / ${size})`)} + ${Z ** 2 / 4})) / (${raw(size)} + ${Z ** 2})`;
  return sql`
    SELECT *, larger * smaller - rho * (larger - largerLow) * (smallerHigh - smaller) AS product,
      largerLow * (2 * larger - largerLow) AS above, smallerHigh * (2 * smaller - smallerHigh) AS below,
      above / (product + sqrt(greatest(0, product * product - above * below))) AS cautious
    FROM (
      SELECT *, ${COUNTS}, own / size AS share, reference / baselineSize AS baselineShare,
        share > baselineShare AS isOver,
        greatest(share, baselineShare) AS larger, least(share, baselineShare) AS smaller,
        if(isOver, ${wilson("own", "size", "-")}, ${wilson("reference", "baselineSize", "-")}) AS largerLow,
        if(isOver, ${wilson("reference", "baselineSize", "+")}, ${wilson("own", "size", "+")}) AS smallerHigh,
        sqrt(own * (1 - share) * reference * (1 - baselineShare)) AS scale,
        if(scale = 0, 0, least(1,
          (both * (1 - share) * (1 - baselineShare) + (bothSize - both) * share * baselineShare) / scale)) AS rho
      FROM (${rows})
    )`;
}

/** The findings after the Benjamini–Hochberg correction, most distinctive first. */
export function selectFindings(values: Sql, searches: readonly Search[]): Sql {
  // A value whose own p is above the rate cannot pass. Those fold into one row that only adds to
  // the number of tests, so the windows below sort thousands of rows and not millions.
  const folded = sql`
    SELECT search, count() AS weight, min(chance) AS p, any((number, key, label, range, counts)) AS value
    FROM (${selectTested(values, searches)})
    GROUP BY search, if(chance <= ${FALSE_DISCOVERY_RATE} AS mayPass, label, ''), if(mayPass, range, -2)`;
  const scaled = sql`
    SELECT *, value.1 AS number, value.2 AS key, value.3 AS label, value.4 AS range, value.5 AS counts,
      p * sum(weight) OVER (PARTITION BY family) / sum(weight) OVER (PARTITION BY family ORDER BY p) AS scaled
    FROM (${folded}) AS folded INNER JOIN (${selectSearches(searches)}) AS searches USING search`;
  const adjusted = sql`
    SELECT *, min(scaled) OVER (PARTITION BY family ORDER BY p DESC) AS q, q <= ${FALSE_DISCOVERY_RATE} AS isFinding
    FROM (${scaled})`;
  const order = raw("ORDER BY cautious DESC, tag, key, number");
  return sql`
    SELECT search, tag, label, range, counts, q, tested, findings, isListed FROM (
      SELECT *, sum(weight) OVER (PARTITION BY search) AS tested, sum(isFinding) OVER (PARTITION BY search) AS findings,
        row_number() OVER (PARTITION BY search) = 1 AS carriesTally,
        isFinding AND (row_number() OVER (PARTITION BY family, isFinding, isOver ${order}) <= ${LISTED_EACH_WAY}
          OR row_number() OVER (PARTITION BY search, isFinding, isOver ${order}) <= ${LISTED_OF_EVERY_TAG}) AS isListed
      FROM (${selectCautiousEnds(adjusted)})
    ) WHERE isListed OR carriesTally ${order}`;
}
