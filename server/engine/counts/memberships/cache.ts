import { setImmediate } from "node:timers/promises";
import { chunk } from "es-toolkit";
import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import type { Catalog } from "#kernel/catalog/catalog";
import type { Stores } from "#kernel/stores";
import type { SetNode } from "../../rules/sets";
import { type BlockMembers, blockMembers } from "./block-members";
import type { IdIndex } from "./id-index";
import { readBlock } from "./read-block";

const BITMAP_BYTES = 384 * 2 ** 20;
const SETS_PER_STATEMENT = 50;
const LEAST_BLOCK_SHIFT = 20;
const LOOK_UPS_WITHOUT_INDEX = 100;

/** What look-ups keep between requests. Every key names an allocation, so no entry can go stale. */
export class MembershipCache {
  /** By set and block of codes, so that a workspace too large for memory is slower, and still right. */
  private readonly bitmaps = new LRUCache<string, BlockMembers>({
    maxSize: BITMAP_BYTES,
    sizeCalculation: ({ bytes }) => bytes + 300,
    dispose: () => {
      this.lineUps = new WeakMap();
    },
  });
  /** For a list of sets that is asked again, its bitmaps in each block. Dropped when any is evicted. */
  private lineUps = new WeakMap<readonly SetNode[], (BlockMembers | undefined)[][]>();
  private readonly indexes = new Map<string, Promise<IdIndex>>();
  private readonly built = new WeakSet<Promise<IdIndex>>();
  private readonly lookUps = new Map<string, number>();
  private readonly loading = pLimit(2);
  private readonly underWay = new Map<string, Promise<Map<string, BlockMembers>>>();
  /** By the audiences that were asked for: the plan that is being made of them. */
  readonly planning = new Map<string, Promise<unknown>>();
  /** User IDs below this code have an index of their own, which a small import leaves alone. */
  settledCodes = 0;
  /** Those from there up to this one have another, which a few new users leave alone. */
  recentCodes = 0;

  /** Whether each set has the user. */
  async holding(
    stores: Stores,
    catalog: Catalog,
    sets: readonly SetNode[],
    code: number,
  ): Promise<boolean[]> {
    const size = 2 ** Math.max(LEAST_BLOCK_SHIFT, stores.warehouse.buckets.shift);
    const block = Math.floor(code / size);
    const answers = this.lineUp(sets, block).map((bitmap) => bitmap?.has(code));
    if (!answers.includes(undefined)) return answers as boolean[];

    const missing = [...new Set(sets.filter((_, index) => answers[index] === undefined))];
    const unasked = missing.filter(({ key }) => !this.underWay.has(`${block} ${key}`));
    for (const batch of chunk(unasked, SETS_PER_STATEMENT)) {
      const loaded = this.loading(() => this.load(stores, catalog, batch, block, size)).finally(
        () => {
          for (const { key } of batch) this.underWay.delete(`${block} ${key}`);
        },
      );
      for (const { key } of batch) this.underWay.set(`${block} ${key}`, loaded);
    }
    return Promise.all(
      sets.map(
        async ({ key }, index) =>
          answers[index] ??
          (await this.underWay.get(`${block} ${key}`))?.get(key)?.has(code) === true,
      ),
    );
  }

  index(key: string, build: () => Promise<IdIndex>): Promise<IdIndex> {
    const known = this.indexes.get(key);
    if (known) return known;
    const building = build();
    this.indexes.set(key, building);
    building.then(
      () => this.built.add(building),
      () => this.indexes.delete(key),
    );
    return building;
  }

  hasIndex(key: string): boolean {
    const index = this.indexes.get(key);
    return !!index && this.built.has(index);
  }

  /**
   * For IDs that can also be found without an index. A request for many waits for it. Single look-ups start it once
   * there have been a few, and get nothing until it is ready.
   */
  async indexIfWorthwhile(
    key: string,
    asked: number,
    build: () => Promise<IdIndex>,
  ): Promise<IdIndex | undefined> {
    if (asked > LOOK_UPS_WITHOUT_INDEX) return this.index(key, build);
    const lookUps = (this.lookUps.get(key) ?? 0) + 1;
    this.lookUps.set(key, lookUps);
    if (lookUps <= LOOK_UPS_WITHOUT_INDEX && !this.indexes.has(key)) return undefined;
    // Of promises that are settled, a race gives the first.
    return Promise.race([this.index(key, build), undefined]);
  }

  dropIndexes(isUnwanted: (key: string) => boolean): void {
    for (const key of this.lookUps.keys()) if (isUnwanted(key)) this.lookUps.delete(key);
    for (const [key, index] of this.indexes) {
      if (!isUnwanted(key)) continue;
      this.indexes.delete(key);
      index.then(
        (built) => built.closeSoon(),
        () => {},
      );
    }
  }

  clear(keepsIndexes = false): void {
    this.bitmaps.clear();
    if (!keepsIndexes) this.dropIndexes(() => true);
  }

  private lineUp(sets: readonly SetNode[], block: number): (BlockMembers | undefined)[] {
    const blocks = this.lineUps.get(sets) ?? [];
    if (blocks[block]) return blocks[block];
    const bitmaps = sets.map(({ key }) => this.bitmaps.get(`${block} ${key}`));
    // A list of one set is made anew for each request, so caching under it would never pay.
    if (sets.length > 1 && !bitmaps.includes(undefined)) {
      blocks[block] = bitmaps;
      this.lineUps.set(sets, blocks);
    }
    return bitmaps;
  }

  private async load(
    stores: Stores,
    catalog: Catalog,
    sets: readonly SetNode[],
    block: number,
    size: number,
  ): Promise<Map<string, BlockMembers>> {
    const codes = { from: block * size, to: (block + 1) * size };
    const loaded = new Map<string, BlockMembers>();
    for (const [key, bitmap] of await readBlock(stores, catalog, sets, codes)) {
      const members = blockMembers(bitmap, codes);
      loaded.set(key, members);
      this.bitmaps.set(`${block} ${key}`, members);
      // Unpacking takes up to milliseconds a set, which other requests should not have to add up.
      await setImmediate();
    }
    return loaded;
  }
}
