import type { Stores } from "#kernel/stores";
import type { TaskState } from "#kernel/tasks/state";
import { isCorralError } from "#shared/errors";
import { loadBoard } from "./board";
import { createDueRuns } from "./due";
import { followJob } from "./runs";
import { startIfReady } from "./start";

/**
 * One look by the scheduler: it follows running jobs, makes the runs that are due, and starts those that
 * are ready. Returns the jobs that it started. Any number of instances may do this at once.
 */
export async function advanceTasks(stores: Stores, now = new Date()): Promise<string[]> {
  const { db } = stores;
  const known = await db.task.findMany({ select: { id: true } });
  let board = await loadBoard(stores, now);
  const gone = known.map(({ id }) => id).filter((id) => !board.tasks.has(id));
  if (gone.length > 0) await db.task.deleteMany({ where: { id: { in: gone } } });

  const failures: Error[] = [];
  /** One task's trouble must not hold up the others. A step returns true if the board has to be read again. */
  async function forEachTask(step: (task: TaskState) => Promise<boolean>): Promise<void> {
    let isOutdated = false;
    for (const task of board.tasks.values()) {
      try {
        if (await step(task)) isOutdated = true;
      } catch (error) {
        // A refusal's parameters may quote people's data, so only its code goes to the log.
        const message = `The task ${task.entry.id} was not advanced`;
        failures.push(
          isCorralError(error)
            ? new Error(`${message}: ${error.code}`)
            : new Error(message, { cause: error }),
        );
      }
    }
    if (isOutdated) board = await loadBoard(stores, now);
  }

  await forEachTask(async ({ entry, open }) => {
    const ended: boolean[] = [];
    for (const run of open) {
      if (run.state === "running") ended.push(await followJob(db, entry, run, board.timeZone, now));
    }
    return ended.includes(true);
  });
  await forEachTask((task) => createDueRuns(db, task, board.timeZone, now));
  const started: string[] = [];
  await forEachTask(async (task) => {
    const jobId = await startIfReady(stores, board, task, now);
    if (jobId) started.push(jobId);
    return false;
  });

  if (started.length > 0) stores.jobs.wake();
  if (failures.length > 0)
    throw new AggregateError(failures, failures.map(({ message }) => message).join(". "));
  return started;
}
