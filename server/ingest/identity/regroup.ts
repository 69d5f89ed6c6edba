// Changes who is merged: writes the grouping, the layer and the copies of events, and publishes them as one load.
import { type Batch, hideBatch, holdingTracking, withBatch } from "#engine/event-store/batches";
import { foresee, type Outcome, type Publication } from "#engine/layers/outcome";
import { type Run, withRunOn } from "#engine/layers/run";
import { openWorkbench, type Workbench } from "#engine/layers/workbench";
import { systemActor } from "#kernel/actor/actor";
import { keepAllocation, retireAllocation } from "#kernel/allocations/draft";
import type { Catalog, Layer } from "#kernel/catalog/catalog";
import { finishByChangingCatalog } from "#kernel/catalog/change";
import { type Grouping, groupingSchema } from "#kernel/catalog/grouping";
import { loadCatalog, readRevision } from "#kernel/catalog/load";
import type { WriteContext } from "#kernel/jobs/context";
import { Overtaken, retryIfOvertaken } from "#kernel/jobs/overtaken";
import { readList } from "#library/suppression/list";
import { screenUsers } from "#library/suppression/screen";
import type { Transaction } from "#platform/db/types";
import { type Sql, sql } from "#platform/warehouse/sql";
import { type Notice, notice } from "#shared/notices";
import { findUnsettled, stampPolicies } from "../parts/policies";
import { commit, STEP } from "../publishing/publish";
import { TagGate } from "../publishing/tag-gate";
import { findReloaded, readUndo } from "../publishing/undo";
import { writeMirrors } from "./events";
import { type NewGrouping, publishedLinks, writeGrouping } from "./grouping";
import { type Fields, listFields, type Regrouped, writeValues } from "./values";

export interface Regrouping {
  /** The catalog that it was planned on. */
  readonly plannedOn: Catalog;
  /** All the links that there are to be, given those `published`. Unset, only unsettled tags are combined again. */
  readonly links?: (published: Sql, batch: number) => Sql;
  /** If it separates users: the batch of the earliest merge that it undoes. */
  readonly since?: number;
  /** What a held load is called. */
  readonly name: string;
  readonly quality?: Publication["quality"];
}

/** All that a regrouping has written. No reader knows of it yet. */
export interface Written extends Regrouped {
  readonly bench: Workbench;
  readonly batch: Batch;
  readonly fields: Fields;
  readonly grouping: NewGrouping;
  readonly mirror: number;
  readonly publication: Publication;
  readonly outcome: Outcome;
}

/** All that a regrouping reads. */
function stampOf(catalog: Catalog): string {
  const { workspace, tags, identifierTypes } = catalog;
  const allocationsOf = (owner: { layers: readonly Layer[] }): number[] =>
    owner.layers.map(({ allocation }) => allocation);
  return JSON.stringify([
    workspace.everyone,
    workspace.grouping?.revision,
    [...workspace.events.names.values()].map(({ revision }) => revision),
    [...tags, ...identifierTypes].map(allocationsOf),
    stampPolicies(catalog),
  ]);
}

/** Loads may come between a plan and its writing, but nothing that takes users away. */
function requireSameUsers({ workspace: then }: Catalog, { workspace: now }: Catalog): void {
  const removals = (stamp: string): string => stamp.slice(stamp.indexOf(","));
  if (removals(then.everyoneStamp) !== removals(now.everyoneStamp)) throw new Overtaken();
}

async function write(run: Run, batch: Batch, regrouping: Regrouping): Promise<Written> {
  const { catalog } = run;
  const { links, since, name, quality } = regrouping;
  const unsettled = findUnsettled(catalog);
  const published = publishedLinks(run);
  const all = links?.(published, batch.number) ?? sql`SELECT * FROM ${published}`;
  const grouping = await writeGrouping(run, all, unsettled.length > 0);
  const bench = await openWorkbench(run, "segment");
  const fields = listFields(catalog, links ? undefined : unsettled);
  const regrouped = await writeValues(bench, fields, grouping, { batch: batch.number, since });
  run.progress(0.75, notice("merge.movingEvents"));
  const mirror = await writeMirrors(bench, grouping, { batch: batch.number, since });
  run.progress(0.9, notice("import.publishing"));
  const publication = {
    newLayer: regrouped.newLayer,
    absorbed: grouping.absorbed,
    replace: false,
    source: { type: "merge", name },
    quality,
  };
  const outcome = await foresee(run, catalog, publication);
  return { ...regrouped, bench, batch, fields, grouping, mirror, publication, outcome };
}

/** Writes the regrouping on top of the current catalog, and hands it to `use`. It is removed unless that commits it. */
export function withWritten<Result>(
  context: WriteContext,
  regrouping: Regrouping,
  use: (written: Written) => Promise<Result>,
): Promise<Result> {
  const { stores, signal } = context;
  return withBatch(stores, "import", signal, async (batch) => {
    const catalog = await loadCatalog(stores.db, regrouping.plannedOn);
    requireSameUsers(regrouping.plannedOn, catalog);
    return withRunOn(context, catalog, async (run) => use(await write(run, batch, regrouping)));
  });
}

/** A merge that is undone again leaves the last import as it was, so it can still be rolled back then. */
async function spareRollback(
  transaction: Transaction,
  { links, since, plannedOn }: Regrouping,
): Promise<void> {
  const undo = await readUndo(transaction);
  if (!undo || !links || (plannedOn.workspace.grouping?.revision ?? 0) > undo.revision) return;
  const isOfEarlier = { batch: since, createdAt: { lt: undo.createdAt } };
  if (since !== undefined && (await transaction.merge.count({ where: isOfEarlier })) > 0) return;
  const revision = await readRevision(transaction);
  if (await findReloaded(transaction, undo, revision)) return;
  await transaction.importUndo.updateMany({ data: { revision } });
}

async function keepGrouping(transaction: Transaction, written: Written): Promise<void> {
  const { catalog } = written.bench;
  const { absorbed, parts } = written.grouping;
  const before = catalog.workspace.grouping;
  const revision = await readRevision(transaction);
  const grouping: Grouping = {
    absorbed,
    parts,
    mirror: written.mirror,
    batch: written.batch.number,
    revision,
    policies: stampPolicies(catalog),
  };
  for (const { allocation, users } of [absorbed, parts])
    await keepAllocation(transaction, allocation, users);
  for (const { allocation } of before ? [before.absorbed, before.parts] : [])
    await retireAllocation(transaction, allocation);
  if (before && before.mirror !== written.mirror) await hideBatch(transaction, before.mirror);
  await written.batch.commit(transaction);
  await transaction.eventName.updateMany({ data: { revision } });
  await transaction.workspace.updateMany({ data: { grouping: groupingSchema.encode(grouping) } });
}

/** The caller's own part of the transaction. */
type Conclusion<Result> = (transaction: Transaction, warnings: Notice[]) => Promise<Result>;

/** `prepare` is given what was written, ahead of the transaction. */
export async function publishRegrouping<Result>(
  context: WriteContext,
  regrouping: Regrouping,
  prepare: (written: Written) => Promise<Conclusion<Result>>,
): Promise<Result> {
  const { stores } = context;
  // A new layer of identifiers is searched for opt-outs under the grouping that it was loaded in.
  async function screen(): Promise<void> {
    const catalog = await loadCatalog(stores.db, regrouping.plannedOn);
    await withRunOn(context, catalog, async (run) => screenUsers(run, await readList(stores.db)));
  }
  async function publish(written: Written): Promise<Result> {
    const { bench, publication, outcome } = written;
    const { catalog } = bench;
    await screen();
    await written.storeOwn();
    const gate = await TagGate.open(context, publication, publication.newLayer.tags);
    await gate.rehearse(async () => outcome);
    const passage = await gate.pass(catalog, outcome);
    const conclude = await prepare(written);
    // It writes every tag, whichever of them the actor may see.
    const trusted = { ...context, actor: { ...context.actor, scopes: systemActor.scopes } };
    return finishByChangingCatalog(context, (transaction) =>
      commit(
        transaction,
        trusted,
        { catalog, publication, outcome, passage },
        async (_, { before, warnings }) => {
          if (stampOf(before) !== stampOf(catalog)) throw new Overtaken(STEP);
          await keepGrouping(transaction, written);
          await spareRollback(transaction, regrouping);
          return conclude(transaction, warnings);
        },
      ),
    );
  }
  await screen();
  return holdingTracking(context, () =>
    retryIfOvertaken(stores, () => withWritten(context, regrouping, publish), STEP),
  );
}
