// Makes the runs that a task's schedule, or a change in what it reads, calls for.

import { lockTask, nextDueAt, OPEN_STATES, type TaskState } from "#kernel/tasks/state";
import { lastWindow, windowsBetween, windowUpTo } from "#kernel/tasks/windows";
import type { TaskRun } from "#platform/db/generated/client";
import type { Database } from "#platform/db/types";

const MOST_CAUGHT_UP = 100;

async function recordTask(
  db: Database,
  { entry: { id, cron }, lastDueAt }: TaskState,
): Promise<void> {
  await db.task.createMany({ data: { id, cron, lastDueAt }, skipDuplicates: true });
  await db.$executeRaw`UPDATE "Task" SET cron = ${cron}, "lastDueAt" = ${lastDueAt.toISOString()}::timestamptz
    WHERE id = ${id} AND cron IS DISTINCT FROM ${cron}`;
}

async function createScheduledRuns(
  db: Database,
  task: TaskState,
  timeZone: string,
  now: Date,
): Promise<boolean> {
  const { entry, lastDueAt, open } = task;
  const { id, cron } = entry;
  const nextAt = nextDueAt(task, timeZone);
  const room = (entry.windows === "latest" ? 1 : MOST_CAUGHT_UP) - open.length;
  if (!nextAt || nextAt > now || room <= 0) return false;

  const windows =
    entry.windows === "latest"
      ? [lastWindow(cron, timeZone, now)]
      : windowsBetween(cron, timeZone, lastDueAt, now, room);
  await db.$transaction(async (transaction) => {
    const { count } = await transaction.task.updateMany({
      where: { id, lastDueAt },
      data: { lastDueAt: windows.at(-1)?.end },
    });
    if (count === 0) return;
    await transaction.taskRun.createMany({
      data: windows.map((window) => ({ ...window, taskId: id, cause: "schedule" })),
    });
  });
  return true;
}

/** A run that waits will see the change too. If it waits to be tried again, the change may have mended it. */
async function createRunOnChange(
  db: Database,
  { entry, open }: TaskState,
  timeZone: string,
  now: Date,
): Promise<boolean> {
  const isResting = ({ state, notBefore }: TaskRun): boolean =>
    state === "waiting" && !!notBefore && notBefore > now;
  if (!open.every(isResting) || !(await entry.hasChanged?.())) return false;
  const taskId = entry.id;
  await db.$transaction(async (transaction) => {
    await lockTask(transaction, taskId);
    const { count } = await transaction.taskRun.updateMany({
      where: { taskId, state: { in: OPEN_STATES } },
      data: { notBefore: null },
    });
    if (count > 0) return;
    await transaction.taskRun.create({
      data: { ...windowUpTo(entry.cron, timeZone, now), taskId, cause: "change" },
    });
  });
  return true;
}

/** Returns whether any run was due. */
export async function createDueRuns(
  db: Database,
  task: TaskState,
  timeZone: string,
  now: Date,
): Promise<boolean> {
  if (!task.isRecorded) await recordTask(db, task);
  if (task.entry.paused) return false;
  return (
    (await createScheduledRuns(db, task, timeZone, now)) ||
    createRunOnChange(db, task, timeZone, now)
  );
}
