import { chunk, partition } from "es-toolkit";
import { applyRetention } from "#activation/packages/retention";
import { purgeIfDue } from "#admin/privacy/erasure/purge";
import { cleanBatches } from "#engine/event-store/batches";
import { dropLeftViews } from "#engine/user-sql/views";
import { tidyOwnValues } from "#ingest/identity/tidy";
import { findHeld, type Held } from "#ingest/publishing/undo";
import { GRACE_MS } from "#kernel/allocations/draft";
import { dropFields, dropUnfinishedTables, sweep } from "#kernel/allocations/sweep";
import type { Stores } from "#kernel/stores";
import { removeLooseFiles } from "#kernel/uploads/loose";
import { discardOrphanedFiles } from "#kernel/uploads/orphans";
import { discardOldUploads } from "#kernel/uploads/retention";
import { forgetOldCalls } from "#kernel/webhooks/send";
import { screenNewUsers } from "#library/suppression/screen";
import { databaseNow } from "#platform/db/lease";
import { type Poller, startPolling } from "#platform/runtime/poll";
import { runEveryStep } from "#platform/runtime/steps";
import { isPooled } from "#platform/warehouse/schema";

const PAUSE_MS = 5 * 60_000;
/** Tracking leaves thousands of allocations, and one statement for them all would hold up the embedded database. */
const ALLOCATIONS_PER_STATEMENT = 50;

/** An identifier that was replaced may still be the only sign that its user has opted out. */
const SCREENED = { screenedFor: { not: null } };

/** The past of a tag with a history is made of retired layers. */
const IN_NO_PAST = { days: { none: {} } };

/** The moments before which nobody can still hold an allocation, and what a rollback needs. */
async function findLimits(
  { db }: Stores,
  now: Date,
): Promise<{ horizon: Date; retired: { retiredAt: { lt: Date } }; held: Held }> {
  // A running job may hold a catalog as old as its start.
  const oldestJob = await db.job.findFirst({
    where: { state: "running" },
    orderBy: { startedAt: "asc" },
  });
  const horizon = oldestJob?.startedAt ?? now;
  const retired = { retiredAt: { lt: new Date(horizon.getTime() - GRACE_MS) } };

  // This may be read before the deletion, since whatever a later import keeps for a rollback is retired too recently to be freed.
  const held = await findHeld(db, new Date(now.getTime() - GRACE_MS));
  return { horizon, retired, held };
}

async function forgetAllocations(stores: Stores, now: Date): Promise<void> {
  const { db } = stores;
  const { horizon, retired, held } = await findLimits(stores, now);
  const candidates = await db.allocation.findMany({
    where: {
      id: { notIn: held.allocations },
      OR: [
        { keepUntil: { lt: now } },
        { purpose: "lines" },
        { purpose: "segment", publishedAt: retired.retiredAt },
      ],
    },
    select: { id: true },
  });
  for (const some of chunk(candidates, ALLOCATIONS_PER_STATEMENT)) {
    await db.allocation.deleteMany({
      where: {
        id: { in: some.map(({ id }) => id) },
        OR: [
          { keepUntil: { lt: horizon } },
          { keepUntil: { lt: now }, publishedAt: null },
          {
            purpose: "lines",
            keepUntil: null,
            packages: { none: {} },
            holdings: { none: {} },
            changeSet: null,
            trim: null,
            syncs: { none: {} },
            syncPlan: null,
          },
          {
            purpose: "segment",
            publishedAt: retired.retiredAt,
            // `every` alone would let a live layer through, because its null compares as unknown.
            tagLayers: { none: { retiredAt: null }, every: { ...retired, ...IN_NO_PAST } },
            identifierLayers: { none: { retiredAt: null }, every: { ...retired, ...SCREENED } },
          },
        ],
      },
    });
  }
}

async function dropRetiredLayers(stores: Stores, now: Date): Promise<void> {
  const { db, warehouse } = stores;
  const { retired, held } = await findLimits(stores, now);
  const select = { allocationId: true, field: true, small: true };
  const layers = [
    ...(await db.tagLayer.findMany({ where: { ...retired, ...IN_NO_PAST }, select })),
    ...(await db.identifierLayer.findMany({ where: { ...retired, ...SCREENED }, select })),
  ]
    .map(({ allocationId, ...layer }) => ({ ...layer, allocation: allocationId }))
    .filter(({ allocation, field }) => !held.hasLayer(allocation, field));
  // Deleting from a pool costs the same for one layer as for many.
  const [pooled, others] = partition(layers, ({ allocation }) => isPooled(allocation));
  await runEveryStep(
    [pooled, ...others.map((layer) => [layer])].map((together) => async () => {
      await dropFields(warehouse, together);
      for (const some of chunk(together, ALLOCATIONS_PER_STATEMENT)) {
        const OR = some.map(({ allocation, field }) => ({ allocationId: allocation, field }));
        await db.tagLayer.deleteMany({ where: { OR } });
        await db.identifierLayer.deleteMany({ where: { OR } });
      }
    }),
  );
}

/** Frees what nothing points to any more and no reader can still hold. */
export async function collect(stores: Stores, at?: Date): Promise<void> {
  const now = at ?? (await databaseNow(stores.db));
  return runEveryStep([
    () => applyRetention(stores, now),
    () => screenNewUsers(stores),
    () => forgetAllocations(stores, now),
    () => sweep(stores),
    () => dropUnfinishedTables(stores.warehouse, now),
    () => dropLeftViews(stores.warehouse, now),
    () => dropRetiredLayers(stores, now),
    () => discardOldUploads(stores, now),
    () => discardOrphanedFiles(stores),
    () => removeLooseFiles(stores, now),
    () => forgetOldCalls(stores, now),
    () => cleanBatches(stores, now),
    () => tidyOwnValues(stores, now),
    () => purgeIfDue(stores, now),
  ]);
}

export function startCollector(stores: Stores): Poller {
  return startPolling(PAUSE_MS, "Old data was not collected", () => collect(stores), {
    firstPauseMs: 0,
  });
}
