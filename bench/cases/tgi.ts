import { ok } from "node:assert";
import normalQuantile from "@stdlib/stats-base-dists-normal-quantile";
import { Z } from "../../server/reports/interval";
import type { TgiReport, TgiRow } from "../../server/shared/reports";
import type { Dialect } from "../baselines";
import { CHOICE_TAGS, type Choice, DENSE_TAGS, isMultiple } from "../data-set";
import { equals, race, rounds, type Setting, type Timings, timed } from "../measure";
import { type Condition, RuleDealer } from "../rules";

// A few more than Corral lists, so that rounding at the cut cannot fail the comparison.
const RANKED_EACH_WAY = 55;
const RANKED_OF_EVERY_TAG = 5;

/** Rows of the tag's position, the value, its members in the audience, and all its users. */
function selectCounts(dialect: Dialect, tags: readonly Choice[], audience: Condition): string {
  const [expand, countIf] =
    dialect === "DuckDB" ? ["unnest", "count_if"] : ["arrayJoin", "countIf"];
  // The rule is tested once per user, whatever the number of tags.
  const source = `(SELECT ${tags.join(", ")}, ${audience.where(dialect)} AS member FROM users)`;
  if (dialect === "ClickHouse") return countInOneScan(tags, source);
  const selects = tags.map(
    (tag) => `
      SELECT ${CHOICE_TAGS.indexOf(tag)} AS tag, value, ${countIf}(member) AS members, count(*) AS total
      FROM (SELECT ${isMultiple(tag) ? `${expand}(${tag})` : tag} AS value, member FROM marked) GROUP BY value`,
  );
  return `WITH marked AS MATERIALIZED ${source} ${selects.join(" UNION ALL ")}`;
}

function countInOneScan(tags: readonly Choice[], source: string): string {
  const cells = tags.map((tag) => {
    const offset = `toUInt32(${CHOICE_TAGS.indexOf(tag) * 2 ** 24})`;
    return isMultiple(tag)
      ? `arrayMap(value -> ${offset} + value, ${tag})`
      : `[${offset} + ${tag}]`;
  });
  return `SELECT intDiv(cell, ${2 ** 24}) AS tag, cell % ${2 ** 24} AS value, countIf(member) AS members, count() AS total
    FROM ${source} ARRAY JOIN arrayConcat(${cells.join(", ")}) AS cell GROUP BY cell`;
}

/**
 * The values that pass the test, whose cautious end is furthest from the baseline, as Corral picks them.
 * DuckDB has no error function, so the statistic of Corral's `weakest` finding stands in for the
 * false-discovery step. That spares the baselines some work.
 */
function selectRanked(
  counts: string,
  size: number,
  users: number,
  tags: readonly number[],
  weakest: { defining: number; other: number },
): string {
  const least = Math.max(1, Math.min(10, Math.floor(size / 20)));
  const [n, all, z] = [size, users, Z].map((number) => number.toExponential());
  const term = (expected: string, by: string): string =>
    `(${expected} + ${by}) * ln(1 + ${by} / (${expected}))`;
  const wilson = (count: string, of: unknown, sign: string): string =>
    `(${count} + ${z} * ${z} / 2 ${sign} ${z} * sqrt(${count} * (1 - ${count} / ${of}) + ${z} * ${z} / 4)) / (${of} + ${z} * ${z})`;
  const either = (over: string, under: string): string =>
    `CASE WHEN excess > 0 THEN ${over} ELSE ${under} END`;
  const tested = `
    SELECT *, excess - sign(excess) / 2 AS gap FROM (
      SELECT *, members / ${n} AS own, total / ${all} AS pooled, members - total * ${n} / ${all} AS excess FROM (${counts})
      WHERE members >= ${least} OR total * ${n} / ${all} >= ${least}
    ) WHERE abs(excess) > 0.5`;
  const passed = `
    SELECT *, greatest(own, pooled) AS larger, least(own, pooled) AS smaller,
      ${either(wilson("members", n, "-"), wilson("total", all, "-"))} AS low,
      ${either(wilson("total", all, "+"), wilson("members", n, "+"))} AS high,
      sqrt(members * (1 - own) / (total * (1 - pooled))) AS rho
    FROM (${tested})
    WHERE 2 * (${term(`${n} * pooled`, "gap")} + ${term(`${n} * (1 - pooled)`, "-gap")}
      + ${term(`(${all} - ${n}) * pooled`, "-gap")} + ${term(`(${all} - ${n}) * (1 - pooled)`, "gap")})
      >= CASE WHEN tag IN (${tags.join(", ")}) THEN ${weakest.defining} ELSE ${weakest.other} END`;
  const order = "ORDER BY cautious DESC, tag, CAST(value AS VARCHAR)";
  return `
    SELECT tag, value, members, total FROM (
      SELECT *, row_number() OVER (PARTITION BY excess > 0, tag IN (${tags.join(", ")}) ${order}) AS place,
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

/** A little under the G statistic that gives the largest `p` among the rows. */
function weakestOf(rows: readonly TgiRow[]): number {
  const p = Math.max(1e-300, ...rows.map((row) => row.p ?? 0));
  return 0.999 * normalQuantile(p / 2, 0, 1) ** 2;
}

function asLines(rows: readonly TgiRow[]): string[] {
  return rows.map(({ tag, value, count, baselineCount }) =>
    [CHOICE_TAGS.indexOf(tag as Choice), value, count, baselineCount].join(),
  );
}

async function report(
  { corral }: Setting,
  timings: Timings,
  audience: Condition,
  tags?: readonly Choice[],
): Promise<TgiReport> {
  const audiences = [await corral.saveAudience(audience.node)];
  await corral.emptyCache();
  return timed(timings.corral, () => corral.api.post("/tgi", { audiences, tags }));
}

export function tgiDense(setting: Setting): Promise<Timings> {
  const dealer = new RuleDealer("tgi-dense");
  return rounds(5, async (timings) => {
    const audience = dealer.typical();
    const expected = asLines((await report(setting, timings, audience, DENSE_TAGS)).rows).sort();
    await race(
      setting,
      timings,
      (dialect) => selectCounts(dialect, DENSE_TAGS, audience),
      (rows) => equals(expected)(rows.map((row) => row.join()).sort()),
    );
  });
}

function rankEverything(setting: Setting, count: number, deal: () => Condition): Promise<Timings> {
  return rounds(count, async (timings) => {
    const audience = deal();
    const { rows, audiences } = await report(setting, timings, audience);
    // Corral also ranks ranges of the number and the date, which the baselines are spared.
    const lines = asLines(rows.filter(({ range }) => range === undefined));
    const defining = CHOICE_TAGS.flatMap((tag, index) =>
      audience.where("ClickHouse").includes(tag) ? index : [],
    );
    await race(
      setting,
      timings,
      (dialect) =>
        selectRanked(
          selectCounts(dialect, CHOICE_TAGS, audience),
          audiences[0]?.count ?? 0,
          setting.users,
          defining,
          {
            defining: weakestOf(rows.filter((row) => row.defining)),
            other: weakestOf(rows.filter((row) => !row.defining)),
          },
        ),
      (ranked) => {
        const found = new Set(ranked.map((row) => row.join()));
        ok(lines.length > 0, "Corral ranked no value");
        equals([])(lines.filter((line) => !found.has(line)));
      },
    );
  });
}

export function tgiAll(setting: Setting): Promise<Timings> {
  const dealer = new RuleDealer("tgi-all");
  return rankEverything(setting, 3, () => dealer.typical());
}

export function fullProfile(setting: Setting): Promise<Timings> {
  const dealer = new RuleDealer("profile");
  return rankEverything(setting, 3, () => dealer.complex());
}
