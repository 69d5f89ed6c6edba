import { z } from "zod";
import type { Actor } from "#kernel/actor/actor";
import { keepAllocation } from "#kernel/allocations/draft";
import type { Catalog, CatalogTag, Layer } from "#kernel/catalog/catalog";
import { changeCatalog } from "#kernel/catalog/change";
import { loadCatalog } from "#kernel/catalog/load";
import type { JobContext, WriteContext } from "#kernel/jobs/context";
import { defineJob } from "#kernel/jobs/define";
import { commitJobs, enqueueJob } from "#kernel/jobs/enqueue";
import type { Stores } from "#kernel/stores";
import { databaseNow } from "#platform/db/lease";
import type { Transaction } from "#platform/db/types";
import { holdErased } from "../../rules/layers";
import { measureTag } from "../totals";
import { withWorkbench } from "../workbench";
import { type Merge, mergedLayers, planMerges } from "./plan";
import { type MergedLayer, writeMerged } from "./write";

/** Layers may have been added on top meanwhile, but none of the merged ones may have gone. */
function isStillWanted(current: Catalog, merge: Merge): boolean {
  const isWhole = (owner: { layers: readonly Layer[] } | undefined): boolean =>
    mergedLayers(merge, owner?.layers ?? []).length === merge.allocations.length;
  return (
    merge.tags.every(({ id }) => isWhole(current.tags.find((tag) => tag.id === id))) &&
    merge.identifierTypes.every(({ id }) =>
      isWhole(current.identifierTypes.find((type) => type.id === id)),
    )
  );
}

/** The new layer takes the place of the newest one that it replaces. */
async function swapLayers(
  transaction: Transaction,
  merge: Merge,
  { allocation: allocationId, users, tags, identifiers }: MergedLayer,
  cleanOf: number,
): Promise<void> {
  const merged = { allocationId: { in: [...merge.allocations] } };
  const newest = { allocationId: merge.allocations.at(-1) };
  const retired = { retiredAt: await databaseNow(transaction) };
  const { tagLayer, identifierLayer } = transaction;
  for (const { id: tagId, field, layout } of tags) {
    const { revision } = await tagLayer.findFirstOrThrow({ where: { tagId, ...newest } });
    await tagLayer.updateMany({ where: { tagId, ...merged }, data: retired });
    await tagLayer.create({ data: { tagId, allocationId, field, revision, layout } });
  }
  for (const { type, field } of identifiers) {
    const typeId = type.id;
    const { revision } = await identifierLayer.findFirstOrThrow({ where: { typeId, ...newest } });
    await identifierLayer.updateMany({ where: { typeId, ...merged }, data: retired });
    await identifierLayer.create({ data: { typeId, allocationId, field, revision } });
  }
  await keepAllocation(transaction, allocationId, users, cleanOf);
}

/** Changes no answer. Returns false, having changed nothing, if an import replaced a layer first. */
export function mergeLayers(
  context: WriteContext,
  catalog: Catalog,
  merge: Merge,
): Promise<boolean> {
  const { stores, signal } = context;
  return withWorkbench(context, catalog, "segment", async (bench) => {
    const written = await writeMerged(bench, merge);
    const extents = new Map<CatalogTag, { users: number; valueCount: number }>();
    for (const tag of merge.tags.filter(({ layers }) => holdErased(layers))) {
      extents.set(tag, await measureTag(stores.warehouse, catalog, tag, { signal }));
    }
    signal.throwIfAborted();
    return changeCatalog(stores, async (transaction) => {
      if (!isStillWanted(await loadCatalog(transaction, catalog), merge)) return false;
      for (const [{ id }, data] of extents) {
        // An import that came meanwhile has counted the tag itself.
        const newer = { retiredAt: null, revision: { gt: catalog.workspace.revision } };
        await transaction.tag.updateMany({ where: { id, layers: { none: newer } }, data });
      }
      await swapLayers(transaction, merge, written, catalog.workspace.erasures);
      return true;
    });
  });
}

export const compactJob = defineJob({
  kind: "compact",
  lane: "bulk",
  scope: "imports:write",
  input: z.object({ fewestLayers: z.int().min(2) }),
  async run(context, { fewestLayers }): Promise<{ layersRemoved: number }> {
    const catalog = await loadCatalog(context.stores.db);
    const merges = planMerges(catalog, fewestLayers);
    let layersRemoved = 0;
    for (const [index, merge] of merges.entries()) {
      const progress: JobContext["progress"] = (fraction, step) =>
        context.progress((index + fraction) / merges.length, step);
      if (await mergeLayers({ ...context, progress }, catalog, merge)) {
        const owners = merge.tags.length + merge.identifierTypes.length;
        layersRemoved += owners * (merge.allocations.length - 1);
      }
    }
    return { layersRemoved };
  },
});

/** Joins a compaction that is still waiting, since that one will see the same layers. */
export function startCompaction(
  stores: Stores,
  actor: Actor,
  fewestLayers = 2,
): Promise<{ jobId: string }> {
  return commitJobs(stores, async (transaction) => {
    const waiting = await transaction.job.findFirst({
      where: { kind: compactJob.kind, state: "queued", input: { equals: { fewestLayers } } },
    });
    return waiting
      ? { jobId: waiting.id }
      : enqueueJob(transaction, actor, compactJob, { fewestLayers }, "Tag updates");
  });
}
