// Picks the first users of each group, in time that is linear in their number.
import Big from "big.js";
import { memoize } from "es-toolkit";
import { type Bitmap, RoaringBitmap32 } from "#platform/warehouse/bitmap-states";
import type { Size } from "../rules/comparing";

/** Some users, and a number for each. 0 is no value. */
export interface Block {
  readonly codes: Uint32Array;
  readonly values: Uint32Array;
}

export interface Ranking {
  /** Only users with a rank take part. */
  readonly ranks: readonly Block[];
  readonly isAscending: boolean;
  /** Unset, all are in one group. Otherwise a user who is in none stands alone. */
  readonly groups?: { readonly blocks: readonly Block[]; readonly highest: number } | undefined;
  readonly size: Size;
  readonly seed: number;
  readonly codeEnd: number;
}

/** The finaliser of MurmurHash3. No two codes get the same lot, so a draw always has an order. */
function lotOf(code: number, seed: number): number {
  let lot = code ^ seed;
  lot = Math.imul(lot ^ (lot >>> 16), 0x85ebca6b);
  lot = Math.imul(lot ^ (lot >>> 13), 0xc2b2ae35);
  return lot ^ (lot >>> 16);
}

/** Hoare's selection on pairs of a key and a code: those before `cut` end up with the lowest keys, and then lots. */
function select(pairs: Int32Array, from: number, to: number, cut: number, seed: number): void {
  let low = from;
  let high = to - 1;
  while (low < high) {
    const pivot = 2 * (low + Math.floor(Math.random() * (high - low + 1)));
    const key = pairs[pivot] as number;
    const lot = lotOf(pairs[pivot + 1] as number, seed);
    const compare = (place: number): number =>
      (pairs[2 * place] as number) - key || lotOf(pairs[2 * place + 1] as number, seed) - lot;
    let left = low;
    let right = high;
    while (left <= right) {
      while (compare(left) < 0) left++;
      while (compare(right) > 0) right--;
      if (left > right) break;
      for (let half = 0; half < 2; half++) {
        const moved = pairs[2 * left + half] as number;
        pairs[2 * left + half] = pairs[2 * right + half] as number;
        pairs[2 * right + half] = moved;
      }
      left++;
      right--;
    }
    if (cut <= right) high = right;
    else if (cut > left) low = left;
    else return;
  }
}

/** By code. */
function indexGroups({ groups, codeEnd }: Ranking): Uint32Array | undefined {
  if (!groups) return undefined;
  const groupOf = new Uint32Array(codeEnd);
  for (const { codes, values } of groups.blocks)
    for (let row = 0; row < codes.length; row++)
      groupOf[codes[row] as number] = values[row] as number;
  return groupOf;
}

/** The ranked users as pairs, one group after another, and where each group ends. */
function layOut(
  { ranks, isAscending, groups }: Ranking,
  groupOf: Uint32Array | undefined,
): [Int32Array, Uint32Array] {
  const ends = new Uint32Array((groups?.highest ?? 1) + 1);
  for (const { codes, values } of ranks)
    for (let row = 0; row < codes.length; row++)
      if (values[row]) (ends[groupOf ? (groupOf[codes[row] as number] as number) : 1] as number)++;
  let total = 0;
  for (let group = 0; group < ends.length; group++) {
    const users = ends[group] as number;
    ends[group] = total;
    total += users;
  }

  const pairs = new Int32Array(2 * total);
  for (const { codes, values } of ranks) {
    for (let row = 0; row < codes.length; row++) {
      const rank = values[row] as number;
      if (!rank) continue;
      const code = codes[row] as number;
      const place = (ends[groupOf ? (groupOf[code] as number) : 1] as number)++;
      pairs[2 * place] = isAscending ? rank : -rank;
      pairs[2 * place + 1] = code;
    }
  }
  return [pairs, ends];
}

function markFirst(ranking: Ranking, groupOf: Uint32Array | undefined, isPicked: Uint8Array): void {
  const { size, seed } = ranking;
  const quotaOf = memoize((users: number): number =>
    "count" in size
      ? Math.min(users, size.count)
      : new Big(size.percent).times("0.01").times(users).round(0, Big.roundUp).toNumber(),
  );
  const [pairs, ends] = layOut(ranking, groupOf);
  for (let group = 0, from = 0; group < ends.length; from = ends[group++] as number) {
    const to = ends[group] as number;
    const cut = group === 0 || to - from < 2 ? to : from + quotaOf(to - from);
    if (cut < to) select(pairs, from, to, cut, seed);
    for (let place = from; place < cut; place++)
      isPicked[(pairs[2 * place + 1] as number) >>> 0] = 1;
  }
}

/** One user from each of millions of groups needs only the best so far, and takes a third of the time that way. */
function markBest(
  { ranks, isAscending, groups, seed }: Ranking,
  groupOf: Uint32Array,
  isPicked: Uint8Array,
): void {
  const best = new Int32Array(2 * ((groups?.highest ?? 0) + 1));
  for (const { codes, values } of ranks) {
    for (let row = 0; row < codes.length; row++) {
      const rank = values[row] as number;
      if (!rank) continue;
      const code = codes[row] as number;
      const place = 2 * (groupOf[code] as number);
      const key = isAscending ? rank : -rank;
      const held = best[place] as number;
      if (place === 0) isPicked[code] = 1;
      else if (
        held === 0 ||
        key < held ||
        (key === held && lotOf(code, seed) < lotOf(best[place + 1] as number, seed))
      ) {
        best[place] = key;
        best[place + 1] = code;
      }
    }
  }
  for (let place = 2; place < best.length; place += 2)
    if (best[place]) isPicked[(best[place + 1] as number) >>> 0] = 1;
}

/** A bitmap takes codes several times as fast in their order. */
function toBitmap(isPicked: Uint8Array): Bitmap {
  const picked = new RoaringBitmap32();
  const codes = new Uint32Array(2 ** 16);
  for (let from = 0; from < isPicked.length; from += codes.length) {
    const to = Math.min(isPicked.length, from + codes.length);
    let count = 0;
    for (let code = from; code < to; code++) {
      codes[count] = code;
      count += isPicked[code] as number;
    }
    if (count > 0) picked.addMany(codes.subarray(0, count));
  }
  return picked;
}

export function pickFirst(ranking: Ranking): Bitmap {
  const { size, codeEnd } = ranking;
  const groupOf = indexGroups(ranking);
  const isPicked = new Uint8Array(codeEnd);
  if (groupOf && "count" in size && size.count === 1) markBest(ranking, groupOf, isPicked);
  else markFirst(ranking, groupOf, isPicked);
  return toBitmap(isPicked);
}
