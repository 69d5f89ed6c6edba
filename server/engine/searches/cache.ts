import { hash } from "node:crypto";
import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import type { Catalog } from "#kernel/catalog/catalog";
import type { Stores } from "#kernel/stores";
import type { Bitmap } from "#platform/warehouse/bitmap-states";
import type { StatementOptions } from "#platform/warehouse/shard";
import { GivenPiece } from "../rules/given";
import type { SetBuilder, SetNode } from "../rules/sets";
import { requireWhole } from "../rules/stored-sets";
import { Ranker } from "./ranker";

export interface Reading {
  readonly stores: Stores;
  readonly catalog: Catalog;
  readonly options: StatementOptions;
}

/** What a search for some users works with. */
export interface Search extends Reading {
  readonly sets: SetBuilder;
  membersOf(set: SetNode): Promise<Bitmap>;
}

type Result = GivenPiece | Uint32Array;

/** What searches have found. Every key covers the allocations that were read, so no entry can go stale. */
export class Searches {
  readonly results = new LRUCache<string, Result>({
    maxSize: 256 * 2 ** 20,
    sizeCalculation: (result) =>
      500 + (result instanceof GivenPiece ? 2 * result.bytes : result.byteLength),
  });
  /** A search holds some bytes for each user, and the canvas sends several requests that need the same one. */
  readonly oneAtATime = pLimit(1);
  readonly ranker = new Ranker();

  clear(): void {
    this.results.clear();
  }
}

export function keyOf(...parts: unknown[]): string {
  return hash("sha256", JSON.stringify(parts), "base64url");
}

/** The result under the key, which `work` finds if it is not known. */
export async function remember<Found extends Result>(
  { stores: { memory, warehouse }, catalog, options }: Reading,
  key: string,
  work: () => Promise<Found>,
): Promise<Found> {
  const known = memory.searches.results.get(key);
  if (known) return known as Found;
  const found = await work();
  // It stays, so it must not come from a shard that has lost its data.
  await requireWhole(warehouse, catalog.workspace.everyone, options);
  memory.searches.results.set(key, found);
  return found;
}

/** As `remember`, for work that reads every user's row. It waits its turn, and must start no other such work. */
export async function rememberScan<Found extends Result>(
  search: Reading,
  key: string,
  work: () => Promise<Found>,
): Promise<Found> {
  const { results, oneAtATime } = search.stores.memory.searches;
  return (results.get(key) as Found) ?? oneAtATime(() => remember(search, key, work));
}

export function rememberUsers(
  search: Reading,
  key: string,
  find: () => Promise<Bitmap>,
): Promise<GivenPiece> {
  const { buckets } = search.stores.warehouse;
  return rememberScan(search, key, async () => new GivenPiece(key, await find(), buckets));
}
