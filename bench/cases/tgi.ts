import { ok } from "node:assert";
import type { TgiReport, TgiRow } from "../../server/shared/reports";
import { CONTENDERS, dialectOf } from "../baselines";
import { CHOICE_TAGS, isMultiple } from "../data-set";
import { equals, race, rounds, type Setting, type Timings, timed } from "../measure";
import { type Condition, RuleDealer } from "../rules";
import {
  type Ranked,
  type Reported,
  selectCounts,
  selectMembers,
  selectRanked,
} from "../tgi-statements";
import { USERS } from "../wide-tables";

const ROUNDS = 9;
const SMALLEST_AUDIENCE = 200;
// Fewer than Corral lists, since its ranges of the number and the date take places too.
const SURELY_LISTED = 30;

const OF_USERS: Reported = {
  table: USERS.name,
  tags: CHOICE_TAGS.map((key) => ({ key, multiple: isMultiple(key) })),
  ranges: 16,
};

/** Corral stores each value's total as it loads, so the baselines are given the same, off the clock. */
async function storeTotals({ baselines }: Setting, reported: Reported): Promise<void> {
  for (const contender of CONTENDERS) {
    const dialect = dialectOf(contender);
    await baselines.numbers(
      contender,
      `CREATE OR REPLACE TABLE totals ${dialect === "ClickHouse" ? "ENGINE = Memory" : ""} AS
      SELECT tag, value, members AS total FROM (${selectMembers(dialect, reported, reported.tags, "true")})
      WHERE value > 0 ORDER BY tag, value`,
    );
  }
}

function asLines({ tags }: Reported, rows: readonly TgiRow[]): string[] {
  return rows.map(({ tag, value, count, baselineCount }) =>
    [tags.findIndex(({ key }) => key === tag), value, count, baselineCount].join(),
  );
}

async function report(
  { corral }: Setting,
  timings: Timings,
  audience: Condition,
  tags?: readonly string[],
): Promise<TgiReport> {
  const id = await corral.saveAudience(audience.node);
  await corral.forgetResults();
  // The baselines take shares of all members. Corral counts each tag's holders on either base.
  const report = await timed(timings.corral, () =>
    corral.api.post<TgiReport>("/tgi", { audiences: [id], tags, base: "members" }),
  );
  await corral.delete(`/audiences/${id}`);
  return report;
}

export async function tgiDense(setting: Setting): Promise<Timings> {
  await storeTotals(setting, OF_USERS);
  const dealer = new RuleDealer("tgi-dense");
  const tags = OF_USERS.tags.filter(({ key }) => key !== "topics");
  const keys = tags.map(({ key }) => key);
  return rounds(2 * ROUNDS, async (timings) => {
    const audience = dealer.typical();
    const expected = asLines(
      OF_USERS,
      (await report(setting, timings, audience, keys)).rows,
    ).sort();
    await race(
      setting,
      timings,
      (dialect) => selectCounts(dialect, OF_USERS, tags, audience.where(dialect)),
      (rows) => equals(expected)(rows.map((row) => row.join()).sort()),
    );
  });
}

/** The baselines' own figures for the audience, which they are given off the clock. */
async function prepareRanking(
  { baselines, users }: Setting,
  { table, tags, ranges }: Reported,
  audience: Condition,
): Promise<Ranked> {
  const condition = audience.where("ClickHouse");
  const figures = async (statement: string): Promise<number[]> =>
    (await baselines.numbers("ClickHouse sorted", statement)).flat();
  const [size = 0] = await figures(`SELECT count() FROM ${table} WHERE ${condition}`);
  const least = Math.max(1, Math.min(10, Math.floor(size / 20)));
  const named = new Set(condition.match(/\w+/g));
  const defining = tags.flatMap(({ key }, index) => (named.has(key) ? index : []));
  const [inDefining = 0, all = 0] = await figures(
    `SELECT countIf(tag IN (${defining.join(", ")})), count() FROM totals WHERE total >= ${least}`,
  );
  const tests = { defining: inDefining, other: all - inDefining };
  return { size, users, least, defining, tests, ranges };
}

export async function rankEverything(
  setting: Setting,
  reported: Reported,
  deal: () => Condition,
  count = ROUNDS,
): Promise<Timings> {
  await storeTotals(setting, reported);
  return rounds(count, async (timings) => {
    let audience: Condition;
    let ranked: Ranked;
    // A handful of users have no findings to compare.
    do {
      audience = deal();
      ranked = await prepareRanking(setting, reported, audience);
    } while (ranked.size < Math.min(SMALLEST_AUDIENCE, setting.users / 100));
    const { rows, audiences } = await report(setting, timings, audience);
    equals(ranked.size)(audiences[0]?.count);
    const lines = asLines(
      reported,
      rows.filter(({ range }) => range === undefined),
    );
    await race(
      setting,
      timings,
      (dialect) => {
        const condition = audience.where(dialect);
        const counts = selectCounts(dialect, reported, reported.tags, condition, ranked.least);
        return selectRanked(dialect, counts, ranked);
      },
      (found) => {
        const possible = new Set(found.map((row) => row.slice(2).join()));
        const certain = found.flatMap(([place = 0, isSure, ...row]) =>
          isSure && place <= SURELY_LISTED ? row.join() : [],
        );
        ok(certain.length > 0, "The baseline ranked no value");
        equals([])(lines.filter((line) => !possible.has(line)));
        equals([])(certain.filter((line) => !lines.includes(line)));
      },
    );
  });
}

export function tgiAll(setting: Setting): Promise<Timings> {
  const dealer = new RuleDealer("tgi-all");
  return rankEverything(setting, OF_USERS, () => dealer.typical());
}

export function fullProfile(setting: Setting): Promise<Timings> {
  const dealer = new RuleDealer("profile");
  return rankEverything(setting, OF_USERS, () => dealer.complex(), 3);
}
