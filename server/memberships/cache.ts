import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import { readMembers } from "../estimates/read-members";
import type { Bitmap } from "../estimates/states";
import type { SetNode } from "../rules/sets";
import type { Warehouse } from "../warehouse/warehouse";
import type { IdIndex } from "./id-index";

const BITMAP_BYTES = 384 * 2 ** 20;
const SETS_PER_STATEMENT = 50;
const LEAST_BLOCK_SHIFT = 20;

const entryNames = new WeakMap<SetNode, string[]>();

/** Made once, because joining and hashing a name costs several times what the look-up does. */
function entryName(set: SetNode, block: number): string {
  const names = entryNames.get(set) ?? [];
  if (names.length === 0) entryNames.set(set, names);
  names[block] ??= `${block} ${set.key}`;
  return names[block];
}

/** What look-ups keep between requests. Every key names a version, so no entry can go stale. */
export class MembershipCache {
  /** By set and block of codes, so that a workspace too large for memory is slower, and still right. */
  private readonly bitmaps = new LRUCache<string, Bitmap>({
    maxSize: BITMAP_BYTES,
    sizeCalculation: (bitmap) => bitmap.getSerializationSizeInBytes(true) + 300,
  });
  private readonly indexes = new Map<string, Promise<IdIndex>>();
  private readonly loading = pLimit(2);
  private readonly underWay = new Map<string, Promise<Map<string, Bitmap>>>();
  /** User IDs below this code have an index of their own, which a small import leaves alone. */
  settledCodes = 0;

  /** Whether each set has the user. */
  async holding(warehouse: Warehouse, sets: readonly SetNode[], code: number): Promise<boolean[]> {
    const size = 2 ** Math.max(LEAST_BLOCK_SHIFT, warehouse.buckets.shift);
    const block = Math.floor(code / size);
    const answers = sets.map((set) => this.bitmaps.get(entryName(set, block))?.has(code));
    if (!answers.includes(undefined)) return answers as boolean[];

    const missing = [...new Set(sets.filter((_, index) => answers[index] === undefined))];
    const unasked = missing.filter((set) => !this.underWay.has(entryName(set, block)));
    for (let start = 0; start < unasked.length; start += SETS_PER_STATEMENT) {
      const batch = unasked.slice(start, start + SETS_PER_STATEMENT);
      const loaded = this.loading(() => this.load(warehouse, batch, block, size)).finally(() => {
        for (const set of batch) this.underWay.delete(entryName(set, block));
      });
      for (const set of batch) this.underWay.set(entryName(set, block), loaded);
    }
    return Promise.all(
      sets.map(
        async (set, index) =>
          answers[index] ??
          (await this.underWay.get(entryName(set, block)))?.get(set.key)?.has(code) === true,
      ),
    );
  }

  index(key: string, build: () => Promise<IdIndex>): Promise<IdIndex> {
    const known = this.indexes.get(key);
    if (known) return known;
    const building = build();
    this.indexes.set(key, building);
    building.catch(() => this.indexes.delete(key));
    return building;
  }

  dropIndexes(isUnwanted: (key: string) => boolean): void {
    for (const [key, index] of this.indexes) {
      if (!isUnwanted(key)) continue;
      this.indexes.delete(key);
      index.then(
        (built) => built.closeSoon(),
        () => {},
      );
    }
  }

  clear(): void {
    this.bitmaps.clear();
    this.dropIndexes(() => true);
  }

  private async load(
    warehouse: Warehouse,
    sets: readonly SetNode[],
    block: number,
    size: number,
  ): Promise<Map<string, Bitmap>> {
    const codes = { from: block * size, to: (block + 1) * size };
    const loaded = await readMembers(warehouse, sets, codes);
    for (const set of sets) this.bitmaps.set(entryName(set, block), loaded.get(set.key));
    return loaded;
  }
}
