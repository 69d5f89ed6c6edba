// How the runs of tasks stand.

import type { Task as TaskRow, TaskRun } from "#platform/db/generated/client";
import type { Transaction } from "#platform/db/types";
import { nextMoment } from "./cron";
import type { TaskEntry } from "./entry";

export const OPEN_STATES = ["waiting", "running"];

export interface TaskState {
  readonly entry: TaskEntry;
  /** The moments of its schedule up to then have been turned into runs. */
  readonly lastDueAt: Date;
  /** Whether its row in `Task` exists, and has its current cron expression. */
  readonly isRecorded: boolean;
  readonly hasRuns: boolean;
  /** Waiting or running, oldest window first. */
  readonly open: readonly TaskRun[];
  /** The runs that failed and that no later one has made up for, oldest first. */
  readonly failures: readonly TaskRun[];
}

function lastDueOf(entry: TaskEntry, row: TaskRow | undefined): Date {
  // Windows go on from where the old schedule stopped, or the time between would never be read.
  const goesOn = row?.cron === entry.cron || (row?.cron && entry.windows !== "latest");
  return row && goesOn ? row.lastDueAt : entry.scheduledAt;
}

export async function loadTaskStates(
  db: Transaction,
  entries: readonly TaskEntry[],
): Promise<TaskState[]> {
  const rows = await db.$queryRaw<(TaskRow & { hasRuns: boolean })[]>`
    SELECT *, EXISTS (SELECT FROM "TaskRun" WHERE "taskId" = task.id) AS "hasRuns" FROM "Task" task`;
  const unsettled = await db.taskRun.findMany({
    where: { isSettled: false },
    orderBy: [{ end: "asc" }, { createdAt: "asc" }],
  });
  return entries.map((entry) => {
    const row = rows.find(({ id }) => id === entry.id);
    const runs = unsettled.filter(({ taskId }) => taskId === entry.id);
    const isMadeUpFor = ({ finishedAt }: TaskRun): boolean =>
      entry.windows === "latest" &&
      !!entry.succeededAt &&
      !!finishedAt &&
      entry.succeededAt > finishedAt;
    return {
      entry,
      lastDueAt: lastDueOf(entry, row),
      isRecorded: row?.cron === entry.cron,
      hasRuns: row?.hasRuns ?? false,
      open: runs.filter(({ state }) => OPEN_STATES.includes(state)),
      failures: runs.filter((run) => run.state === "failed" && !isMadeUpFor(run)),
    };
  });
}

export function isRunning({ entry, open }: TaskState): boolean {
  return !!entry.isRunning || open.some(({ state }) => state === "running");
}

/** Whoever changes both a task's runs and its own row takes this lock first, so that no two deadlock. */
export async function lockTask(transaction: Transaction, id: string): Promise<void> {
  await transaction.$executeRaw`SELECT FROM "Task" WHERE id = ${id} FOR UPDATE`;
}

/** The moments of the task's schedule up to `now` get no run. */
export async function passOverMoments(
  transaction: Transaction,
  id: string,
  now: Date,
): Promise<void> {
  await transaction.task.updateMany({
    where: { id, lastDueAt: { lt: now } },
    data: { lastDueAt: now },
  });
}

/** The first moment of its schedule that has no run yet. */
export function nextDueAt({ entry, lastDueAt }: TaskState, timeZone: string): Date | null {
  return entry.cron === null ? null : nextMoment(entry.cron, timeZone, lastDueAt);
}
