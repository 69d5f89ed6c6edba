// The changes of a run's state. Each is a compare-and-swap, so any number of instances may make them at once.

import { nextMoment } from "#kernel/tasks/cron";
import type { TaskEntry } from "#kernel/tasks/entry";
import type { Prisma, TaskRun } from "#platform/db/generated/client";
import { toJson } from "#platform/db/json";
import type { Transaction } from "#platform/db/types";
import type { Notice } from "#shared/notices";

/** The pauses before a failed run is tried again. None lasts past the next moment of the task's schedule. */
const RETRY_MINUTES = [1, 5, 30, 120];

/** A run that is held waits for a person, so trying again would not help. */
const HELD = ["quality.blocked", "delivery.held"];

const RUNS_KEPT = 200;

/** Returns false if another instance has moved the run on. */
export async function changeRun(
  db: Transaction,
  { id, state, attempts }: TaskRun,
  data: Prisma.TaskRunUpdateManyMutationInput,
): Promise<boolean> {
  return (await db.taskRun.updateMany({ where: { id, state, attempts }, data })).count > 0;
}

/** Nothing waits for those failed runs any more. */
async function settleFailures(
  db: Transaction,
  taskId: string,
  end?: Prisma.TaskRunWhereInput["end"],
): Promise<void> {
  await db.taskRun.updateMany({
    where: { taskId, state: "failed", end },
    data: { isSettled: true },
  });
  const old = await db.taskRun.findMany({
    where: { taskId, isSettled: true },
    orderBy: { finishedAt: "desc" },
    skip: RUNS_KEPT,
    select: { id: true },
  });
  await db.taskRun.deleteMany({ where: { id: { in: old.map(({ id }) => id) } } });
}

export async function endRunWell(
  db: Transaction,
  entry: TaskEntry,
  run: TaskRun,
  state: "succeeded" | "skipped",
  now: Date,
): Promise<void> {
  if (await changeRun(db, run, { state, isSettled: true, reason: toJson(null), finishedAt: now })) {
    await settleFailures(db, entry.id, entry.windows === "latest" ? undefined : run.end);
  }
}

function retryAt({ cron }: TaskEntry, run: TaskRun, timeZone: string, now: Date): Date | undefined {
  const minutes = RETRY_MINUTES[run.attempts - 1];
  if (minutes === undefined) return undefined;
  const paused = new Date(now.getTime() + minutes * 60_000);
  const next = cron === null ? null : nextMoment(cron, timeZone, now);
  return next && next < paused ? next : paused;
}

/** Ends a running run as its job has ended. Returns false while the job is still going. */
export async function followJob(
  db: Transaction,
  entry: TaskEntry,
  run: TaskRun,
  timeZone: string,
  now: Date,
): Promise<boolean> {
  const job = await db.job.findUnique({ where: { id: run.jobId ?? "" } });
  if (job?.state === "queued" || job?.state === "running") return false;
  if (job?.state === "succeeded") {
    await endRunWell(db, entry, run, "succeeded", now);
  } else if (job?.state === "failed") {
    const reason = job.error as Notice;
    const notBefore = HELD.includes(reason.code) ? undefined : retryAt(entry, run, timeZone, now);
    const next = notBefore
      ? { state: "waiting", notBefore }
      : { state: "failed", finishedAt: job.finishedAt };
    await changeRun(db, run, { ...next, reason, failure: reason });
    // Of a `latest` task's failures, only the last has to be made up for.
    if (!notBefore && entry.windows === "latest")
      await settleFailures(db, entry.id, { lt: run.end });
  } else {
    await changeRun(db, run, { state: "cancelled", isSettled: true, finishedAt: now });
  }
  return true;
}
