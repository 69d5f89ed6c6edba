// Keeps tags' pasts small: a day that is over keeps only its changes, and one that is too old goes. No answer changes.

import { z } from "zod";
import { systemActor } from "#kernel/actor/actor";
import { keepAllocation } from "#kernel/allocations/draft";
import type { Catalog, CatalogTag, TagLayer } from "#kernel/catalog/catalog";
import { changeCatalog } from "#kernel/catalog/change";
import { dropDays, editHistory } from "#kernel/catalog/days";
import { earliestDay, layersAsOf, type PastDay } from "#kernel/catalog/history";
import { loadCatalog } from "#kernel/catalog/load";
import type { WriteContext } from "#kernel/jobs/context";
import { defineJob } from "#kernel/jobs/define";
import { startJob } from "#kernel/jobs/enqueue";
import { isUnderWayOrResting } from "#kernel/jobs/resting";
import type { Stores } from "#kernel/stores";
import { databaseNow } from "#platform/db/lease";
import type { Transaction } from "#platform/db/types";
import { today } from "#shared/values";
import { holdErased } from "../../rules/layers";
import { writeMerged } from "../compaction/write";
import { type Workbench, withWorkbench } from "../workbench";
import { writeChanges } from "./changes";

interface Step {
  readonly tag: CatalogTag;
  readonly own: PastDay;
  readonly task: "expire" | "reduce" | "purge";
}

function haveSameLayers(left: readonly TagLayer[], right: readonly TagLayer[]): boolean {
  const named = (layers: readonly TagLayer[]): string => layers.map((own) => own.allocation).join();
  return named(left) === named(right);
}

/** What is due, oldest day first for each tag. A day is over once a later one has been opened. */
function planSteps({ whole }: Catalog): Step[] {
  const day = today(new Date(), whole.workspace.timeZone);
  return whole.tags.flatMap((tag) => {
    const { past } = tag;
    if (!past) return [];
    const earliest = earliestDay(tag, past, day);
    return past.days.flatMap((own): Step | [] => {
      if (own.day <= earliest) return { tag, own, task: "expire" };
      if (own.isWhole && own !== past.days.at(-1)) return { tag, own, task: "reduce" };
      return holdErased(own.layers) ? { tag, own, task: "purge" } : [];
    });
  });
}

export function pastHoldsErased({ whole }: Catalog): boolean {
  return whole.tags.some(({ past }) => past?.days.some(({ layers }) => holdErased(layers)));
}

/** One layer that says what a day's `layers` do. */
export async function writeWithoutErased(
  bench: Workbench,
  tag: CatalogTag,
  layers: readonly TagLayer[],
): Promise<TagLayer | undefined> {
  const { allocation, users, tags } = await writeMerged(bench, {
    allocations: layers.map((layer) => layer.allocation),
    tags: [{ ...tag, layers, multiple: tag.kind === "choice" }],
    identifierTypes: [],
  });
  return tags.map(({ field, layout }) => ({ allocation, field, layout, touched: users }))[0];
}

/** Part of a transaction that changes the catalog. It puts one layer in the place of the day's, or none. */
export async function putDay(
  transaction: Transaction,
  catalog: Catalog,
  tag: CatalogTag,
  own: PastDay,
  layer: TagLayer | undefined,
  isWhole: boolean,
): Promise<void> {
  // Meanwhile the history may have been switched off, or an unchanged day moved on to a later date.
  const current = await transaction.tagDay.findUnique({ where: { id: own.id } });
  if (!current) return;
  await dropDays(transaction, { id: own.id });
  await editHistory(transaction, tag.id);
  const day = { day: current.day, isWhole, shape: own.shape };
  if (layer) await addDay(transaction, catalog, tag, day, layer);
}

/** As `putDay`, for a day that the history does not have. */
export async function addDay(
  transaction: Transaction,
  { workspace }: Catalog,
  { id: tagId }: CatalogTag,
  day: Pick<PastDay, "day" | "isWhole" | "shape">,
  layer: TagLayer,
): Promise<void> {
  const { allocation: allocationId, field, layout, touched } = layer;
  await keepAllocation(transaction, allocationId, touched, workspace.erasures);
  // It is retired from the start, since it is no part of the tag's present.
  const retiredAt = await databaseNow(transaction);
  await transaction.tagLayer.create({
    data: { tagId, allocationId, field, layout, revision: 0, retiredAt },
  });
  const layers = { createMany: { data: [{ tagId, allocationId }] } };
  await transaction.tagDay.create({
    data: { tagId, ...day, layers },
  });
}

async function replaceLayers(bench: Workbench, { tag, own, task }: Step): Promise<void> {
  const layer = await (task === "purge"
    ? writeWithoutErased(bench, tag, own.layers)
    : writeChanges(bench, tag, own.layers, layersAsOf(tag, own.day)));
  bench.signal.throwIfAborted();
  await changeCatalog(bench.stores, (transaction) =>
    putDay(transaction, bench.catalog, tag, own, layer, own.isWhole && task === "purge"),
  );
}

/** A longer keeping may have been chosen meanwhile, so what is due is settled in the transaction. */
function expireDays(stores: Stores, earlier: Catalog): Promise<void> {
  return changeCatalog(stores, async (transaction) => {
    const steps = planSteps(await loadCatalog(transaction, earlier));
    const lastDays = new Map(
      steps.flatMap(({ tag, own, task }) => (task === "expire" ? [[tag, own.day] as const] : [])),
    );
    for (const [{ id: tagId, past }, day] of lastDays) {
      await dropDays(transaction, { tagId, day: { lte: day } });
      await editHistory(transaction, tagId, { since: Math.max(day, past?.since ?? day) });
    }
  });
}

/** Afterwards no tag's past holds a user of an erasure that came before. */
export async function tendHistory(context: WriteContext): Promise<void> {
  const { stores } = context;
  let catalog = await loadCatalog(stores.db, await stores.catalog.read());
  if (!catalog.tags.some(({ past }) => past)) return;
  // This also opens the day, if nothing else has.
  await expireDays(stores, catalog);
  for (let done = 0; ; done++) {
    catalog = await loadCatalog(stores.db, catalog);
    const steps = planSteps(catalog);
    const [step] = steps;
    if (!step) return;
    const progress: WriteContext["progress"] = (fraction, doing) =>
      context.progress((done + fraction) / (done + steps.length), doing);
    await (step.task === "expire"
      ? expireDays(stores, catalog)
      : withWorkbench({ ...context, progress }, catalog, "segment", (bench) =>
          replaceLayers(bench, step),
        ));
  }
}

export const tendHistoryJob = defineJob({
  kind: "tend-history",
  lane: "bulk",
  scope: "tags:write",
  input: z.object({}),
  run: (context) => tendHistory(context).then(() => ({})),
});

export async function tendHistoryIfDue(stores: Stores): Promise<{ jobId: string } | undefined> {
  const catalog = await stores.catalog.read();
  const day = today(new Date(), catalog.workspace.timeZone);
  // A day that is over needs no later one to be due, if the tag changed on it.
  const hasEnded = catalog.tags.some(({ past, layers }) => {
    const last = past?.days.at(-1);
    return last?.isWhole && last.day < day && !haveSameLayers(last.layers, layers);
  });
  if (!hasEnded && planSteps(catalog).every(({ task }) => task === "purge")) return undefined;
  return (await isUnderWayOrResting(stores.db, { kind: tendHistoryJob.kind }))
    ? undefined
    : startJob(stores, systemActor, tendHistoryJob, {}, "Tag history");
}
