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
function divide(codes: Uint32Array, shift: number, bucketCount: number): Uint32Array[] {
  const starts = new Uint32Array(bucketCount + 1);
  for (let index = 0; index < codes.length; index++) {
    (starts[((codes[index] as number) >>> shift) + 1] as number)++;
  }
  for (let bucket = 1; bucket <= bucketCount; bucket++) {
    (starts[bucket] as number) += starts[bucket - 1] as number;
  }
  const next = starts.slice();
  const sorted = new Uint32Array(codes.length);
  for (let index = 0; index < codes.length; index++) {
    const code = codes[index] as number;
    sorted[(next[code >>> shift] as number)++] = code;
  }
  return Array.from({ length: bucketCount }, (_, bucket) =>
    sorted.subarray(starts[bucket], starts[bucket + 1]),
  );
}

/** By bucket, up to the evaluation's last. Each one's codes are in no order. */
export function findPostings(
  share: Share,
  leaf: FlatLeaf,
  { shift, buckets }: Evaluation,
): Uint32Array[] {
  if (leaf.postings.length === 0) return [];
  const bucketCount = (buckets.at(-1) ?? 0) + 1;
  const bins = gatherBins(share, leaf);
  const found = new Uint32Array(
    sumBy(bins, ({ items }) => sumBy(items, ({ codes }) => codes.length)),
  );
  let end = 0;
  for (const { items, wanted } of bins) {
    for (const item of items) end = pick(item, wanted, bucketCount * 2 ** shift, found, end);
  }
  return divide(found.subarray(0, end), shift, bucketCount);
}
