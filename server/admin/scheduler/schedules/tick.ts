import { enqueueRun, type Subject } from "../../../activation/snapshots/runs";
import {
  isBusy,
  type RunInput,
  retryAt,
  runInputSchema,
} from "../../../activation/snapshots/schedule-record";
import { stampOfAudience, stampOfDelivery } from "../../../activation/snapshots/stamp";
import { systemActor } from "../../../kernel/actor/actor";
import type { Catalog } from "../../../kernel/catalog/catalog";
import { TRACKING_PACE_MS } from "../../../kernel/catalog/events";
import { entriesBehind, isTag } from "../../../kernel/catalog/uses";
import { runEveryStep } from "../../../kernel/jobs/steps";
import type { Stores } from "../../../kernel/stores";
import { nextMoment } from "../../../kernel/tasks/cron";
import { lastWindow, lengthOf } from "../../../kernel/tasks/windows";
import type { Job, Prisma } from "../../../platform/db/generated/client";
import { nodeId } from "../../../shared/tasks";
import { type Board, loadBoard } from "../board";
import { isEngineBusy, longestYieldMs } from "../busy";

const WITH_DELIVERY = { delivery: { include: { outputs: true } } } as const;

interface Entry extends Subject {
  readonly row: Prisma.ScheduleGetPayload<{ include: typeof WITH_DELIVERY }>;
  readonly job: Job | undefined;
  /** The deliveries whose arms it reads. Any other audience is evaluated afresh, so needs no run first. */
  readonly needs: readonly string[];
}

async function listEntries({ db }: Stores, catalog: Catalog): Promise<Entry[]> {
  const rows = await db.schedule.findMany({
    where: { OR: [{ cron: { not: null } }, { onChange: true }, { deliveryId: { not: null } }] },
    include: WITH_DELIVERY,
    orderBy: { createdAt: "asc" },
  });
  const jobs = await db.job.findMany({
    where: { id: { in: rows.flatMap(({ jobId }) => jobId ?? []) } },
  });
  const jobsById = new Map(jobs.map((job) => [job.id, job]));
  return rows.flatMap((row) => {
    const audience = catalog.findAudience(row.delivery?.audienceId ?? row.audienceId ?? "");
    if (!audience || (audience.archived && !row.delivery)) return [];
    const behind = [...entriesBehind(catalog, [audience.rule])];
    const needs = behind.flatMap((entry) => (isTag(entry) ? [] : (entry.deliveryId ?? [])));
    return { row, audience, delivery: row.delivery, job: jobsById.get(row.jobId ?? ""), needs };
  });
}

/** Each after those it needs. A cycle is broken where it is first met. */
function inDependencyOrder(entries: readonly Entry[]): Entry[] {
  const byDelivery = new Map(entries.map((entry) => [entry.row.deliveryId, entry]));
  const [seen, ordered] = [new Set<Entry>(), [] as Entry[]];
  function visit(entry: Entry | undefined): void {
    if (!entry || seen.has(entry)) return;
    seen.add(entry);
    for (const id of entry.needs) visit(byDelivery.get(id));
    ordered.push(entry);
  }
  entries.forEach(visit);
  return ordered;
}

async function findOccasion(
  { db }: Stores,
  catalog: Catalog,
  { row, job, audience }: Entry,
  now: Date,
): Promise<Pick<RunInput, "cause" | "stamp"> | undefined> {
  const hasCome = (moment: Date | null): boolean => moment !== null && moment <= now;
  const stamp = !row.onChange
    ? undefined
    : row.delivery
      ? await stampOfDelivery(db, catalog, row.delivery, now)
      : stampOfAudience(catalog, audience, now);
  if (row.cron && hasCome(nextMoment(row.cron, catalog.workspace.timeZone, row.lastDueAt))) {
    return { cause: "schedule", stamp };
  }
  // A run that failed, was held or was cancelled is not started again by the very change that started it.
  // Undoing that change does start one, which ends the hold or the alert.
  const tried = job && job.state !== "succeeded" && runInputSchema.parse(job.input).stamp;
  const lastRun = row.lastDueAt.getTime();
  const isTooSoon =
    catalog.workspace.events.trackedAt > lastRun && now.getTime() < lastRun + TRACKING_PACE_MS;
  if (stamp && stamp !== (tried || row.stamp) && !isTooSoon) {
    return { cause: "change", stamp };
  }
  return hasCome(retryAt(row, job)) ? { cause: "schedule", stamp } : undefined;
}

/** A run on change has its data already. One whose moment has come waits for its inputs to be complete up to then. */
async function isHeldUp(
  stores: Stores,
  board: Board,
  { row, audience, delivery }: Entry,
  now: Date,
): Promise<boolean> {
  const { timeZone } = board.catalog.workspace;
  const dueAt = row.cron && nextMoment(row.cron, timeZone, row.lastDueAt);
  if (!dueAt || dueAt > now) return false;
  const id = delivery ? nodeId("delivery", delivery.id) : nodeId("audience", audience.id);
  if (await board.waitFor(id, dueAt, row.cron)) return true;
  const patience = longestYieldMs(lengthOf(lastWindow(row.cron, timeZone, dueAt)));
  return now.getTime() < dueAt.getTime() + patience && isEngineBusy(stores);
}

/** Queues the runs that are due. However many moments were missed, one run makes up for them. */
export async function startDueRuns(stores: Stores, now = new Date()): Promise<string[]> {
  const catalog = await stores.catalog.read();
  const entries = await listEntries(stores, catalog);
  const unsettled = new Set(
    entries.filter(({ job }) => isBusy(job)).map(({ row }) => row.deliveryId),
  );
  const started: string[] = [];
  let board: Board | undefined;

  async function startIfDue(entry: Entry): Promise<void> {
    const { id, jobId, deliveryId } = entry.row;
    const occasion = isBusy(entry.job)
      ? undefined
      : await findOccasion(stores, catalog, entry, now);
    const mustWait = entry.needs.some((needed) => unsettled.has(needed));
    if (occasion || mustWait) unsettled.add(deliveryId);
    if (!occasion || mustWait) return;
    board ??= await loadBoard(stores, now);
    if (await isHeldUp(stores, board, entry, now)) return;
    await stores.db.$transaction(async (transaction) => {
      // Of several instances that see it due, the first to get here changes `jobId` for the rest.
      const { count } = await transaction.schedule.updateMany({
        where: { id, jobId },
        data: { lastDueAt: now },
      });
      if (count > 0)
        started.push((await enqueueRun(transaction, systemActor, catalog, entry, occasion)).jobId);
    });
  }

  try {
    await runEveryStep(inDependencyOrder(entries).map((entry) => () => startIfDue(entry)));
  } finally {
    if (started.length > 0) stores.jobs.wake();
  }
  return started;
}
