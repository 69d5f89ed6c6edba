import { toJson } from "#platform/db/json";
import type { Transaction } from "#platform/db/types";
import type { TaskEntry } from "./entry";
import type { RunWindow } from "./windows";

/**
 * Records a job that someone started on the task's own page, so that the scheduler follows it, tries it
 * again if it fails, and makes others wait for it. It takes the place of a retry that is waiting.
 */
export async function recordRequestedRun(
  transaction: Transaction,
  { id: taskId, cron, scheduledAt }: Pick<TaskEntry, "id" | "cron" | "scheduledAt">,
  window: RunWindow,
  jobId: string,
): Promise<void> {
  await transaction.task.createMany({
    data: { id: taskId, cron, lastDueAt: scheduledAt },
    skipDuplicates: true,
  });
  const started = { state: "running", jobId, reason: toJson(null), notBefore: null };
  const { count } = await transaction.taskRun.updateMany({
    where: { taskId, state: "waiting", attempts: { gt: 0 } },
    data: { ...started, attempts: { increment: 1 } },
  });
  if (count > 0) return;
  await transaction.taskRun.create({
    data: { ...started, ...window, taskId, cause: "manual", attempts: 1 },
  });
}
