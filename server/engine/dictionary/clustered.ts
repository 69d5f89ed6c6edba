import type { Buckets } from "#platform/warehouse/buckets";

/** A load that brings this many new users gives out their codes in the order of their tags. */
export function fewestClustered(buckets: Buckets): number {
  return Math.min(2 ** 16, buckets.size);
}
