import { LRUCache } from "lru-cache";
import type { Bitmap } from "#platform/warehouse/bitmap-states";
import { bytesOf } from "./share";

/**
 * The members of sets that will be asked about again, by key and bucket. An edit then works out only its path to the
 * root, and a report its audience only once.
 */
export class RecentSets {
  private readonly cache: LRUCache<string, Bitmap>;

  constructor(capacityBytes: number) {
    this.cache = new LRUCache({
      maxSize: Math.max(1, Math.floor(capacityBytes)),
      sizeCalculation: bytesOf,
      dispose: (bitmap) => bitmap.clear(),
    });
  }

  find(key: string, bucket: number): Bitmap | undefined {
    return this.cache.get(`${key} ${bucket}`);
  }

  /** Takes the bitmap over, and may free it or any other at once. */
  keep(key: string, bucket: number, bitmap: Bitmap): void {
    const name = `${key} ${bucket}`;
    if (!this.cache.set(name, bitmap).has(name)) bitmap.clear();
  }

  clear(): void {
    this.cache.clear();
  }
}
