import { LRUCache } from "lru-cache";
import type { LocatedValue } from "../rules/layers";
import { BitmapCache } from "./bitmap-cache";

const BITMAP_CACHE_BYTES = 640 * 2 ** 20;

/** The values of one bin of a layer, in ascending order. */
export interface BinValues {
  readonly numbers: readonly string[];
  readonly ordinals: readonly number[];
}

/** What one process remembers between counts. Every key names a version, so no entry can go stale. */
export class Memory {
  /** `false` records that a layer does not have the value. */
  readonly values = new LRUCache<string, LocatedValue | false>({
    maxSize: 32 * 2 ** 20,
    sizeCalculation: (_, key) => key.length * 2 + 100,
  });
  readonly bins = new LRUCache<string, BinValues>({
    maxSize: 500_000,
    sizeCalculation: ({ numbers }) => numbers.length + 1,
  });

  readonly bitmaps = new BitmapCache(BITMAP_CACHE_BYTES);

  async clear(): Promise<void> {
    this.values.clear();
    this.bins.clear();
    await this.bitmaps.resize(this.bitmaps.capacityBytes);
  }
}
