// Tests and ranks every value that memory counted. ranking-sql.ts does the same inside the engine.
import { groupBy, sumBy } from "es-toolkit";
import { type Turns, takeTurns } from "#platform/runtime/turns";
import { type Proportion, ratioInterval } from "./interval";
import { Leaders } from "./leaders";
import { LISTED_EACH_WAY, LISTED_OF_EVERY_TAG, type RankedValue, type Search } from "./ranking-sql";
import { FALSE_DISCOVERY_RATE, pValueOfSides } from "./significance";
import { compareValues, type ListedValue, toCountedValue, type ValueList } from "./value-lists";

const VALUES_PER_STEP = 2 ** 16;

/** The values of one list that may pass the correction, for one search. */
interface Tested {
  readonly search: Search;
  readonly list: ValueList;
  /** How many values were tested, with those that cannot pass. */
  count: number;
  readonly positions: number[];
  readonly chances: number[];
}

type Tally = Record<"search" | "tested" | "findings", number>;

interface Found extends ListedValue {
  readonly search: Search;
  readonly isOver: boolean;
  readonly cautious: number;
  readonly q: number;
}

function countsOf({ search, list }: Tested): [Uint32Array, Uint32Array, Uint32Array] {
  return search.positions.map((at) => list.counts[at]) as [Uint32Array, Uint32Array, Uint32Array];
}

/** A value is tested if enough users of the two groups together have it. One short of the minimum count has p = 1. */
function testValues(tested: Tested, fewestUsers: number, from: number, to: number): void {
  const { search, list } = tested;
  const { minimumCount, sizes, sides } = search;
  const [size = 0, baselineSize = 0] = sizes;
  const [own, baseline, both] = countsOf(tested);
  const totals = list.counts[0] as Uint32Array;
  const least = Math.max(list.areRanges ? 0 : fewestUsers, list.keepsEmpty ? 0 : 1);
  for (let position = from; position < to; position++) {
    if ((totals[position] as number) < least) continue;
    const count = own[position] as number;
    const reference = baseline[position] as number;
    const shared = both[position] as number;
    if (count + reference - shared < minimumCount) continue;
    tested.count++;
    if (Math.max(count, (reference * size) / baselineSize) < minimumCount) continue;
    const chance = pValueOfSides(sides, count, reference, shared);
    if (chance > FALSE_DISCOVERY_RATE) continue;
    tested.positions.push(position);
    tested.chances.push(chance);
  }
}

/** The Benjamini–Hochberg correction of one family: gives the q of each of its p values. */
function correction(family: readonly Tested[]): (p: number) => number {
  const tests = sumBy(family, ({ count }) => count);
  const chances = Float64Array.from(family.flatMap((each) => each.chances)).sort();
  const adjusted = new Float64Array(chances.length);
  for (let index = chances.length - 1, least = 1; index >= 0; index--) {
    least = Math.min(least, ((chances[index] as number) * tests) / (index + 1));
    adjusted[index] = least;
  }
  return (p) => {
    let low = 0;
    for (let high = chances.length - 1; low < high; ) {
      const middle = (low + high) >>> 1;
      if ((chances[middle] as number) < p) low = middle + 1;
      else high = middle;
    }
    return adjusted[low] as number;
  };
}

/** How many of the values are findings, and the most distinctive each way. */
async function findLeading(
  tested: Tested,
  qOf: (p: number) => number,
  turns: Turns,
): Promise<{ findings: number; leading: Found[] }> {
  const { search, list, positions, chances } = tested;
  const counts = countsOf(tested);
  const passed = new Map<number, Omit<Found, keyof ListedValue>>();
  for (const [index, position] of positions.entries()) {
    const q = qOf(chances[index] as number);
    if (q > FALSE_DISCOVERY_RATE) continue;
    const [own, baseline, both] = counts.map((each, at) => ({
      count: each[position] as number,
      size: search.sizes[at] ?? 0,
    })) as [Proportion, Proportion, Proportion];
    const isOver = own.count / own.size > baseline.count / baseline.size;
    // The lower limit of the larger share over the smaller: the interval's cautious end, either way up.
    const { low } = isOver
      ? ratioInterval(own, baseline, both)
      : ratioInterval(baseline, own, both);
    passed.set(position, { search, isOver, cautious: low, q });
    if (turns.isOver()) await turns.next();
  }
  const leaders = [false, true].map(() => new Leaders<Found>(LISTED_EACH_WAY));
  const isPassed = new Uint8Array(passed.size > 0 ? (list.counts[0]?.length ?? 0) : 0);
  for (const position of passed.keys()) isPassed[position] = 1;
  for (let rank = 0; passed.size > 0 && rank < list.order.length; rank++) {
    const position = list.order[rank] as number;
    const found =
      position < isPassed.length && isPassed[position] ? passed.get(position) : undefined;
    if (found) leaders[Number(found.isOver)]?.add(found.cautious, { ...found, list, rank });
  }
  return { findings: passed.size, leading: leaders.flatMap((each) => each.list()) };
}

function keepListed(leading: readonly Found[]): Found[] {
  const places = new Map<string, number>();
  const takePlace = (group: string): number => {
    places.set(group, (places.get(group) ?? 0) + 1);
    return places.get(group) ?? 0;
  };
  return leading
    .toSorted((left, right) => right.cautious - left.cautious || compareValues(left, right))
    .filter(({ search: { family, tag }, isOver }) => {
      const inFamily = takePlace(`${family} ${isOver}`);
      const inSearch = takePlace(`${family} ${isOver} ${tag}`);
      return inFamily <= LISTED_EACH_WAY || inSearch <= LISTED_OF_EVERY_TAG;
    });
}

/** As the rows of `selectFindings`. Values that fewer than `fewestUsers` have are left out. */
export async function findInLists(
  lists: readonly ValueList[],
  searches: readonly Search[],
  fewestUsers: number,
): Promise<RankedValue[]> {
  const turns = takeTurns();
  const listsByTag = groupBy(lists, ({ tag }) => tag.id);
  const all = searches.flatMap((search) =>
    (listsByTag[search.tag] ?? []).map(
      (list): Tested => ({ search, list, count: 0, positions: [], chances: [] }),
    ),
  );
  for (const tested of all) {
    const length = tested.list.counts[0]?.length ?? 0;
    for (let from = 0; from < length; from += VALUES_PER_STEP) {
      testValues(tested, fewestUsers, from, Math.min(length, from + VALUES_PER_STEP));
      if (turns.isOver()) await turns.next();
    }
  }

  const tallies = new Map(
    searches.map((search, index) => [search, { search: index, tested: 0, findings: 0 }]),
  );
  const leading: Found[] = [];
  for (const family of Object.values(groupBy(all, ({ search }) => search.family))) {
    const qOf = correction(family);
    for (const tested of family) {
      const found = await findLeading(tested, qOf, turns);
      leading.push(...found.leading);
      const tally = tallies.get(tested.search) as Tally;
      tally.tested += tested.count;
      tally.findings += found.findings;
    }
  }
  const listed = keepListed(leading).map((found) => ({
    ...toCountedValue(found),
    ...(tallies.get(found.search) as Tally),
    q: found.q,
    isListed: 1,
  }));
  const unlisted = { tag: 0, label: "", range: -1, counts: [], q: 1, isListed: 0 };
  const searched = [...tallies.values()].filter(({ tested }) => tested > 0);
  return [...listed, ...searched.map((tally) => ({ ...unlisted, ...tally }))];
}
