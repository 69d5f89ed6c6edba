import type { TaskRun } from "#platform/db/generated/client";
import type { Notice } from "#shared/notices";
import type { Run, Task } from "#shared/tasks";
import type { Stores } from "../stores";
import type { TaskEntry } from "./entry";
import { isRunning, loadTaskStates, nextDueAt, type TaskState } from "./state";
import { lengthOf } from "./windows";

/** A run is late after one interval, but no sooner than five minutes and no later than an hour. */
function isLate(dueAt: Date, intervalMs: number, now: Date, ownLimitMs?: number): boolean {
  const limitMs = ownLimitMs ?? Math.min(Math.max(intervalMs, 5 * 60_000), 60 * 60_000);
  return now.getTime() - dueAt.getTime() > limitMs;
}

function describeTask(task: TaskState, timeZone: string, now: Date): Task {
  const { entry, open, failures } = task;
  const [first] = open;
  const scheduled = open.find(({ cause }) => cause === "schedule" || cause === "change");
  // A run that is being tried again has not yet succeeded.
  const failure = (open.find((run) => run.failure)?.failure ??
    failures.at(-1)?.failure ??
    null) as Notice | null;
  const activity = isRunning(task) ? "running" : first ? "waiting" : "idle";
  return {
    id: entry.id,
    kind: entry.kind,
    name: entry.name,
    cron: entry.cron,
    onChange: !!entry.hasChanged,
    state: failure ? "failed" : entry.paused ? "paused" : activity,
    reason: failure ?? ((first?.reason ?? null) as Notice | null),
    dueAt: first?.end.toISOString() ?? null,
    isLate:
      !entry.paused &&
      !!scheduled &&
      isLate(scheduled.end, lengthOf(scheduled), now, entry.lateAfterMs),
    nextAt: (!entry.paused && nextDueAt(task, timeZone)?.toISOString()) || null,
    succeededAt: entry.succeededAt?.toISOString() ?? null,
    openRuns: open.length,
    hasRuns: task.hasRuns,
    canBackfill: entry.windows !== "latest",
  };
}

export function describeRun(run: TaskRun): Run {
  return {
    id: run.id,
    cause: run.cause as Run["cause"],
    state: run.state as Run["state"],
    start: run.start.toISOString(),
    end: run.end.toISOString(),
    attempts: run.attempts,
    jobId: run.jobId,
    reason: run.reason as Notice | null,
    finishedAt: run.finishedAt?.toISOString() ?? null,
  };
}

export async function describeTasks(
  { db, catalog }: Stores,
  entries: readonly TaskEntry[],
  now: Date,
): Promise<Task[]> {
  const { timeZone } = (await catalog.read()).workspace;
  return (await loadTaskStates(db, entries)).map((task) => describeTask(task, timeZone, now));
}
