import type { Actor } from "#kernel/actor/actor";
import type { Stores } from "#kernel/stores";
import { describeTasks } from "#kernel/tasks/describe";
import { type Metric, metricResultSchema } from "#shared/metrics";
import { type Notice, notice } from "#shared/notices";
import { nodeId } from "#shared/tasks";
import { delayReader } from "./delays";
import { definitionOf, findMetric, resultOf } from "./record";
import { metricTasks } from "./tasks";

export async function listMetrics(stores: Stores, actor: Actor, id?: string): Promise<Metric[]> {
  const { db } = stores;
  const rows = await db.metric.findMany({
    where: { id },
    include: { copy: true },
    orderBy: { foldedName: "asc" },
  });
  if (rows.length === 0) return [];
  const now = new Date();
  const delaysOf = await delayReader(stores, now);
  const tasks = await describeTasks(stores, await metricTasks(stores), now);
  const jobs = await db.job.findMany({
    where: { id: { in: rows.flatMap(({ jobId }) => jobId ?? []) } },
  });
  // These may name sources and hosts, which are not for every reader.
  const told = (reason: unknown): Notice | null =>
    !reason
      ? null
      : actor.scopes.includes("data:read")
        ? (reason as Notice)
        : notice("metric.askAdmin");

  return rows.map((row): Metric => {
    const definition = definitionOf(row);
    const task = tasks.find((own) => own.id === nodeId("metric", row.id));
    const job = jobs.find((own) => own.id === row.jobId);
    const result = resultOf(row);
    const delays = delaysOf(row);
    const isRunning = job?.state === "queued" || job?.state === "running";
    const isFailed = job?.state === "failed";
    const isWaiting = !isRunning && !isFailed && task?.state === "waiting";
    return {
      id: row.id,
      name: row.name,
      definition,
      jobId: job?.id ?? null,
      delays,
      state: isRunning ? "running" : isFailed ? "failed" : isWaiting ? "waiting" : "idle",
      reason: told(isFailed ? job.error : isWaiting && task.reason),
      isLate: !!task?.isLate || (delays.writeSeconds ?? 0) > definition.lateAfterSeconds,
      nextAt: task?.nextAt ?? null,
      result: result ? metricResultSchema.parse(result) : null,
      copy: row.copy && {
        asOf: row.copy.asOf?.toISOString() ?? null,
        problem: told(row.copy.problem),
      },
    };
  });
}

export async function readMetric(stores: Stores, actor: Actor, reference: string): Promise<Metric> {
  const [metric] = await listMetrics(stores, actor, (await findMetric(stores.db, reference)).id);
  // It was deleted in between.
  return metric ?? readMetric(stores, actor, reference);
}
