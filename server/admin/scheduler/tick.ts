// Turns schedules into runs, starts each when its inputs are ready, and follows it to its end.
// Any number of instances may do this at once: every step is a compare-and-swap.
import { systemActor } from "../../kernel/actor/actor";
import type { Stores } from "../../kernel/stores";
import { lastWindow, lengthOf, type Window, windowsBetween } from "../../kernel/tasks/windows";
import { log } from "../../platform/config/log";
import type { Prisma, TaskRun } from "../../platform/db/generated/client";
import { toJson } from "../../platform/db/json";
import type { Transaction } from "../../platform/db/types";
import { isCorralError } from "../../shared/errors";
import { type Notice, notice } from "../../shared/notices";
import { type Board, type BoardTask, loadBoard } from "./board";
import { isEngineBusy, longestYieldMs } from "./busy";

/** The pauses before a failed run is tried again. None is longer than the task's interval. */
const RETRY_MINUTES = [1, 5, 30];
const ASK_AGAIN_MS = 15_000;
const MOST_CAUGHT_UP = 100;
const RUNS_KEPT = 200;

async function change(
  db: Transaction,
  { id, state, attempts }: TaskRun,
  data: Prisma.TaskRunUpdateManyMutationInput,
): Promise<boolean> {
  return (await db.taskRun.updateMany({ where: { id, state, attempts }, data })).count > 0;
}

async function succeed(
  db: Transaction,
  { entry }: BoardTask,
  run: TaskRun,
  state: string,
  now: Date,
): Promise<void> {
  if (!(await change(db, run, { state, isSettled: true, reason: toJson(null), finishedAt: now })))
    return;
  const taskId = entry.id;
  await db.taskRun.updateMany({
    where: { taskId, state: "failed", ...(entry.windows !== "latest" && { end: run.end }) },
    data: { isSettled: true },
  });
  await forgetOldRuns(db, taskId);
}

async function forgetOldRuns(db: Transaction, taskId: string): Promise<void> {
  const old = await db.taskRun.findMany({
    where: { taskId, isSettled: true },
    orderBy: { finishedAt: "desc" },
    skip: RUNS_KEPT,
    select: { id: true },
  });
  await db.taskRun.deleteMany({ where: { id: { in: old.map(({ id }) => id) } } });
}

async function followJob({ db }: Stores, task: BoardTask, run: TaskRun, now: Date): Promise<void> {
  const job = await db.job.findUnique({ where: { id: run.jobId ?? "" } });
  if (job?.state === "queued" || job?.state === "running") return;
  if (job?.state === "succeeded") return succeed(db, task, run, "succeeded", now);
  if (job?.state !== "failed") {
    await change(db, run, { state: "cancelled", isSettled: true, finishedAt: now });
    return;
  }
  const reason = job.error as Notice;
  const minutes = reason.code === "quality.blocked" ? undefined : RETRY_MINUTES[run.attempts - 1];
  const notBefore = minutes && new Date(now.getTime() + Math.min(minutes * 60_000, lengthOf(run)));
  const next = notBefore
    ? { state: "waiting", notBefore }
    : { state: "failed", finishedAt: job.finishedAt };
  await change(db, run, { ...next, reason, failure: reason });
  if (notBefore || task.entry.windows !== "latest") return;
  // Only its last failure has to be made up for.
  const { taskId } = run;
  await db.taskRun.updateMany({
    where: { taskId, state: "failed", end: { lt: run.end } },
    data: { isSettled: true },
  });
  await forgetOldRuns(db, taskId);
}

async function createDueRuns(
  { db }: Stores,
  board: Board,
  task: BoardTask,
  now: Date,
): Promise<void> {
  const { entry, lastDueAt, open } = task;
  const { id, cron } = entry;
  const nextAt = board.nextAt(task);
  const room = (entry.windows === "latest" ? 1 : MOST_CAUGHT_UP) - open.length;
  await db.task.createMany({ data: { id, cron, lastDueAt }, skipDuplicates: true });
  await db.$executeRaw`UPDATE "Task" SET cron = ${cron}, "lastDueAt" = ${lastDueAt.toISOString()}::timestamptz
    WHERE id = ${id} AND cron IS DISTINCT FROM ${cron}`;
  if (entry.paused || !nextAt || nextAt > now || room <= 0) return;

  const { timeZone } = board.catalog.workspace;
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
}

/** A run that someone asked for by hand waits only for what its own task needs. */
async function startIfReady(
  stores: Stores,
  board: Board,
  task: BoardTask,
  run: TaskRun,
  now: Date,
): Promise<string | undefined> {
  const { db } = stores;
  const { entry } = task;
  const isManual = run.cause === "manual";
  const wait = async (
    reason: Notice,
    data: Prisma.TaskRunUpdateManyMutationInput = {},
  ): Promise<undefined> => {
    await change(db, run, { reason, ...data });
    return undefined;
  };
  const isMadeUpFor =
    entry.windows === "latest" &&
    run.attempts > 0 &&
    (entry.succeededAt ?? run.createdAt) > run.createdAt;
  if (isMadeUpFor) return succeed(db, task, run, "skipped", now).then(() => undefined);
  if ((entry.paused && !isManual) || (run.notBefore && run.notBefore > now)) return undefined;

  if (!isManual) {
    const input = await board.waitFor(
      entry.id,
      run.end,
      entry.windows === "latest" ? entry.cron : null,
    );
    if (input) return wait(input);
    const yieldedAt = run.yieldedAt ?? now;
    const mayYield = now.getTime() - yieldedAt.getTime() < longestYieldMs(lengthOf(run));
    if (mayYield && (await isEngineBusy(stores)))
      return wait(notice("task.engineBusy"), { yieldedAt });
  }
  let window: Window = { start: run.start, end: run.end };
  let verdict = await entry.prepare?.(window);
  // A window that never gets ready must not hold up a later one that is.
  const newest = lastWindow(entry.cron, board.catalog.workspace.timeZone, now);
  if (
    typeof verdict === "object" &&
    entry.windows === "latest" &&
    newest.end > run.end &&
    !(await entry.prepare?.(newest))
  ) {
    [window, verdict] = [newest, undefined];
  }
  if (verdict === "skip" && !isManual)
    return succeed(db, task, run, "skipped", now).then(() => undefined);
  if (verdict && verdict !== "skip")
    return wait(verdict, { notBefore: new Date(now.getTime() + ASK_AGAIN_MS) });

  return db.$transaction(async (transaction) => {
    const started = {
      ...window,
      state: "running",
      attempts: run.attempts + 1,
      reason: toJson(null),
    };
    if (!(await change(transaction, run, started))) return undefined;
    const { jobId } = await entry.enqueue(transaction, systemActor, window);
    await transaction.taskRun.update({ where: { id: run.id }, data: { jobId } });
    return jobId;
  });
}

/** Returns the jobs that it started. A task never overlaps itself. */
export async function advanceTasks(stores: Stores, now = new Date()): Promise<string[]> {
  const { db } = stores;
  async function forEachTask(
    step: (board: Board, task: BoardTask) => Promise<unknown>,
  ): Promise<Board> {
    const board = await loadBoard(stores, now);
    for (const task of board.tasks.values()) {
      // One task's trouble must not hold up the others.
      await step(board, task).catch((error: unknown) =>
        log.warn(
          {
            task: task.entry.id,
            ...(isCorralError(error) ? { failure: error.code } : { err: error }),
          },
          "A task was not advanced",
        ),
      );
    }
    return board;
  }

  const known = await db.task.findMany({ select: { id: true } });
  const { tasks } = await forEachTask(async (_, task) => {
    for (const run of task.open)
      if (run.state === "running") await followJob(stores, task, run, now);
  });
  const gone = known.map(({ id }) => id).filter((id) => !tasks.has(id));
  if (gone.length > 0) await db.task.deleteMany({ where: { id: { in: gone } } });
  if (tasks.size === 0) return [];
  await forEachTask((board, task) => createDueRuns(stores, board, task, now));
  const started: string[] = [];
  await forEachTask(async (board, task) => {
    const [first] = task.open;
    if (!first || task.open.some(({ state }) => state === "running")) return;
    const jobId = await startIfReady(stores, board, task, first, now);
    if (jobId) started.push(jobId);
  });
  if (started.length > 0) stores.jobs.wake();
  return started;
}
