// Asks platforms what became of their requests, and how their audiences stand.

import type { Stores } from "#kernel/stores";
import type { SyncPlan } from "#platform/db/generated/client";
import { toJson } from "#platform/db/json";
import type { RemoteStatus } from "#shared/destinations";
import { type Outcome, outcomeSchema } from "#shared/syncs";
import { noteThrottle } from "../destinations/ask";
import type { ReceiptStatus, RowSending } from "../platforms/kit/define";
import { PlatformFailure, Throttled, Unavailable } from "../platforms/kit/failures";
import { platformOf } from "../platforms/registry";
import { type Round, visitEach } from "./rounds";
import { type OpenSync, openSync, type SyncRow, WITH_PARTS } from "./state/record";

const LONGEST_RECEIPT_PAUSE_MS = 30 * 60_000;
/** Asking also keeps alive a token that expires unless it is used. */
const STATUS_PAUSE_MS = 3 * 3_600_000;

type Receipts = NonNullable<RowSending<Record<string, unknown>>["receipts"]>;

function withStatus(outcome: Outcome, status: ReceiptStatus, { clean }: OpenSync): Outcome {
  const dropped = new Map(outcome.dropped.map(({ reason, count }) => [reason, count]));
  for (const { reason, count } of status.dropped ?? [])
    dropped.set(clean(reason), (dropped.get(clean(reason)) ?? 0) + count);
  const failure = status.state === "failed" ? [clean(status.reason ?? "Failed")] : [];
  const ranges = [outcome.matchRate, status.matchRate].filter((range) => range !== undefined);
  return {
    dropped: [...dropped].map(([reason, count]) => ({ reason, count })),
    failures: [...new Set([...outcome.failures, ...failure])],
    matchRate: ranges[0] && {
      low: Math.min(...ranges.map(({ low }) => low)),
      high: Math.max(...ranges.map(({ high }) => high)),
    },
  };
}

async function readReceipts(
  { db }: Stores,
  destination: OpenSync,
  receipts: Receipts,
  plan: SyncPlan,
  now: Date,
): Promise<void> {
  const { linesId: planId, runId: jobId } = plan;
  const ageMs = now.getTime() - plan.createdAt.getTime();
  const pauseMs = Math.min(Math.max(receipts.firstLookMs, ageMs / 4), LONGEST_RECEIPT_PAUSE_MS);
  // Setting the next look first claims this one.
  const { count } = await db.syncPlan.updateMany({
    where: { linesId: planId, dueAt: plan.dueAt },
    data: { dueAt: new Date(now.getTime() + pauseMs) },
  });
  if (count === 0) return;

  // Twice the platform's longest time leaves room for a run that was itself slow.
  const isOverdue = ageMs > 2 * receipts.longestMs;
  const unanswered: ReceiptStatus = {
    state: "failed",
    reason: "It never said what became of a request",
  };
  const waiting = { planId, receipts: { isEmpty: false } };
  for (const batch of await db.syncBatch.findMany({ where: waiting, omit: { rejections: true } })) {
    let open = batch.receipts;
    for (const receipt of batch.receipts) {
      const read = await receipts
        .read(destination.target, receipt)
        .catch((error: unknown) => (isOverdue ? unanswered : Promise.reject(error)));
      const status = read.state === "pending" && isOverdue ? unanswered : read;
      if (status.state === "pending") continue;
      open = open.filter((own) => own !== receipt);
      await db.$transaction(async (transaction) => {
        const run = await transaction.syncRun.update({ where: { jobId }, data: { jobId } });
        const before = outcomeSchema.parse(run.outcome ?? { dropped: [], failures: [] });
        const outcome = toJson(withStatus(before, status, destination));
        await transaction.syncRun.update({ where: { jobId }, data: { outcome } });
        await transaction.syncBatch.updateMany({
          where: { planId, end: batch.end },
          data: { receipts: open, ...(status.state === "failed" && { hasFailed: true }) },
        });
      });
    }
  }
  if ((await db.syncBatch.count({ where: waiting })) > 0) return;
  await db.syncPlan.updateMany({
    where: { linesId: planId, state: "waiting" },
    data: { state: "answered", dueAt: null },
  });
}

async function readStatus(
  { db }: Stores,
  { id, statusAt }: SyncRow,
  { platform, target, clean }: OpenSync,
  now: Date,
): Promise<void> {
  const { count } = await db.sync.updateMany({ where: { id, statusAt }, data: { statusAt: now } });
  if (count === 0 || target.remote.id === "") return;
  const read = await platform.remotes
    ?.readStatus?.(target)
    .catch((error: unknown): RemoteStatus => {
      const isPassing = error instanceof Throttled || error instanceof Unavailable;
      if (isPassing || !(error instanceof PlatformFailure)) throw error;
      return { state: error.message, isTrouble: true };
    });
  if (!read) return;
  const status = toJson({ ...read, state: read.state && clean(read.state) });
  await db.sync.updateMany({ where: { id }, data: { status } });
  const latest = await db.syncRun.findFirst({
    where: { syncId: id, OR: [{ added: { gt: 0 } }, { removed: { gt: 0 } }] },
    orderBy: { createdAt: "desc" },
  });
  if (latest) await db.syncRun.updateMany({ where: { jobId: latest.jobId }, data: { status } });
}

function isStatusDue({ statusAt, stamp, destination }: SyncRow, now: Date): boolean {
  if (!platformOf(destination.type).remotes?.readStatus) return false;
  return stamp !== null && now.getTime() - (statusAt?.getTime() ?? 0) > STATUS_PAUSE_MS;
}

async function followUp(
  stores: Stores,
  sync: SyncRow & { plans: SyncPlan[] },
  now: Date,
  signal: AbortSignal,
): Promise<void> {
  const destination = await openSync(stores, sync, signal);
  const { sending } = destination.platform;
  const receipts = sending.kind === "rows" ? sending.receipts : undefined;
  try {
    if (isStatusDue(sync, now)) await readStatus(stores, sync, destination, now);
    for (const plan of sync.plans)
      if (receipts) await readReceipts(stores, destination, receipts, plan, now);
  } catch (error) {
    if (error instanceof Throttled)
      await noteThrottle(stores, sync.destinationId, error.waitMs ?? 0);
    else destination.explain(error);
  }
}

export async function followUpSyncs(stores: Stores, round: Round = {}): Promise<void> {
  const { now = new Date(), signal = new AbortController().signal } = round;
  const syncs = await stores.db.sync.findMany({
    where: { destination: { OR: [{ throttledUntil: null }, { throttledUntil: { lte: now } }] } },
    include: { ...WITH_PARTS, plans: { where: { state: "waiting", dueAt: { lte: now } } } },
  });
  const due = syncs.filter((sync) => sync.plans.length > 0 || isStatusDue(sync, now));
  await visitEach(stores, due, round, (sync) => followUp(stores, sync, now, signal));
}
