// Starts a waiting run once nothing holds it up.

import { systemActor } from "#kernel/actor/actor";
import type { Stores } from "#kernel/stores";
import type { RunCause, TaskEntry } from "#kernel/tasks/entry";
import type { TaskState } from "#kernel/tasks/state";
import { isRunning, lockTask } from "#kernel/tasks/state";
import { lastWindow, lengthOf, type RunWindow } from "#kernel/tasks/windows";
import type { TaskRun } from "#platform/db/generated/client";
import { toJson } from "#platform/db/json";
import { type Notice, notice } from "#shared/notices";
import type { Board } from "./board";
import { isEngineBusy, longestYieldMs } from "./busy";
import { changeRun, endRunWell } from "./runs";

const ASK_AGAIN_MS = 15_000;

/** Why the run has to wait for others, if it does. One that was asked for by hand does only when it is tried again. */
async function findObstacle(
  stores: Stores,
  board: Board,
  task: TaskState,
  run: TaskRun,
  now: Date,
): Promise<{ reason: Notice; yieldedAt?: Date } | undefined> {
  if (run.cause === "manual" && run.attempts === 0) return undefined;
  const reason = await board.waitFor(task, run);
  if (reason) return { reason };
  const yieldedAt = run.yieldedAt ?? now;
  const mayYield =
    run.cause !== "change" &&
    run.cause !== "manual" &&
    now.getTime() - yieldedAt.getTime() < longestYieldMs(lengthOf(run));
  return mayYield && (await isEngineBusy(stores))
    ? { reason: notice("task.engineBusy"), yieldedAt }
    : undefined;
}

/** Asks the task itself. A window that never gets ready must not hold up a later one that is. */
async function prepare(
  entry: TaskEntry,
  run: TaskRun,
  timeZone: string,
  now: Date,
): Promise<{ window: RunWindow; verdict?: Notice | "skip" | undefined }> {
  const window = { start: run.start, end: run.end };
  const verdict = await entry.prepare?.(window);
  if (typeof verdict === "object" && entry.windows === "latest") {
    const newest = lastWindow(entry.cron, timeZone, now);
    if (newest.end > run.end && !(await entry.prepare?.(newest))) return { window: newest };
  }
  return { window, verdict };
}

/** Whether a success since has made up for the run's failure, or the change that called for it is gone. */
async function isNeedless(entry: TaskEntry, run: TaskRun): Promise<boolean> {
  if (run.attempts === 0) return run.cause === "change" && !(await entry.hasChanged?.());
  return entry.windows === "latest" && (entry.succeededAt ?? run.createdAt) > run.createdAt;
}

/** Returns the job, if it started one. A task never overlaps itself. */
export async function startIfReady(
  stores: Stores,
  board: Board,
  task: TaskState,
  now: Date,
): Promise<string | undefined> {
  const { db } = stores;
  const { entry, open } = task;
  const [run] = open;
  if (!run || isRunning(task)) return;
  const isManual = run.cause === "manual";
  if (await isNeedless(entry, run)) {
    await endRunWell(db, entry, run, "skipped", now);
    return;
  }
  if ((entry.paused && !isManual) || (run.notBefore && run.notBefore > now)) return;

  const obstacle = await findObstacle(stores, board, task, run, now);
  if (obstacle) {
    await changeRun(db, run, obstacle);
    return;
  }
  const { window, verdict } = await prepare(entry, run, board.timeZone, now);
  if (verdict === "skip" && !isManual) {
    await endRunWell(db, entry, run, "skipped", now);
    return;
  }
  if (typeof verdict === "object") {
    await changeRun(db, run, {
      reason: verdict,
      notBefore: new Date(now.getTime() + ASK_AGAIN_MS),
    });
    return;
  }

  return db.$transaction(async (transaction) => {
    await lockTask(transaction, entry.id);
    const started = {
      ...window,
      state: "running",
      attempts: run.attempts + 1,
      reason: toJson(null),
    };
    if (!(await changeRun(transaction, run, started))) return undefined;
    const cause = run.attempts > 0 ? "schedule" : (run.cause as RunCause);
    const { jobId } = await entry.enqueue(transaction, systemActor, window, cause);
    await transaction.taskRun.update({ where: { id: run.id }, data: { jobId } });
    return jobId;
  });
}
