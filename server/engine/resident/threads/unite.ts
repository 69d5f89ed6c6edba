import { maxBy, partition } from "es-toolkit";
import { type Bitmap, RoaringBitmap32 } from "#platform/warehouse/bitmap-states";

/** From this share of a bucket on, a union that starts from a term is soon plain bits, which take users cheaply. */
const LARGE_SHARE = 1 / 32;

/** Whether it takes under half of what a list of its members, or a bit for each code, would. */
function isMostlyRuns(bitmap: Bitmap, bucketSize: number): boolean {
  return bitmap.getSerializationSizeInBytes(true) < Math.min(bitmap.size, bucketSize / 16);
}

/**
 * A new bitmap with the users of two or more, all within one bucket. The library's `orMany` merges them in pairs, which
 * is best for runs and for short lists. Adding the others to a large one takes a third of that time.
 */
export function unite(terms: readonly Bitmap[], bucketSize: number): Bitmap {
  const [runs, others] = partition(terms, (term) => isMostlyRuns(term, bucketSize));
  const largest = maxBy(others, ({ size }) => size);
  if (!largest || largest.size < bucketSize * LARGE_SHARE)
    return RoaringBitmap32.orMany([...terms]);
  const union = largest.clone();
  for (const term of others) if (term !== largest) union.orInPlace(term);
  if (runs.length === 0) return union;
  const merged = RoaringBitmap32.orMany(runs);
  union.orInPlace(merged);
  merged.clear();
  return union;
}
