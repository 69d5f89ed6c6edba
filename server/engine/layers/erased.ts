// Erasing users changes two pointers: everyone, and the erased, whom every stored set is read without.

import { chunk } from "es-toolkit";
import { keepAllocation, retireAllocation } from "#kernel/allocations/draft";
import type { Catalog, CatalogWorkspace, StoredSet } from "#kernel/catalog/catalog";
import { changeCatalog } from "#kernel/catalog/change";
import type { WriteContext } from "#kernel/jobs/context";
import { Overtaken } from "#kernel/jobs/overtaken";
import type { Transaction } from "#platform/db/types";
import { raw, sql } from "#platform/warehouse/sql";
import { countOnShards } from "../counts/count";
import { testOfErasure } from "../dictionary/hashes";
import type { SetNode } from "../rules/sets";
import { type Run, withRunOn } from "./run";

/** The whole dictionary is searched, since it also has the codes of imports that are not published yet. */
export async function storeErased(run: Run, pendingBatch?: number): Promise<StoredSet> {
  const isErased = await testOfErasure(run.stores.db, pendingBatch);
  const found = await run.storeCodes(
    await run.draft("scratch"),
    sql`dictionary WHERE ${isErased?.(raw("id")) ?? sql`0`}`,
  );
  return run.store("erased", run.sets.merge([run.sets.erased, run.sets.stored(found)]));
}

/** Part of a transaction that changes the catalog. */
export async function keepErased(
  transaction: Transaction,
  { workspace }: Catalog,
  erased: StoredSet,
): Promise<void> {
  const before = workspace.everyone.erased?.allocation ?? null;
  const { count } = await transaction.workspace.updateMany({
    where: { erasedAllocation: before, everyoneAllocation: workspace.everyone.allocation || null },
    data: { erasedAllocation: erased.allocation, erasedCount: erased.users },
  });
  if (count === 0) throw new Overtaken();
  await keepAllocation(transaction, erased.allocation, erased.users);
  if (before !== null) await retireAllocation(transaction, before);
}

/** The allocations whose own sets have none of the users. */
export async function findUntouched(
  run: Run,
  allocations: readonly StoredSet[],
  users: SetNode,
): Promise<number[]> {
  const { sets, stores, catalog } = run;
  const untouched: number[] = [];
  for (const batch of chunk(allocations, 100)) {
    const overlaps = batch.map((allocation) => sets.and([sets.stored(allocation), users]));
    const counts = await countOnShards(stores, catalog, sets.everyone, overlaps, run.signal);
    untouched.push(
      ...batch.flatMap(({ allocation }, index) => (counts[index] === 0 ? allocation : [])),
    );
  }
  return untouched;
}

/**
 * An import that read its rows before an erasure may have given codes to erased IDs since.
 * Returns true if the catalog is out of date, and the import has to read it again.
 */
export async function eraseLatecomers(
  context: WriteContext,
  catalog: Catalog,
  readAt: CatalogWorkspace,
): Promise<boolean> {
  const { stores } = context;
  if (catalog.workspace.erasures === readAt.erasures) return false;
  try {
    return await withRunOn(context, catalog.whole, async (run) => {
      const erased = await storeErased(run);
      if (erased.users === catalog.workspace.everyone.erased?.users) return false;
      await changeCatalog(stores, (transaction) => keepErased(transaction, catalog, erased));
      return true;
    });
  } catch (error) {
    if (error instanceof Overtaken) return true;
    throw error;
  }
}
