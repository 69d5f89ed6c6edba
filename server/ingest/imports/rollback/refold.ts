// The layers that a rollback brings back may be of format 1, whose values have not been folded as today's are.

import { findUnfolded } from "#engine/layers/compaction/refold";
import { writeMerged } from "#engine/layers/compaction/write";
import type { Run } from "#engine/layers/run";
import { measureLayers } from "#engine/layers/totals";
import { openWorkbench } from "#engine/layers/workbench";
import { keepAllocation } from "#kernel/allocations/draft";
import { changeCatalog } from "#kernel/catalog/change";
import { databaseNow } from "#platform/db/lease";
import {
  type Restored,
  readEarlierLayers,
  replaceEarlierTag,
  type Undo,
} from "../../publishing/undo";

/** Writes such layers again, and has the record of the import name the new ones. Nothing that is served changes. */
export async function refoldEarlier(
  run: Run,
  undo: Undo,
  tags: readonly Restored[],
): Promise<void> {
  const { catalog, stores, options } = run;
  const isUnfolded = await findUnfolded(stores.warehouse);
  for (const earlier of tags) {
    const { id, tag, loaded } = earlier;
    if (!loaded || !earlier.layers.some(isUnfolded)) continue;
    const layers = await readEarlierLayers(stores.db, earlier);
    const {
      allocation,
      users,
      tags: fields,
    } = await writeMerged(await openWorkbench(run, "segment"), {
      allocations: layers.map((layer) => layer.allocation),
      tags: [{ ...tag, ...loaded, layers }],
      identifierTypes: [],
      refolds: true,
    });
    const folded = fields.map(({ field, layout }) => ({
      allocation,
      field,
      layout,
      touched: users,
    }));
    const extent = await measureLayers(stores.warehouse, catalog, folded, options);
    await changeCatalog(stores, async (transaction) => {
      await keepAllocation(transaction, allocation, users, catalog.workspace.erasures);
      // It is retired until the rollback brings it back, and older than any load that follows the import.
      const state = { revision: undo.revision, retiredAt: await databaseNow(transaction) };
      await transaction.tagLayer.createMany({
        data: folded.map(({ field, layout }) => ({
          tagId: id,
          allocationId: allocation,
          field,
          layout,
          ...state,
        })),
      });
      await replaceEarlierTag(transaction, undo.jobId, {
        id,
        layers: folded,
        loaded: { ...loaded, ...extent },
      });
    });
  }
}
