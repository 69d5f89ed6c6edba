import { ok } from "node:assert";
import normalQuantile from "@stdlib/stats-base-dists-normal-quantile";
import { Z } from "../../server/insight/tgi/interval";
import type { TgiReport, TgiRow } from "../../server/shared/reports";
import { DIALECTS, type Dialect } from "../baselines";
import { CHOICE_TAGS, type Choice, DENSE_TAGS, isMultiple } from "../data-set";
import { equals, race, rounds, type Setting, type Timings, timed } from "../measure";
import { type Condition, RuleDealer } from "../rules";

// A few more than Corral lists, so that rounding at the cut cannot fail the comparison.
const RANKED_EACH_WAY = 55;
const RANKED_OF_EVERY_TAG = 5;
// Fewer than Corral lists, since its ranges of the number and the date take places too.
const SURELY_LISTED = 30;
/** Past this, a value is a finding among any number of others. */
const SURE_STATISTIC = 60;

/** Rows of the tag's position, the value, and its `members` among the users who meet `condition`. */
function selectMembers(dialect: Dialect, tags: readonly Choice[], condition: string): string {
  // The rule is tested once per user, whatever the number of tags.
  const source = `(SELECT ${tags.join(", ")} FROM users WHERE ${condition})`;
  if (dialect === "ClickHouse") return countInOneScan(tags, source);
  const selects = tags.map(
    (tag) => `
      SELECT ${CHOICE_TAGS.indexOf(tag)} AS tag, value, count(*) AS members
      FROM (SELECT ${isMultiple(tag) ? `unnest(${tag})` : tag} AS value FROM chosen) GROUP BY value`,
  );
  return `WITH chosen AS MATERIALIZED ${source} ${selects.join(" UNION ALL ")}`;
}

function countInOneScan(tags: readonly Choice[], source: string): string {
  const cells = tags.map((tag) => {
    const offset = `toUInt32(${CHOICE_TAGS.indexOf(tag) * 2 ** 24})`;
    return isMultiple(tag)
      ? `arrayMap(value -> ${offset} + value, ${tag})`
      : `[${offset} + ${tag}]`;
  });
  return `SELECT toUInt8(intDiv(cell, ${2 ** 24})) AS tag, toUInt32(cell % ${2 ** 24}) AS value, count() AS members
    FROM ${source} ARRAY JOIN arrayConcat(${cells.join(", ")}) AS cell GROUP BY cell`;
}

/** Corral stores each value's total as it loads, so the baselines are given the same, off the clock. */
async function storeTotals({ baselines }: Setting): Promise<void> {
  for (const dialect of DIALECTS) {
    const engine = dialect === "ClickHouse" ? "ENGINE = Memory" : "";
    await baselines.numbers(
      dialect,
      `CREATE OR REPLACE TABLE totals ${engine} AS SELECT tag, value, members AS total
      FROM (${selectMembers(dialect, CHOICE_TAGS, "true")}) ORDER BY tag, value`,
    );
  }
}

/** Rows of the tag's position, the value, its members in the audience, and all its users, if those are at least `least`. */
function selectCounts(
  dialect: Dialect,
  tags: readonly Choice[],
  audience: Condition,
  least = 1,
): string {
  const positions = tags.map((tag) => CHOICE_TAGS.indexOf(tag));
  return `SELECT tag, value, coalesce(members, 0) AS members, total
    FROM (SELECT * FROM totals WHERE tag IN (${positions.join(", ")}) AND total >= ${least}) AS totals
    LEFT JOIN (${selectMembers(dialect, tags, audience.where(dialect))}) AS counted USING (tag, value)`;
}

function minimumCount(size: number): number {
  return Math.max(1, Math.min(10, Math.floor(size / 20)));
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
  const least = minimumCount(size);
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
    SELECT place, tag, value, members, total FROM (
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
  const p = Math.max(0, ...rows.map((row) => row.p ?? 0));
  return Math.min(SURE_STATISTIC, 0.999 * normalQuantile(p / 2, 0, 1) ** 2);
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
  const id = await corral.saveAudience(audience.node);
  await corral.emptyCache();
  // The baselines take shares of all members. Corral counts each tag's holders on either base.
  const report = await timed(timings.corral, () =>
    corral.api.post<TgiReport>("/tgi", { audiences: [id], tags, base: "members" }),
  );
  await corral.delete(`/audiences/${id}`);
  return report;
}

export async function tgiDense(setting: Setting): Promise<Timings> {
  await storeTotals(setting);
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

async function rankEverything(
  setting: Setting,
  count: number,
  deal: () => Condition,
): Promise<Timings> {
  await storeTotals(setting);
  return rounds(count, async (timings) => {
    const audience = deal();
    const { rows, audiences } = await report(setting, timings, audience);
    const size = audiences[0]?.count ?? 0;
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
          selectCounts(dialect, CHOICE_TAGS, audience, minimumCount(size)),
          size,
          setting.users,
          defining,
          {
            defining: weakestOf(rows.filter((row) => row.defining)),
            other: weakestOf(rows.filter((row) => !row.defining)),
          },
        ),
      (ranked) => {
        const found = new Set(ranked.map((row) => row.slice(1).join()));
        const leading = ranked.flatMap(([place = 0, ...row]) =>
          place <= SURELY_LISTED ? row.join() : [],
        );
        ok(lines.length > 0, "Corral ranked no value");
        equals([])(lines.filter((line) => !found.has(line)));
        equals([])(leading.filter((line) => !lines.includes(line)));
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
