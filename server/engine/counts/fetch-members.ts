import pLimit from "p-limit";
import type { Catalog } from "#kernel/catalog/catalog";
import type { Stores } from "#kernel/stores";
import { type Bitmap, RoaringBitmap32 } from "#platform/warehouse/bitmap-states";
import type { StatementOptions } from "#platform/warehouse/shard";
import { readMembers } from "../rules/read-members";
import type { SetNode } from "../rules/sets";
import { askMemory } from "./count-in-memory";
import { chunksFor } from "./evaluate";

/** The whole set. Its conditions on events stay in memory, where the counts of those nodes find them. */
export async function fetchMembers(
  stores: Stores,
  catalog: Catalog,
  set: SetNode,
  options: StatementOptions,
): Promise<Bitmap> {
  const { warehouse } = stores;
  const members = new RoaringBitmap32();
  const shares = await askMemory(stores, catalog, "members", [set], options, "edits");
  for (const bytes of shares?.flat() ?? [])
    members.orInPlace(RoaringBitmap32.deserialize(bytes, true));
  if (shares) return members;
  await pLimit(2).map(chunksFor(warehouse, [set], catalog.workspace.codeEnd), async (codes) => {
    for (const found of (await readMembers(warehouse, [set], codes, options.signal)).values())
      members.orInPlace(found);
  });
  return members;
}
