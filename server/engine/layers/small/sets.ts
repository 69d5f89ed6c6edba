// Everyone and the erased, as a small write needs them. Codes are dense, so everyone is mostly runs and takes little.
import { LRUCache } from "lru-cache";
import type { StoredSet } from "#kernel/catalog/catalog";
import { type Bitmap, RoaringBitmap32, readStates } from "#platform/warehouse/bitmap-states";
import { sql } from "#platform/warehouse/sql";
import type { Warehouse } from "#platform/warehouse/warehouse";
import { requireEveryone } from "../../rules/stored-sets";

const caches = new WeakMap<Warehouse, LRUCache<number, Bitmap>>();

/** By allocation. */
export function setCache(warehouse: Warehouse): LRUCache<number, Bitmap> {
  const cache = caches.get(warehouse) ?? new LRUCache<number, Bitmap>({ max: 4 });
  caches.set(warehouse, cache);
  return cache;
}

/** The bitmap is shared, and must not be changed. */
export async function readSet(warehouse: Warehouse, set: StoredSet | undefined): Promise<Bitmap> {
  const members = (set && setCache(warehouse).get(set.allocation)) ?? new RoaringBitmap32();
  if (!set || members.size === set.users) return members;
  for (const shard of warehouse.shards) {
    const chunks = await shard.read(
      sql`SELECT members FROM bitmaps WHERE version = ${set.allocation} AND field = 0 FORMAT RowBinary`,
      (bytes) => bytes.toArray(),
      { settings: { wait_end_of_query: 1 } },
    );
    readStates(Buffer.concat(chunks), [members]);
  }
  requireEveryone(members.size, set);
  members.runOptimize();
  setCache(warehouse).set(set.allocation, members);
  return members;
}
