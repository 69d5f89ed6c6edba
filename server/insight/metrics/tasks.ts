import type { Actor } from "#kernel/actor/actor";
import { enqueueJob } from "#kernel/jobs/enqueue";
import type { Stores } from "#kernel/stores";
import type { TaskEntry } from "#kernel/tasks/entry";
import type { Metric as MetricRow } from "#platform/db/generated/client";
import type { Transaction } from "#platform/db/types";
import { nodeId } from "#shared/tasks";
import { computeMetricJob } from "./job";
import { definitionOf, resultOf } from "./record";

export async function enqueueCompute(
  transaction: Transaction,
  actor: Actor,
  { id, name }: Pick<MetricRow, "id" | "name">,
): Promise<{ jobId: string }> {
  const job = await enqueueJob(transaction, actor, computeMetricJob, { metricId: id }, name);
  await transaction.metric.updateMany({ where: { id }, data: job });
  return job;
}

/** The task's runs keep the history, so of the scheduler's jobs only the latest stays in the list. */
async function forgetEarlierJobs(transaction: Transaction, metricId: string): Promise<void> {
  await transaction.job.deleteMany({
    where: {
      lane: computeMetricJob.lane,
      state: { in: ["succeeded", "failed", "cancelled"] },
      input: { equals: { metricId } },
      actor: { path: ["kind"], equals: "system" },
    },
  });
}

export async function metricTasks({ db }: Stores): Promise<TaskEntry[]> {
  const rows = await db.metric.findMany({ orderBy: { foldedName: "asc" } });
  return rows.map((row): TaskEntry => {
    const { name, cron, lateAfterSeconds } = definitionOf(row);
    const publishedAt = resultOf(row)?.publishedAt;
    return {
      id: nodeId("metric", row.id),
      kind: "metric",
      name,
      cron,
      paused: false,
      windows: "latest",
      scheduledAt: row.scheduledAt,
      succeededAt: publishedAt ? new Date(publishedAt) : null,
      lateAfterMs: lateAfterSeconds * 1000,
      async enqueue(transaction, actor) {
        await forgetEarlierJobs(transaction, row.id);
        return enqueueCompute(transaction, actor, row);
      },
    };
  });
}
