// What an erasure has only hidden is removed here. A code that is left in a stored set then stands for nobody.

import { chunk } from "es-toolkit";
import { z } from "zod";
import { activeLinks } from "#activation/packages/read-links";
import { mergeLayers } from "#engine/layers/compaction/job";
import { planPurge } from "#engine/layers/compaction/plan";
import { pastHoldsErased, tendHistory } from "#engine/layers/history/upkeep";
import { bitmapOf } from "#engine/rules/membership";
import { SetBuilder } from "#engine/rules/sets";
import { purgeEvents } from "#ingest/events/purge";
import { purgeLinks } from "#ingest/identity/tidy";
import { dropOutdatedSamples } from "#ingest/quality/record";
import { purgeCopies } from "#ingest/sources/copies/upkeep";
import { deleteErasedFeatures } from "#insight/metrics/privacy";
import { systemActor } from "#kernel/actor/actor";
import type { Catalog } from "#kernel/catalog/catalog";
import { loadCatalog } from "#kernel/catalog/load";
import type { JobContext } from "#kernel/jobs/context";
import { defineJob } from "#kernel/jobs/define";
import { enqueueJob } from "#kernel/jobs/enqueue";
import type { Stores } from "#kernel/stores";
import { removeLooseFiles } from "#kernel/uploads/loose";
import { discardRejectedRows, discardUploads, unmatchedRowsOf } from "#kernel/uploads/retention";
import type { Transaction } from "#platform/db/types";
import { layerTable } from "#platform/warehouse/schema";
import { raw, type Sql, sql } from "#platform/warehouse/sql";
import { notice } from "#shared/notices";
import { rebuildAffected } from "./packages";

const PAUSE_MS = 60 * 60_000;
const IDS_PER_STATEMENT = 50_000;

async function rewriteLayers(context: JobContext): Promise<Catalog> {
  for (;;) {
    const catalog = await loadCatalog(context.stores.db);
    const merges = planPurge(catalog);
    if (merges.length === 0) return catalog;
    for (const [index, merge] of merges.entries()) {
      const progress: JobContext["progress"] = (fraction) =>
        context.progress((0.8 * (index + fraction)) / merges.length, notice("erasure.purging"));
      await mergeLayers({ ...context, progress }, catalog, merge);
    }
  }
}

/** The log still says who looked somebody up and when, but no longer whom. */
async function scrubAuditLog({ db }: Stores, ids: string[]): Promise<void> {
  await db.$executeRaw`
    UPDATE "AuditEntry" SET "subjectId" = 'erased', after = NULL
    WHERE "subjectType" = 'user' AND ("subjectId" = ANY(${ids}::text[]) OR after -> 'found' ?| ${ids}::text[])`;
}

async function deleteRows({ stores, signal }: JobContext, { workspace }: Catalog): Promise<void> {
  const { db, warehouse } = stores;
  const erased = bitmapOf(new SetBuilder(workspace.everyone).erased, warehouse.buckets);
  const isPurged = sql`code IN (SELECT code FROM ${warehouse.local(raw("purged_codes"))})`;
  // A layer that was rewritten is kept a while for its readers, but the erased users' rows are deleted from it now if it holds identifiers.
  const replaced = await db.allocation.findMany({
    where: {
      purpose: "segment",
      cleanOf: { lt: workspace.erasures },
      identifierLayers: { some: { small: null } },
    },
  });
  for (const shard of warehouse.shards) {
    await shard.run(
      sql`INSERT INTO purged_codes SELECT code FROM (SELECT arrayJoin(bitmapToArray(${erased})) AS code) WHERE NOT ${isPurged}`,
      { signal },
    );
    const rows = await shard.rows<{ id: string }>(
      sql`SELECT id FROM dictionary WHERE ${isPurged}`,
      { signal },
    );
    if (rows.length === 0) continue;
    const ids = rows.flatMap(({ id }) => (id.includes("\0") ? [] : id));
    for (const some of chunk(ids, IDS_PER_STATEMENT)) await scrubAuditLog(stores, some);
    const blanked = (column: string): Sql =>
      sql`${raw(column)} = arrayMap((own, code) -> if(${isPurged}, [], own), ${raw(column)}, codes)`;
    await shard.run(
      sql`ALTER TABLE small_layers UPDATE ${blanked("received")}, ${blanked("canonical")}
        WHERE notEmpty(received) AND arrayExists(code -> ${isPurged}, codes)`,
      { signal, settings: { mutations_sync: 1 } },
    );
    const layerTables = replaced.map(({ id }) => layerTable(id));
    const others = ["withheld_ids", "suppressed_users", "own_values", "aliases", "dictionary"].map(
      raw,
    );
    for (const table of [...layerTables, ...others]) {
      await shard.run(sql`ALTER TABLE ${table} DELETE WHERE ${isPurged}`, {
        signal,
        settings: { mutations_sync: 1 },
      });
    }
  }
}

/** Any upload from before the erasure may name the erased users. Returns false if a job still needs one. */
async function deleteUploads(transaction: Transaction, erasures: number): Promise<boolean> {
  const { createdAt } = await transaction.erasure.findUniqueOrThrow({
    where: { number: erasures },
  });
  const earlier = { createdAt: { lte: createdAt } };
  const inUse = await transaction.$queryRaw<{ id: string }[]>`
    SELECT input ->> 'uploadId' AS id FROM "Job" WHERE state IN ('queued', 'running') AND input ? 'uploadId'`;
  const begunEarlier = await transaction.job.findMany({
    where: { ...earlier, finishedAt: { gt: createdAt } },
    select: { id: true },
  });
  await discardUploads(transaction, { ...earlier, id: { notIn: inUse.map(({ id }) => id) } });
  const ofJobs = begunEarlier.flatMap(({ id }) => [id, unmatchedRowsOf(id)]);
  await discardRejectedRows(transaction, { OR: [earlier, { jobId: { in: ofJobs } }] });
  return (await transaction.upload.count({ where: earlier })) === 0;
}

export const purgeJob = defineJob({
  kind: "purge",
  lane: "bulk",
  scope: "privacy:write",
  input: z.object({}),
  async run(context): Promise<unknown> {
    const { stores } = context;
    const catalog = await rewriteLayers(context);
    const { erasures } = catalog.workspace;
    context.progress(0.8, notice("erasure.purging"));
    await tendHistory({ ...context, progress() {} });
    await deleteRows(context, catalog);
    await purgeLinks(stores, context.signal);
    await purgeEvents(stores.warehouse, context.signal);
    await purgeCopies(stores, context.signal);
    await dropOutdatedSamples(stores.db);
    await deleteErasedFeatures(stores, context.signal);
    const isComplete = await stores.db.$transaction((transaction) =>
      deleteUploads(transaction, erasures),
    );
    await removeLooseFiles(stores);
    const { warnings } = await rebuildAffected({ ...context, progress() {} });
    return context.finish(async (transaction) => {
      if (isComplete)
        await transaction.workspace.updateMany({
          where: { purged: { lt: erasures } },
          data: { purged: erasures },
        });
      return { warnings };
    });
  },
});

/** Joins a purge that is still waiting, since that one will see the same erasures. */
export async function enqueuePurge(transaction: Transaction): Promise<{ jobId: string }> {
  const waiting = await transaction.job.findFirst({
    where: { kind: purgeJob.kind, state: "queued" },
  });
  return waiting
    ? { jobId: waiting.id }
    : enqueueJob(transaction, systemActor, purgeJob, {}, "Erased users");
}

/** Takes up what a job that failed or was cancelled has left undone. */
export async function purgeIfDue(stores: Stores, now = new Date()): Promise<void> {
  const { db } = stores;
  const catalog = await stores.catalog.read();
  if (catalog.workspace.erasures === 0) return;
  const { erasures, purged } = await db.workspace.findFirstOrThrow();
  const linked = { links: { some: activeLinks(now) } };
  const unserved = await db.package.count({
    where: { builtAt: { not: null }, expiredAt: null, cleanOf: { lt: erasures }, ...linked },
  });
  const isClean = planPurge(catalog).length === 0 && !pastHoldsErased(catalog);
  if (purged >= erasures && unserved === 0 && isClean) return;
  const inTheWay = await db.job.count({
    where: {
      OR: [
        { kind: { in: ["erase", purgeJob.kind] }, state: { in: ["queued", "running"] } },
        { kind: purgeJob.kind, finishedAt: { gt: new Date(now.getTime() - PAUSE_MS) } },
      ],
    },
  });
  if (inTheWay > 0) return;
  await enqueuePurge(db);
  stores.jobs.wake();
}
