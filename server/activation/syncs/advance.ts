// Starts a run of each sync whose destination no longer holds what it should.

import { systemActor } from "#kernel/actor/actor";
import type { Catalog } from "#kernel/catalog/catalog";
import { commitJobs } from "#kernel/jobs/enqueue";
import type { Stores } from "#kernel/stores";
import { runEveryStep } from "#platform/runtime/steps";
import { isCorralError } from "#shared/errors";
import type { SyncCause } from "#shared/syncs";
import { enqueueSend } from "./start";
import { readFailures } from "./state/failures";
import { findGoal, findPackageId } from "./state/goal";
import { remoteOf, type SyncRow, UNDER_WAY, WITH_PARTS } from "./state/record";

const DAY_MS = 86_400_000;
/** Opt-outs are looked for no more often than this while data changes, and no less often than that while none does. */
const SOONEST_LOOK_MS = 10_000;
const LATEST_LOOK_MS = 5 * 60_000;
const REFUSED_REMOVALS_REST_MS = 3_600_000;
/** So that a slow destination with many syncs leaves room for the others. */
const RUNS_PER_DESTINATION = 4;

interface Look {
  readonly state: string;
  readonly at: number;
  readonly tookMs: number;
}

const looksByWorkspace = new WeakMap<Stores["warehouse"], Map<string, Look>>();

/** Finding a sync's goal takes the engine, so it is done only if something may have changed. */
async function hasGoalMoved(
  stores: Stores,
  { workspace }: Catalog,
  sync: SyncRow,
  now: Date,
): Promise<boolean> {
  const looks = looksByWorkspace.get(stores.warehouse) ?? new Map<string, Look>();
  looksByWorkspace.set(stores.warehouse, looks);
  const state = `${workspace.revision} ${workspace.events.trackedAt}`;
  const last = looks.get(sync.id);
  const pauseMs =
    last?.state === state ? LATEST_LOOK_MS : Math.max(SOONEST_LOOK_MS, 4 * (last?.tookMs ?? 0));
  if (last && Math.abs(now.getTime() - last.at) < Math.min(pauseMs, LATEST_LOOK_MS)) return false;

  const startedAt = performance.now();
  const hasMoved = await findGoal(stores, sync).then(
    (goal) => goal !== undefined && goal.stamp !== sync.stamp,
    // A run meets the same error, and its failure opens an alert.
    (error: unknown) => isCorralError(error) || Promise.reject(error),
  );
  if (!hasMoved)
    looks.set(sync.id, { state, at: now.getTime(), tookMs: performance.now() - startedAt });
  return hasMoved;
}

function isDueForRenewal(sync: SyncRow, now: Date): boolean {
  const { lifetimeDays } = remoteOf(sync);
  if (!lifetimeDays || sync.isPaused || sync.isEmptying) return false;
  return now.getTime() - sync.renewedAt.getTime() > (lifetimeDays / 2) * DAY_MS;
}

async function findCause(
  stores: Stores,
  catalog: Catalog,
  sync: SyncRow,
  now: Date,
): Promise<SyncCause | undefined> {
  const { db } = stores;
  const packageId = sync.isEmptying ? sync.packageId : await findPackageId(db, sync);
  if (packageId === undefined) return undefined;
  const { retryAt, endedAt } = await readFailures(db, sync);
  if (retryAt) return retryAt <= now ? "retry" : undefined;
  if ((sync.destination.throttledUntil ?? now) > now) return undefined;
  if (packageId !== sync.packageId) return "delivery";
  if (sync.wantsResend) return "resend";
  if (isDueForRenewal(sync, now)) return "renewal";
  const unentered = await db.syncPlan.count({
    where: { syncId: sync.id, state: { not: "waiting" } },
  });
  if (unentered > 0) return "followUp";
  if (sync.stamp === null) return sync.isEmptying ? "emptying" : "delivery";
  if (await hasGoalMoved(stores, catalog, sync, now)) return "optOut";
  const restedMs = now.getTime() - (endedAt?.getTime() ?? 0);
  return sync.refusedRemovals > 0 && restedMs > REFUSED_REMOVALS_REST_MS ? "followUp" : undefined;
}

async function advanceSync(stores: Stores, id: string, now: Date): Promise<void> {
  const { db } = stores;
  const underWay = await db.syncRun.findMany({
    where: { job: UNDER_WAY, sync: { destination: { syncs: { some: { id } } } } },
    include: { sync: { select: { jobId: true } } },
  });
  // A run that someone asked for holds the sync only once its delivery has run.
  const sending = underWay.filter(
    ({ cause, jobId, sync }) => cause !== "request" || sync.jobId === jobId,
  );
  if (sending.length >= RUNS_PER_DESTINATION || sending.some(({ syncId }) => syncId === id)) return;
  const sync = await db.sync.findUnique({ where: { id }, include: WITH_PARTS });
  if (!sync) return;
  const catalog = await stores.catalog.read();
  const cause = await findCause(stores, catalog, sync, now);
  const own = underWay.filter(({ syncId }) => syncId === id).map(({ jobId }) => jobId);
  if (!cause || (own.length > 0 && cause === "delivery")) return;

  await commitJobs(stores, async (transaction) => {
    // Another instance, or a request, may have come first.
    const { count } = await transaction.sync.updateMany({
      where: { id, revision: sync.revision, jobId: sync.jobId },
      data: { jobId: sync.jobId, ...(cause === "renewal" && { wantsResend: true }) },
    });
    const others = await transaction.syncRun.count({
      where: { syncId: id, job: UNDER_WAY, jobId: { notIn: own } },
    });
    if (count > 0 && others === 0)
      await enqueueSend(transaction, systemActor, catalog, sync, { cause });
  });
}

export async function advanceSyncs(stores: Stores, now = new Date()): Promise<void> {
  const syncs = await stores.db.sync.findMany({
    where: { isApproved: true },
    select: { id: true },
    orderBy: { createdAt: "asc" },
  });
  await runEveryStep(
    syncs.map(
      ({ id }) =>
        () =>
          advanceSync(stores, id, now),
    ),
  );
}
