// Users who enter a delivery early and late differ. If its shares changed in between, an arm has more
// of one kind, so the arms are compared within each wave of entrants who were split alike.
import chiSquareCdf from "@stdlib/stats-base-dists-chisquare-cdf";
import { sum, sumBy } from "es-toolkit";
import { inCodes } from "#engine/rules/conditions/event-sql";
import type { SetNode } from "#engine/rules/sets";
import { join, sql } from "#platform/warehouse/sql";
import { readEntries } from "./entries";
import { type Group, wasReweighted } from "./groups";
import type { Counting } from "./outcomes";

const MOST_WAVES = 8;
/** A needless cut costs only a little precision, so weak evidence of a change is enough. */
const CHANGED_SPLIT_P = 0.05;

/** Those whom one run assigned, by arm. */
interface Intake {
  readonly entered: number;
  readonly sizes: readonly number[];
}

/** Where the split changes among the intakes from `from` until `to`, by Pearson's chi-squared. */
function findCuts(
  intakes: readonly Intake[],
  from: number,
  to: number,
): { at: number; strength: number }[] {
  const own = intakes.slice(from, to);
  const totals = (own[0]?.sizes ?? []).map((_, arm) => sumBy(own, ({ sizes }) => sizes[arm] ?? 0));
  const all = sum(totals);
  let before = totals.map(() => 0);
  const cuts = own.slice(0, -1).map(({ sizes }, index) => {
    before = before.map((size, arm) => size + (sizes[arm] ?? 0));
    const part = sum(before) / all;
    const terms = totals.map((total, arm) =>
      total === 0 ? 0 : ((before[arm] ?? 0) - part * total) ** 2 / (total * part * (1 - part)),
    );
    return { at: from + index + 1, strength: sum(terms) };
  });
  const freedom = Math.max(1, totals.length - 1);
  return cuts.filter(({ strength }) => 1 - chiSquareCdf(strength, freedom) < CHANGED_SPLIT_P);
}

/** The position at which each wave begins, and then the end. The shares of past runs are not kept, so the sizes tell. */
function cutIntoWaves(intakes: readonly Intake[]): number[] {
  const edges = [0, intakes.length];
  while (edges.length <= MOST_WAVES) {
    const [clearest] = edges
      .slice(1)
      .flatMap((to, index) => findCuts(intakes, edges[index] ?? 0, to))
      .sort((left, right) => right.strength - left.strength);
    if (!clearest) break;
    edges.push(clearest.at);
    edges.sort((left, right) => left - right);
  }
  return edges;
}

/** Everyone is one wave, unless the groups are arms whose shares have changed. */
export async function planWaves(counting: Counting, groups: readonly Group[]): Promise<SetNode[]> {
  const { stores, sets, signal } = counting;
  const { warehouse } = stores;
  const arms = groups.flatMap(({ arm }) => arm ?? []);
  const id = arms[0]?.deliveryId;
  if (id === undefined || !wasReweighted(arms)) return [sets.everyone];
  const entries = await readEntries(counting, id);
  if (!entries) return [sets.everyone];

  const assignments = entries.rows;
  const counts = arms.map(({ position }) => sql`countIf(arm = ${position})`);
  const intakes = await warehouse.home.rows<Intake>(
    sql`SELECT moment AS entered, sumForEach(own) AS sizes FROM ${warehouse.gathered(
      sql`SELECT toUInt32(entered) AS moment, [${join(counts)}] AS own FROM ${assignments} GROUP BY moment`,
    )} GROUP BY moment HAVING arraySum(sizes) > 0 ORDER BY moment`,
    { signal },
  );
  const edges = cutIntoWaves(intakes);
  return edges.slice(1).map((end, index) => {
    const [first = 0, last = 0] = [edges[index] ?? 0, end - 1].map((at) => intakes[at]?.entered);
    return sets.fromEvents({
      key: JSON.stringify(["entered", entries.key, first, last]),
      select: (codes) =>
        sql`SELECT code FROM ${assignments} WHERE ${inCodes(codes)} AND toUInt32(entered) BETWEEN ${first} AND ${last}`,
    });
  });
}
