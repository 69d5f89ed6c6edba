// Counts the ordinals that a set's members have, by looking each member up in the blocks.

import { sumBy } from "es-toolkit";
import type { Bitmap } from "#platform/warehouse/bitmap-states";
import type { Tally, Whole } from "./messages";
import type { Share } from "./share";

/** Where to count a part's ordinals. */
interface Counter extends Tally {
  readonly counts: Uint32Array;
}

/** Millions of fresh counters cost more in page faults and collections than the counting does. */
let spareCounts: WeakRef<Uint32Array> | undefined;

/** The counts start at 0, and last only until `work` ends. */
export async function withCounters<Result>(
  tallies: readonly Tally[],
  work: (counters: Counter[]) => Promise<Result>,
): Promise<Result> {
  const length = sumBy(tallies, ({ values }) => values + 1);
  const spare = spareCounts?.deref();
  const all = spare && spare.length >= length ? spare.fill(0, 0, length) : new Uint32Array(length);
  spareCounts = undefined;
  let end = 0;
  const counters = tallies.map((tally) => {
    end += tally.values + 1;
    return { ...tally, counts: all.subarray(end - tally.values - 1, end) };
  });
  const result = await work(counters);
  spareCounts = new WeakRef(all);
  return result;
}

const POSITIONS = new Uint16Array(2 ** 16);
const IS_MEMBER = new Uint8Array(2 ** 16);

function countSlot(counts: Uint32Array, slots: Whole, start: number, members: number): void {
  for (let index = 0; index < members; index++) {
    (counts[slots[start + (POSITIONS[index] as number)] as number] as number)++;
  }
}

function countRest(counts: Uint32Array, rest: Whole, positions: Uint16Array): void {
  for (let index = 0; index < rest.length; index++) {
    if (IS_MEMBER[positions[index] as number]) (counts[rest[index] as number] as number)++;
  }
}

export function tallyMembers(
  share: Share,
  bitmap: Bitmap,
  counters: readonly Counter[],
  blockShift: number,
): void {
  const codes = bitmap.toUint32Array();
  const size = 2 ** blockShift;
  for (let next = 0; next < codes.length; ) {
    const block = (codes[next] as number) >>> blockShift;
    let members = 0;
    for (; next < codes.length && (codes[next] as number) >>> blockShift === block; next++) {
      const position = (codes[next] as number) & (size - 1);
      POSITIONS[members++] = position;
      IS_MEMBER[position] = 1;
    }
    for (const { part, counts } of counters) {
      for (const { slots, rest, positions } of share.blocks(part, block)) {
        for (let start = 0; start < slots.length; start += size) {
          countSlot(counts, slots, start, members);
        }
        countRest(counts, rest, positions);
      }
    }
    IS_MEMBER.fill(0, 0, size);
  }
}
