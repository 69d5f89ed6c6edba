import type { Actor } from "#kernel/actor/actor";
import { recordAudit } from "#kernel/audit/record";
import type { Stores } from "#kernel/stores";
import type { TaskState } from "#kernel/tasks/state";
import { lockTask, passOverMoments } from "#kernel/tasks/state";
import { DAILY, lastWindow, type RunWindow, windowsBetween } from "#kernel/tasks/windows";
import { toJson } from "#platform/db/json";
import { CorralError } from "#shared/errors";
import { type Backfill, MOST_BACKFILL_RUNS } from "#shared/tasks";
import { dayNumber, isoDay, today } from "#shared/values";
import { type Board, loadBoard } from "./board";
import { requireVisible } from "./read";

async function findTask(
  stores: Stores,
  actor: Actor,
  id: string,
  now: Date,
): Promise<[Board, TaskState]> {
  await requireVisible(stores, actor, id);
  const board = await loadBoard(stores, now);
  const task = board.tasks.get(id);
  if (!task) throw new CorralError("task.notFound", { task: id });
  await task.entry.authorize?.(actor);
  return [board, task];
}

/** A window that is already waiting is brought forward, and not queued twice. */
function queueRuns(
  stores: Stores,
  actor: Actor,
  task: TaskState,
  cause: "manual" | "backfill",
  windows: readonly RunWindow[],
): Promise<{ runs: number }> {
  const { id, cron, name } = task.entry;
  return stores.db.$transaction(async (transaction) => {
    await transaction.task.upsert({
      where: { id },
      create: { id, cron, lastDueAt: task.lastDueAt },
      update: { id },
    });
    const isAny = task.entry.windows === "latest";
    const waiting = {
      taskId: id,
      state: "waiting",
      ...(!isAny && { end: { in: windows.map(({ end }) => end) } }),
    };
    const forward = { notBefore: null, ...(cause === "manual" && { cause }) };
    const queued = await transaction.taskRun.updateManyAndReturn({ where: waiting, data: forward });
    const added = windows.filter(({ end }) => !queued.some((run) => isAny || +run.end === +end));
    await transaction.taskRun.createMany({
      data: added.map((window) => ({ ...window, taskId: id, cause })),
    });
    await recordAudit(transaction, actor, {
      action: cause === "manual" ? "task.run" : "task.backfill",
      subjectType: "task",
      subjectId: id,
      after: { name, from: windows[0]?.start, to: windows.at(-1)?.end },
    });
    return { runs: windows.length };
  });
}

export async function runTask(
  stores: Stores,
  actor: Actor,
  id: string,
  now = new Date(),
): Promise<{ runs: number }> {
  const [board, task] = await findTask(stores, actor, id, now);

  return queueRuns(stores, actor, task, "manual", [
    lastWindow(task.entry.cron, board.timeZone, now),
  ]);
}

function startOfDay(day: number, timeZone: string): Date {
  const noon = new Date(`${isoDay(day)}T12:00:00Z`);
  const shifted = new Date(noon.getTime() - (today(noon, timeZone) - day) * 86_400_000);
  return lastWindow(DAILY, timeZone, shifted).end;
}

/** Runs every window that lies at least partly in the days, oldest first. */
export async function backfillTask(
  stores: Stores,
  actor: Actor,
  { task: id, from, to }: Backfill,
  now = new Date(),
): Promise<{ runs: number }> {
  const [board, task] = await findTask(stores, actor, id, now);
  const { cron, windows: kind, name } = task.entry;
  if (kind === "latest") throw new CorralError("task.noWindows", { name });
  const { timeZone } = board;
  const start = startOfDay(dayNumber(from) ?? 0, timeZone);
  // Old values would otherwise be left on top of newer ones.
  const end = kind === "inOrder" ? now : startOfDay((dayNumber(to) ?? 0) + 1, timeZone);
  const windows = windowsBetween(cron, timeZone, start, now, MOST_BACKFILL_RUNS + 1).filter(
    (window) => window.start < end,
  );
  if (from > to || windows.length === 0) throw new CorralError("task.emptyRange");
  if (windows.length > MOST_BACKFILL_RUNS)
    throw new CorralError("task.tooManyRuns", { limit: MOST_BACKFILL_RUNS });
  return queueRuns(stores, actor, task, "backfill", windows);
}

/** Gives up the runs that wait or have failed, so that what is built on the task goes on without them. */
export async function dismissRuns(
  stores: Stores,
  actor: Actor,
  id: string,
  now = new Date(),
): Promise<{ runs: number }> {
  const [, { entry }] = await findTask(stores, actor, id, now);
  return stores.db.$transaction(async (transaction) => {
    const { taskRun } = transaction;
    await lockTask(transaction, id);
    // The run stood for the moments that came while it waited, too.
    if (entry.windows === "latest") await passOverMoments(transaction, id, now);
    const cancelled = {
      state: "cancelled",
      isSettled: true,
      reason: toJson(null),
      finishedAt: now,
    };
    const waiting = await taskRun.updateMany({
      where: { taskId: id, state: "waiting" },
      data: cancelled,
    });
    const failed = await taskRun.updateMany({
      where: { taskId: id, state: "failed", isSettled: false },
      data: { isSettled: true },
    });
    const runs = waiting.count + failed.count;
    await recordAudit(transaction, actor, {
      action: "task.dismiss",
      subjectId: id,
      after: { name: entry.name, runs },
    });
    return { runs };
  });
}
