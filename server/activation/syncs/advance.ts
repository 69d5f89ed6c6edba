// Starts a run of each sync whose destination no longer holds what it should.

import pLimit from "p-limit";
import { systemActor } from "#kernel/actor/actor";
import type { Catalog } from "#kernel/catalog/catalog";
import { commitJobs } from "#kernel/jobs/enqueue";
import type { Stores } from "#kernel/stores";
import type { Prisma } from "#platform/db/generated/client";
import { isCorralError } from "#shared/errors";
import type { SyncCause } from "#shared/syncs";
import { NEWEST_FIRST } from "../packages/latest";
import { type Round, visitEach } from "./rounds";
import { enqueueSend } from "./start";
import { readFailures } from "./state/failures";
import { choosePackageId, findGoal } from "./state/goal";
import { remoteOf, type SyncRow, UNDER_WAY } from "./state/record";

const DAY_MS = 86_400_000;
/** Opt-outs are looked for no more often than this while data changes, and no less often than that while none does. */
const SOONEST_LOOK_MS = 10_000;
const LATEST_LOOK_MS = 5 * 60_000;
const REFUSED_REMOVALS_REST_MS = 3_600_000;
/** So that a slow destination with many syncs leaves room for the others. */
const RUNS_PER_DESTINATION = 10;

/** With these, a sync that has nothing to do takes no query of its own. */
const WITH_STATE = {
  destination: true,
  output: {
    include: {
      delivery: true,
      packages: { ...NEWEST_FIRST, select: { id: true, snapshotId: true }, take: 1 },
    },
  },
  plans: { where: { state: { not: "waiting" } }, select: { linesId: true } },
  runs: { where: { job: UNDER_WAY }, select: { jobId: true, cause: true } },
  job: { select: { state: true, finishedAt: true } },
} satisfies Prisma.SyncInclude;
type Watched = Prisma.SyncGetPayload<{ include: typeof WITH_STATE }>;

interface Look {
  /** The catalog's, if the goal had not moved. */
  readonly revision: number | undefined;
  readonly at: number;
  readonly tookMs: number;
}

const looksByWorkspace = new WeakMap<Stores["warehouse"], Map<string, Look>>();
const looking = pLimit(2);

/** Finding a sync's goal takes the engine, so it is done only if something may have changed. */
async function hasGoalMoved(
  stores: Stores,
  { workspace: { revision } }: Catalog,
  sync: SyncRow,
  now: Date,
): Promise<boolean> {
  const looks = looksByWorkspace.get(stores.warehouse) ?? new Map<string, Look>();
  looksByWorkspace.set(stores.warehouse, looks);
  const last = looks.get(sync.id);
  const pauseMs =
    last?.revision === revision
      ? LATEST_LOOK_MS
      : Math.max(SOONEST_LOOK_MS, 4 * (last?.tookMs ?? 0));
  if (last && Math.abs(now.getTime() - last.at) < Math.min(pauseMs, LATEST_LOOK_MS)) return false;

  return looking(async () => {
    const startedAt = performance.now();
    const hasMoved = await findGoal(stores, sync).then(
      (goal) => goal !== undefined && goal.stamp !== sync.stamp,
      // A run meets the same error, and its failure opens an alert.
      (error: unknown) => isCorralError(error) || Promise.reject(error),
    );
    const tookMs = performance.now() - startedAt;
    looks.set(sync.id, { revision: hasMoved ? undefined : revision, at: now.getTime(), tookMs });
    return hasMoved;
  });
}

function isDueForRenewal(sync: SyncRow, now: Date): boolean {
  const { lifetimeDays } = remoteOf(sync);
  if (!lifetimeDays || sync.isPaused || sync.isEmptying) return false;
  return now.getTime() - sync.renewedAt.getTime() > (lifetimeDays / 2) * DAY_MS;
}

async function findCause(
  stores: Stores,
  catalog: Catalog,
  sync: Watched,
  now: Date,
): Promise<SyncCause | undefined> {
  const { job, output, destination } = sync;
  const packageId = sync.isEmptying ? sync.packageId : choosePackageId(sync, output.packages[0]);
  if (packageId === undefined) return undefined;
  if (job && job.state !== "succeeded") {
    const { retryAt } = await readFailures(stores.db, sync);
    if (retryAt) return retryAt <= now ? "retry" : undefined;
  }
  if ((destination.throttledUntil ?? now) > now) return undefined;
  if (packageId !== sync.packageId) return "delivery";
  if (sync.wantsResend) return "resend";
  if (isDueForRenewal(sync, now)) return "renewal";
  if (sync.plans.length > 0) return "followUp";
  if (sync.stamp === null) return sync.isEmptying ? "emptying" : "delivery";
  if (await hasGoalMoved(stores, catalog, sync, now)) return "optOut";
  const restedMs = now.getTime() - (job?.finishedAt?.getTime() ?? 0);
  return sync.refusedRemovals > 0 && restedMs > REFUSED_REMOVALS_REST_MS ? "followUp" : undefined;
}

async function advanceSync(stores: Stores, sync: Watched, now: Date): Promise<void> {
  const { id, destinationId, revision, jobId, runs } = sync;
  // A run that someone asked for takes the sync only once its delivery has run. Opt-outs do not wait for that.
  if (runs.some((run) => run.cause !== "request" || run.jobId === jobId)) return;
  const catalog = await stores.catalog.read();
  const cause = await findCause(stores, catalog, sync, now);
  if (!cause || (runs.length > 0 && cause === "delivery")) return;

  await commitJobs(stores, async (transaction) => {
    // Another instance, or a request, may have come first.
    const { count } = await transaction.sync.updateMany({
      where: { id, revision, jobId, stamp: sync.stamp },
      data: { jobId, ...(cause === "renewal" && { wantsResend: true }) },
    });
    const others = await transaction.syncRun.findMany({
      where: {
        sync: { destinationId },
        job: UNDER_WAY,
        jobId: { notIn: runs.map((run) => run.jobId) },
      },
    });
    const hasRoom = cause === "optOut" || others.length < RUNS_PER_DESTINATION;
    if (count > 0 && hasRoom && others.every(({ syncId }) => syncId !== id))
      await enqueueSend(transaction, systemActor, catalog, sync, { cause });
  });
}

export async function advanceSyncs(stores: Stores, round: Round = {}): Promise<void> {
  const { now = new Date() } = round;
  const syncs = await stores.db.sync.findMany({
    where: { isApproved: true },
    include: WITH_STATE,
    orderBy: { createdAt: "asc" },
  });
  await visitEach(stores, syncs, round, (sync) => advanceSync(stores, sync, now));
}
