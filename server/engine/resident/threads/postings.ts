// Finds the users whom a leaf takes from postings.
import { groupBy, sumBy } from "es-toolkit";
import type { Evaluation, FlatLeaf, PostingsItem } from "./messages";
import type { Share } from "./share";

/** A bin of postings, and a 1 for each step from its first ordinal that a leaf wants. */
interface WantedBin {
  readonly items: readonly PostingsItem[];
  readonly wanted: Uint8Array;
}

/** So that a bin is read once, however many of its values a rule lists. */
function gatherBins(share: Share, { postings }: FlatLeaf): WantedBin[] {
  return Object.values(groupBy(postings, ([part, low]) => `${part} ${low}`)).map((pieces) => {
    const [[part, low]] = pieces as [FlatLeaf["postings"][number]];
    const highest = pieces.reduce((most, [, , , last]) => Math.max(most, last), low);
    const wanted = new Uint8Array(highest - low + 1);
    for (const [, , first, last] of pieces) wanted.fill(1, first - low, last - low + 1);
    return { items: share.postings(part, low), wanted };
  });
}

/** Writes the item's wanted codes from `start` on, and returns where they end. */
function pick(
  { steps, codes }: PostingsItem,
  wanted: Uint8Array,
  codeEnd: number,
  into: Uint32Array,
  start: number,
): number {
  let end = start;
  for (let index = 0; index < steps.length; index++) {
    const step = steps[index] as number;
    if (step >= wanted.length || wanted[step] === 0) continue;
    if ((codes[index] as number) < codeEnd) into[end++] = codes[index] as number;
  }
  return end;
}

/** A counting sort by bucket. Within one, a bitmap takes the codes faster than they could be sorted. */
function divide(codes: Uint32Array, shift: number, buckets: number): Uint32Array[] {
  const ends = new Uint32Array(buckets + 1);
  for (let index = 0; index < codes.length; index++) {
    (ends[((codes[index] as number) >>> shift) + 1] as number)++;
  }
  for (let bucket = 1; bucket < buckets; bucket++) {
    (ends[bucket] as number) += ends[bucket - 1] as number;
  }
  const sorted = new Uint32Array(codes.length);
  for (let index = 0; index < codes.length; index++) {
    const code = codes[index] as number;
    sorted[(ends[code >>> shift] as number)++] = code;
  }
  return Array.from({ length: buckets }, (_, bucket) =>
    sorted.subarray(ends[bucket - 1] ?? 0, ends[bucket]),
  );
}

/** By bucket, up to the evaluation's last. Each one's codes are in no order. */
export function findPostings(
  share: Share,
  leaf: FlatLeaf,
  { shift, buckets: own }: Evaluation,
): Uint32Array[] {
  if (leaf.postings.length === 0) return [];
  const buckets = (own.at(-1) ?? 0) + 1;
  const bins = gatherBins(share, leaf);
  const found = new Uint32Array(
    sumBy(bins, ({ items }) => sumBy(items, ({ codes }) => codes.length)),
  );
  let end = 0;
  for (const { items, wanted } of bins) {
    for (const item of items) end = pick(item, wanted, buckets * 2 ** shift, found, end);
  }
  return divide(found.subarray(0, end), shift, buckets);
}
