import type { Catalog } from "#kernel/catalog/catalog";
import type { Stores } from "#kernel/stores";
import { type Bitmap, RoaringBitmap32 } from "#platform/warehouse/bitmap-states";
import type { CodeRange } from "#platform/warehouse/buckets";
import { flatten, leavesOf, partsOfLeaves } from "../../resident/flatten";
import { readMembers } from "../../rules/read-members";
import type { SetNode } from "../../rules/sets";

/** As `readMembers`, but from memory if that has all that the sets are made of. */
export async function readBlock(
  { memory, warehouse }: Stores,
  catalog: Catalog,
  sets: readonly SetNode[],
  codes: CodeRange,
): Promise<Map<string, Bitmap>> {
  const source = { warehouse, everyone: catalog.workspace.everyone, options: {} };
  const parts = partsOfLeaves(catalog, leavesOf(sets));
  const shares = await memory.residence.using(parts, source, (held) => {
    const flattened = flatten(sets, held);
    if (!flattened) return undefined;
    const question = { ...flattened.evaluation, outputs: flattened.positions };
    return held.threads.evaluate("members", question, warehouse.buckets, codes, undefined);
  });
  if (!shares) return readMembers(warehouse, sets, codes);
  const unite = (index: number): Bitmap =>
    shares
      .map((share) => RoaringBitmap32.deserialize(share[index] as Uint8Array, true))
      .reduce((all, own) => all.orInPlace(own));
  return new Map(sets.map(({ key }, index) => [key, unite(index)]));
}
