import { findHiddenSources } from "#ingest/source-records/hidden";
import type { Actor } from "#kernel/actor/actor";
import { hiddenPattern } from "#kernel/catalog/mentions";
import type { Stores } from "#kernel/stores";
import { describeRun, describeTasks } from "#kernel/tasks/describe";
import { CorralError } from "#shared/errors";
import { nodeId, type Run, type Task } from "#shared/tasks";
import { listEntries } from "./registry";

export async function describeAllTasks(stores: Stores, now = new Date()): Promise<Task[]> {
  return describeTasks(stores, await listEntries(stores, now), now);
}

/** Whether the actor may see something that has an ID, and may quote a restricted tag anywhere. */
export async function visibilityTo(
  stores: Stores,
  actor: Actor,
): Promise<(id: string, contents?: readonly unknown[]) => boolean> {
  const catalog = await stores.catalog.read();
  const pattern = hiddenPattern(catalog);
  if (!pattern) return () => true;
  const hidden = new Set([
    ...[...(await findHiddenSources(stores, actor))].map((id) => nodeId("source", id)),
    ...(catalog.hidden?.tagIds ?? []).map((id) => nodeId("tag", id)),
  ]);
  const deliveries = await stores.db.delivery.findMany({
    where: { audienceId: { in: catalog.hidden?.audienceIds } },
  });
  for (const { id } of deliveries) hidden.add(nodeId("delivery", id));
  const syncs = await stores.db.sync.findMany({
    where: { output: { deliveryId: { in: deliveries.map(({ id }) => id) } } },
  });
  for (const { id } of syncs) hidden.add(nodeId("sync", id));
  const checks = await stores.db.qualityRule.findMany({ where: { subject: { in: [...hidden] } } });
  for (const { id } of checks) hidden.add(nodeId("check", id));
  const mention = new RegExp(pattern, "i");
  return (id, contents = []) =>
    ![id, ...contents].some((each) => hidden.has(String(each))) &&
    !mention.test(JSON.stringify([id, contents]));
}

export async function requireVisible(stores: Stores, actor: Actor, id: string): Promise<void> {
  if (!(await visibilityTo(stores, actor))(id))
    throw new CorralError("task.notFound", { task: id });
}

export async function listTasks(stores: Stores, actor: Actor): Promise<Task[]> {
  const isVisible = await visibilityTo(stores, actor);
  return (await describeAllTasks(stores)).filter(({ id, reason }) =>
    isVisible(id, Object.values(reason?.params ?? {})),
  );
}

export async function listRuns(stores: Stores, actor: Actor, taskId: string): Promise<Run[]> {
  const isVisible = await visibilityTo(stores, actor);
  const runs = await stores.db.taskRun.findMany({
    where: { taskId },
    orderBy: [{ createdAt: "desc" }, { end: "desc" }],
    take: 200,
  });
  return runs
    .map(describeRun)
    .filter(({ reason }) => isVisible(taskId, Object.values(reason?.params ?? {})));
}
