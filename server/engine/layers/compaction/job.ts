import { sumBy } from "es-toolkit";
import { z } from "zod";
import type { Actor } from "#kernel/actor/actor";
import { keepAllocation } from "#kernel/allocations/draft";
import type { Catalog, Layer } from "#kernel/catalog/catalog";
import { changeCatalog } from "#kernel/catalog/change";
import { loadCatalog } from "#kernel/catalog/load";
import type { JobContext, WriteContext } from "#kernel/jobs/context";
import { defineJob } from "#kernel/jobs/define";
import { commitJobs, enqueueJob } from "#kernel/jobs/enqueue";
import { Overtaken, retryIfOvertaken } from "#kernel/jobs/overtaken";
import type { Stores } from "#kernel/stores";
import { databaseNow } from "#platform/db/lease";
import type { Transaction } from "#platform/db/types";
import { log } from "#platform/runtime/log";
import { holdingTracking } from "../../event-store/batches";
import { bytesOfSet, membersKey, membersOfField } from "../../resident/members";
import { holdErased } from "../../rules/layers";
import { countedParts } from "../keep-warm";
import { type Run, withRunOn } from "../run";
import { type Extent, measureLayers } from "../totals";
import { Workbench } from "../workbench";
import { type Merge, mergedLayers, planFlattening, planMerges } from "./plan";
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
export async function swapLayers(
  transaction: Transaction,
  merge: Merge,
  { allocation: allocationId, users, tags, identifiers }: MergedLayer,
  cleanOf: number,
): Promise<void> {
  const merged = { allocationId: { in: [...merge.allocations] } };
  const newest = { where: { allocationId: merge.allocations.at(-1) }, select: { revision: true } };
  const data = { retiredAt: await databaseNow(transaction) };
  const { tagLayer, identifierLayer } = transaction;
  // All the layers of one allocation have the same revision.
  const { revision } = await (tags.length > 0
    ? tagLayer.findFirstOrThrow(newest)
    : identifierLayer.findFirstOrThrow(newest));
  await tagLayer.updateMany({
    where: { tagId: { in: tags.map(({ id }) => id) }, ...merged },
    data,
  });
  await tagLayer.createMany({
    data: tags.map(({ id, field, layout }) => ({
      tagId: id,
      allocationId,
      field,
      revision,
      layout,
    })),
  });
  const typeId = { in: identifiers.map(({ type }) => type.id) };
  await identifierLayer.updateMany({ where: { typeId, ...merged }, data });
  await identifierLayer.createMany({
    data: identifiers.map(({ type, field }) => ({
      typeId: type.id,
      allocationId,
      field,
      revision,
    })),
  });
  await keepAllocation(transaction, allocationId, users, cleanOf);
}

/** By a tag's ID: its figures once the merge is through, and the layers that they were measured on. */
type Extents = Map<number, Extent & { readonly stamp: string }>;

function stampOf(catalog: Catalog, id: number): string {
  const { layers = [] } = catalog.tags.find((tag) => tag.id === id) ?? {};
  return layers.map(({ allocation }) => allocation).join();
}

/** Leaving out the erased changes a tag's figures, and so may refolding. Those that `extents` has right are skipped. */
async function measurePurged(
  { stores, options }: Run,
  merge: Merge,
  written: MergedLayer,
  extents: Extents,
): Promise<void> {
  const purged = written.tags.filter(({ tag }) => merge.refolds || holdErased(tag.layers));
  if (purged.length === 0) return;
  const catalog = await loadCatalog(stores.db, await stores.catalog.read());
  for (const { id, field, layout } of purged) {
    const stamp = stampOf(catalog, id);
    if (extents.get(id)?.stamp === stamp) continue;
    const layers = (catalog.tags.find((tag) => tag.id === id)?.layers ?? []).flatMap((layer) => {
      if (layer.allocation === merge.allocations.at(-1))
        return { allocation: written.allocation, field, touched: written.users, layout };
      return merge.allocations.includes(layer.allocation) ? [] : layer;
    });
    extents.set(id, {
      ...(await measureLayers(stores.warehouse, catalog, layers, options)),
      stamp,
    });
  }
}

/** A count waits for the small parts that memory lacks, so those are read before the swap. Large ones only begin to be. */
function warmMerged({ stores, catalog, options }: Run, written: MergedLayer): Promise<void> {
  const {
    memory: { residence },
    warehouse,
  } = stores;
  const { allocation, users: touched } = written;
  const { everyone, codeEnd } = catalog.workspace;
  const parts = written.tags
    .filter(({ tag }) => tag.layers.some((layer) => residence.has(membersKey(layer))))
    .flatMap(({ tag, field, layout }) => {
      const layer = { allocation, field, touched, layout };
      return countedParts({ ...tag, layers: [layer] }, codeEnd);
    });
  if (parts.length > 0)
    parts.push(membersOfField({ allocation, field: 0 }, bytesOfSet(touched, codeEnd)));
  return residence.using(parts, { warehouse, everyone, options }, () => {});
}

/** A merge of up to this many cells is pooled, so that a stream of them leaves few files. */
const MOST_POOLED_CELLS = 4_000_000;

function cellsOf(merge: Merge): number {
  return sumBy([...merge.tags, ...merge.identifierTypes], ({ layers }) =>
    sumBy(mergedLayers<Layer>(merge, layers), ({ touched }) => touched),
  );
}

/** Changes no answer, unless it refolds. Returns false, having changed nothing, if an import replaced a layer first. */
export function mergeLayers(
  context: WriteContext,
  catalog: Catalog,
  merge: Merge,
): Promise<boolean> {
  const { stores, signal } = context;
  return withRunOn(context, catalog, async (run) => {
    const allocation = await run.draft("segment", cellsOf(merge) <= MOST_POOLED_CELLS);
    const written = await writeMerged(new Workbench(run, allocation), merge);
    const extents: Extents = new Map();
    await measurePurged(run, merge, written, extents);
    await warmMerged(run, written).catch((error: unknown) =>
      log.warn({ err: error }, "A merged layer was not loaded into memory"),
    );

    async function swap(): Promise<boolean> {
      await measurePurged(run, merge, written, extents);
      signal.throwIfAborted();
      return changeCatalog(stores, async (transaction) => {
        const current = await loadCatalog(transaction, catalog);
        if (!isStillWanted(current, merge)) return false;
        for (const [id, { stamp, ...data }] of extents) {
          if (stamp !== stampOf(current, id)) throw new Overtaken();
          await transaction.tag.update({ where: { id }, data });
        }
        await swapLayers(transaction, merge, written, catalog.workspace.erasures);
        return true;
      });
    }
    // Tracking would keep outdating the figures, so it waits while those that it has changed are measured again.
    return extents.size > 0 ? holdingTracking(run, () => retryIfOvertaken(stores, swap)) : swap();
  });
}

export const compactJob = defineJob({
  kind: "compact",
  lane: "bulk",
  scope: "imports:write",
  input: z.object({ fewestLayers: z.int().min(2), flattens: z.boolean().optional() }),
  async run(context, { fewestLayers, flattens }): Promise<{ layersRemoved: number }> {
    const catalog = await loadCatalog(context.stores.db, await context.stores.catalog.read());
    const merges = flattens ? planFlattening(catalog) : planMerges(catalog, fewestLayers);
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
