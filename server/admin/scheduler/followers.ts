// A follower, such as a formula tag, has no moments of its own, so the windows of a run say nothing of it.

import { LRUCache } from "lru-cache";
import { isRunning, type TaskState } from "#kernel/tasks/state";
import type { TaskRun } from "#platform/db/generated/client";
import { type Notice, notice } from "#shared/notices";

/** How far a run has got. The moment is fixed for each follower, or inputs that never rest would be chased for ever. */
interface Progress {
  readonly caughtUp: Set<string>;
  since: Date;
}

const progressOfRuns = new LRUCache<string, Progress>({ max: 10_000 });

async function isUnsettled(task: TaskState): Promise<boolean> {
  const hasWork = isRunning(task) || task.open.length > 0 || task.failures.length > 0;
  return hasWork || (await task.entry.follows?.isBehind()) === true;
}

/**
 * For a run whose other inputs are complete. Each follower must be up to date, or have read its inputs since those
 * before it in the list were.
 */
export async function waitForFollowers(
  run: TaskRun,
  followers: readonly TaskState[],
  now: Date,
): Promise<Notice | undefined> {
  if (followers.length === 0) return undefined;
  const attempt = `${run.id} ${run.attempts}`;
  const progress = progressOfRuns.get(attempt) ?? { caughtUp: new Set(), since: now };
  progressOfRuns.set(attempt, progress);
  for (const task of followers) {
    const { id, name, follows } = task.entry;
    if (progress.caughtUp.has(id)) continue;
    if ((follows?.readAt ?? new Date(0)) < progress.since && (await isUnsettled(task))) {
      const code = task.failures.length > 0 ? "task.inputFailed" : "task.waitsForTask";
      return notice(code, { name, input: id });
    }
    progress.caughtUp.add(id);
    progress.since = now;
  }
  // If something else holds the run up now, the followers are looked at afresh.
  progressOfRuns.delete(attempt);
  return undefined;
}
