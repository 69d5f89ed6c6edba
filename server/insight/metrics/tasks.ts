import { type Actor, systemActor } from "#kernel/actor/actor";
import { enqueueJob } from "#kernel/jobs/enqueue";
import { isUnderWayOrResting } from "#kernel/jobs/resting";
import type { Stores } from "#kernel/stores";
import type { TaskEntry } from "#kernel/tasks/entry";
import type { Metric as MetricRow } from "#platform/db/generated/client";
import type { Transaction } from "#platform/db/types";
import { nodeId } from "#shared/tasks";
import { computeMetricJob } from "./job";
import { predatesUndo } from "./parted";
import { definitionOf, lockMetric, resultOf } from "./record";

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

/** A survivor's features were worked out from all the parts' events, and a metric may have no schedule to renew them. */
export async function recomputeAfterUndo({ db, catalog }: Stores): Promise<void> {
  const { workspace } = await catalog.read();
  if (!workspace.grouping) return;
  const isOutdated = (row: MetricRow): boolean =>
    definitionOf(row).perUser && predatesUndo(workspace, resultOf(row));
  for (const { id } of (await db.metric.findMany()).filter(isOutdated)) {
    await db.$transaction(async (transaction) => {
      const row = await lockMetric(transaction, id);
      if (!row || !isOutdated(row)) return;
      if (await isUnderWayOrResting(transaction, { id: row.jobId ?? "" })) return;
      await forgetEarlierJobs(transaction, id);
      await enqueueCompute(transaction, systemActor, row);
    });
  }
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
