import type { Digest } from "./messages";

function sumBetween(counts: Uint32Array, start: number, end: number): number {
  let total = 0;
  for (let ordinal = start; ordinal < end; ordinal++) total += counts[ordinal] as number;
  return total;
}

/** It may be a view of `counts`. */
export function digestOf(counts: Uint32Array, digest: Digest): Uint32Array {
  if ("end" in digest) return counts.subarray(0, digest.end);
  const { starts } = digest;
  return Uint32Array.from(starts, (start, range) =>
    sumBetween(counts, start, starts[range + 1] ?? counts.length),
  );
}
