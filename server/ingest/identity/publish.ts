// Publishes a regrouping as one load.

import { type Batch, hideBatch, holdingTracking, withBatch } from "#engine/event-store/batches";
import { compactJob } from "#engine/layers/compaction/job";
import { tendHistory } from "#engine/layers/history/upkeep";
import { foresee } from "#engine/layers/outcome";
import { type Run, withRunOn } from "#engine/layers/run";
import { systemActor } from "#kernel/actor/actor";
import { keepAllocation, retireAllocation } from "#kernel/allocations/draft";
import type { Catalog, Layer } from "#kernel/catalog/catalog";
import { finishByChangingCatalog } from "#kernel/catalog/change";
import { type Grouping, groupingSchema } from "#kernel/catalog/grouping";
import { loadCatalog, readRevision } from "#kernel/catalog/load";
import { type WriteContext, withoutProgress } from "#kernel/jobs/context";
import { enqueueJob } from "#kernel/jobs/enqueue";
import { Overtaken, retryIfOvertaken } from "#kernel/jobs/overtaken";
import { readList } from "#library/suppression/list";
import { screenUsers } from "#library/suppression/screen";
import type { Transaction } from "#platform/db/types";
import { type Notice, notice } from "#shared/notices";
import { stampPolicies } from "../publishing/parts/policies";
import { commit, STEP } from "../publishing/publish";
import { TagGate } from "../publishing/tag-gate";
import { findReloaded, readUndo } from "../publishing/undo";
import { rewritePasts } from "./past";
import {
  catchUp,
  publicationOf,
  type Regrouping,
  stampOfEvents,
  type Written,
  withWritten,
} from "./regroup";

const LARGE_SHARE = 0.01;

export interface Committed {
  readonly warnings: readonly Notice[];
  /** What was published until then. */
  readonly before: Catalog;
  readonly batches: { readonly batch: number; readonly lastBatch: number };
}

/** The caller's own part of the transaction. */
type Conclusion<Result> = (transaction: Transaction, committed: Committed) => Promise<Result>;

/** All that a regrouping reads. */
function stampOf(catalog: Catalog): string {
  const { workspace, tags, identifierTypes } = catalog;
  const allocationsOf = (owner: { layers: readonly Layer[] }): number[] =>
    owner.layers.map(({ allocation }) => allocation);
  return JSON.stringify([
    workspace.everyoneStamp,
    stampOfEvents(catalog),
    [...tags, ...identifierTypes].map(allocationsOf),
    stampPolicies(catalog),
  ]);
}

/** A merge that is undone again leaves the last import as it was, so it can still be rolled back then. */
async function spareRollback(
  transaction: Transaction,
  { links, since }: Regrouping,
  { workspace }: Catalog,
): Promise<void> {
  const undo = await readUndo(transaction);
  if (!undo || !links || (workspace.grouping?.revision ?? 0) > undo.revision) return;
  const isOfEarlier = { lastBatch: since, createdAt: { lt: undo.createdAt } };
  if (since !== undefined && (await transaction.merge.count({ where: isOfEarlier })) > 0) return;
  if (await findReloaded(transaction, undo, workspace.revision + 1)) return;
  await transaction.importUndo.updateMany({ data: { revision: await readRevision(transaction) } });
}

async function keepGrouping(
  transaction: Transaction,
  written: Written,
  last: Batch,
): Promise<void> {
  const { bench, mirror } = written;
  const { absorbed, parts } = written.grouping;
  const before = bench.catalog.workspace.grouping;
  const revision = await readRevision(transaction);
  const policies = stampPolicies(bench.catalog);
  const grouping: Grouping = { absorbed, parts, mirror, batch: last.number, revision, policies };
  for (const { allocation, users } of [absorbed, parts])
    await keepAllocation(transaction, allocation, users);
  for (const { allocation } of before ? [before.absorbed, before.parts] : [])
    await retireAllocation(transaction, allocation);
  if (before && before.mirror !== mirror) await hideBatch(transaction, before.mirror);
  for (const batch of [written.batch, last]) await batch.commit(transaction);
  await transaction.eventName.updateMany({ data: { revision } });
  await transaction.workspace.updateMany({ data: { grouping: groupingSchema.encode(grouping) } });
}

/** A count through two layers costs more than through one, which a large merge must not leave behind for good. */
async function flattenIfLarge(
  transaction: Transaction,
  { bench, newLayer }: Written,
): Promise<void> {
  const { everyone } = bench.catalog.workspace;
  const fewest = Math.max(everyone.users, bench.stores.warehouse.buckets.size) * LARGE_SHARE;
  if (newLayer.users < fewest || newLayer.tags.length === 0) return;
  await enqueueJob(
    transaction,
    systemActor,
    compactJob,
    { fewestLayers: 2, flattens: true },
    "Tag updates",
  );
}

/** A new layer of identifiers must be searched for opt-outs under the grouping that it was loaded in. */
async function screen(run: Run): Promise<void> {
  await screenUsers(run, await readList(run.stores.db));
}

function tryToPublish<Result>(
  written: Written,
  gate: TagGate,
  conclude: Conclusion<Result>,
): Promise<Result> {
  const { bench } = written;
  const { stores, signal } = bench;
  // It writes every tag, whichever of them the actor may see.
  const trusted = {
    ...withoutProgress(bench),
    actor: { ...bench.actor, scopes: systemActor.scopes },
  };
  return withBatch(stores, "import", signal, async (last) =>
    withRunOn(bench, await loadCatalog(stores.db, bench.catalog), async (run) => {
      const { catalog } = run;
      const publication = publicationOf(written, await catchUp(run, written, last.number));
      await screen(run);
      const outcome = await foresee(run, catalog, publication);
      const prepared = {
        catalog,
        publication,
        outcome,
        passage: await gate.pass(catalog, outcome),
      };
      return finishByChangingCatalog(run, (transaction) =>
        commit(transaction, trusted, prepared, async (_, { before, warnings }) => {
          if (stampOf(before) !== stampOf(catalog)) throw new Overtaken(STEP);
          await keepGrouping(transaction, written, last);
          await flattenIfLarge(transaction, written);
          await spareRollback(transaction, written.regrouping, catalog);
          const batches = { batch: written.batch.number, lastBatch: last.number };
          return conclude(transaction, { warnings, before, batches });
        }),
      );
    }),
  );
}

/** `prepare` is given what was written, ahead of the transaction. It throws `Overtaken` if the plan is out of date. */
export async function publishRegrouping<Result>(
  context: WriteContext,
  regrouping: Regrouping,
  prepare: (written: Written) => Promise<Conclusion<Result>>,
): Promise<Result> {
  if (regrouping.since !== undefined) await tendHistory(withoutProgress(context));
  return withWritten(context, regrouping, async (written) => {
    const { bench, newLayer } = written;
    const swaps = await rewritePasts(written);
    context.progress(0.9, notice("import.publishing"));
    // Tracking waits while this publishes, so the slow parts are done once beforehand.
    const concludeOwn = await prepare(written);
    const conclude: Conclusion<Result> = async (transaction, committed) => {
      for (const swap of swaps) await swap(transaction, committed.before);
      return concludeOwn(transaction, committed);
    };
    await screen(bench);
    const publication = publicationOf(written, { newLayer });
    const gate = await TagGate.open(
      context,
      publication,
      written.fields.tags.map(({ key }) => ({ name: key })),
    );
    await gate.rehearse((run) => foresee(run, run.catalog, publication));
    return holdingTracking(context, () =>
      retryIfOvertaken(context.stores, () => tryToPublish(written, gate, conclude), STEP),
    );
  });
}
