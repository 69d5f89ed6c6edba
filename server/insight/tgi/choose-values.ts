// Picks and orders the values that a report lists, from memory. `selectAll` is the SQL twin.
import { groupBy } from "es-toolkit";
import { takeTurns } from "#platform/runtime/turns";
import { Leaders } from "./leaders";
import type { CountedValue, Selection } from "./tgi-sql";
import {
  compareValues,
  type ListedValue,
  positionOf,
  toCountedValue,
  type ValueList,
} from "./value-lists";

interface Candidate extends ListedValue {
  readonly inBaseline: number;
}

function commonestFirst(left: Candidate, right: Candidate): number {
  return right.inBaseline - left.inBaseline || compareValues(left, right);
}

/** The rank of a choice's key, by bisection. */
function findRank({ order, text }: ValueList, key: string): number | undefined {
  const wanted = Buffer.from(key);
  for (let low = 0, high = order.length; low < high; ) {
    const middle = (low + high) >>> 1;
    const difference = Buffer.from(text(order[middle] as number)).compare(wanted);
    if (difference === 0) return middle;
    if (difference < 0) low = middle + 1;
    else high = middle;
  }
  return undefined;
}

/** The list's `most` commonest values, and apart from those the ones that have the `keys`. */
function searchList(
  list: ValueList,
  baselinePosition: number,
  most: number,
  keys: readonly string[],
): { commonest: Candidate[]; named: Candidate[] } {
  const { order, keepsEmpty } = list;
  const [totals, baseline] = [list.counts[0], list.counts[baselinePosition]] as [
    Uint32Array,
    Uint32Array,
  ];
  const ranks = new Set(keys.flatMap((key) => findRank(list, key) ?? []));
  const named = [...ranks]
    .map((rank) => ({ list, rank, inBaseline: baseline[positionOf({ list, rank })] as number }))
    .filter((value) => keepsEmpty || totals[positionOf(value)]);
  const leaders = new Leaders<Candidate>(most);
  for (let rank = 0; rank < order.length; rank++) {
    const position = order[rank] as number;
    const inBaseline = baseline[position] as number;
    if (!leaders.wouldTake(inBaseline) || !(keepsEmpty || totals[position])) continue;
    if (!ranks.has(rank)) leaders.add(inBaseline, { list, rank, inBaseline });
  }
  return { commonest: leaders.list(), named };
}

/** Tag by tag: choices from the baseline's commonest down, numbers and dates in order. */
export async function chooseValues(
  lists: readonly ValueList[],
  baselinePosition: number,
  { top, besides = [] }: Selection,
  limit: number,
): Promise<CountedValue[]> {
  const chosen: CountedValue[] = [];
  const turns = takeTurns();
  // Whole numbers as keys come out in ascending order.
  for (const own of Object.values(groupBy(lists, ({ tag }) => tag.id))) {
    const [{ tag, areRanges }] = own as [ValueList];
    const most = areRanges ? limit : Math.min(top ?? limit, limit);
    const keys = besides.flatMap(([id, key]) =>
      id === tag.id && tag.kind === "choice" ? key : [],
    );
    const found = own.map((list) => searchList(list, baselinePosition, most, keys));
    const commonest = found.flatMap((each) => each.commonest).sort(commonestFirst);
    const kept = [...commonest.slice(0, most), ...found.flatMap(({ named }) => named)];
    for (const value of kept.sort(tag.kind === "choice" ? commonestFirst : compareValues)) {
      if (chosen.push(toCountedValue(value)) === limit) return chosen;
    }
    if (turns.isOver()) await turns.next();
  }
  return chosen;
}
