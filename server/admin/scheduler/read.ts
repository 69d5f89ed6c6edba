import { isBusy, retryAt } from "../../activation/snapshots/schedule-record";
import { findHiddenSources } from "../../ingest/source-records/hidden";
import type { Actor } from "../../kernel/actor/actor";
import { hiddenPattern } from "../../kernel/catalog/mentions";
import type { Stores } from "../../kernel/stores";
import { nextMoment } from "../../kernel/tasks/cron";
import { lastWindow, lengthOf } from "../../kernel/tasks/windows";
import type { TaskRun } from "../../platform/db/generated/client";
import { CorralError } from "../../shared/errors";
import type { Notice } from "../../shared/notices";
import { nodeId, type Run, type Task } from "../../shared/tasks";
import { type Board, type BoardTask, loadBoard } from "./board";

/** A run is late after one interval, but no sooner than five minutes and no later than an hour. */
function isLate(dueAt: Date, intervalMs: number, now: Date, ownLimitMs?: number): boolean {
  const limitMs = ownLimitMs ?? Math.min(Math.max(intervalMs, 5 * 60_000), 60 * 60_000);
  return now.getTime() - dueAt.getTime() > limitMs;
}

function describeTask(board: Board, task: BoardTask, now: Date): Task {
  const { entry, open, failed } = task;
  const [first] = open;
  const scheduled = open.find(({ cause }) => cause === "schedule");
  // A run that is being tried again has not yet succeeded.
  const failure = (open.find((run) => run.failure)?.failure ??
    failed?.failure ??
    null) as Notice | null;
  const activity = open.some(({ state }) => state === "running")
    ? "running"
    : first
      ? "waiting"
      : "idle";
  return {
    ...{ id: entry.id, kind: entry.kind, name: entry.name, cron: entry.cron },
    state: failure ? "failed" : entry.paused ? "paused" : activity,
    reason: failure ?? ((first?.reason ?? null) as Notice | null),
    dueAt: first?.end.toISOString() ?? null,
    isLate:
      !entry.paused &&
      !!scheduled &&
      isLate(scheduled.end, lengthOf(scheduled), now, entry.lateAfterMs),
    nextAt: (!entry.paused && board.nextAt(task)?.toISOString()) || null,
    succeededAt: entry.succeededAt?.toISOString() ?? null,
    openRuns: open.length,
    hasRuns: true,
    canBackfill: entry.windows !== "latest",
  };
}

/** Audiences and deliveries also run on change, and so keep their own record of runs. */
async function describeSchedules({ db }: Stores, board: Board, now: Date): Promise<Task[]> {
  const { timeZone } = board.catalog.workspace;
  const rows = await db.schedule.findMany({
    where: { OR: [{ cron: { not: null } }, { onChange: true }] },
    include: { delivery: true },
  });
  const jobs = await db.job.findMany({
    where: { id: { in: rows.flatMap(({ jobId }) => jobId ?? []) } },
  });
  const tasks: Task[] = [];
  for (const row of rows) {
    const { cron, delivery } = row;
    const audience = board.catalog.findAudience(delivery?.audienceId ?? row.audienceId ?? "");
    if (!audience || (audience.archived && !delivery)) continue;
    const kind = delivery ? "delivery" : "audience";
    const id = nodeId(kind, (delivery ?? audience).id);
    const job = jobs.find((own) => own.id === row.jobId);
    const moment = cron === null ? null : nextMoment(cron, timeZone, row.lastDueAt);
    const dueAt = moment && moment <= now ? moment : null;
    const failure = job?.state === "failed" ? (job.error as Notice) : null;
    const isRetry = isBusy(job) && row.failures > 0;
    tasks.push({
      ...{ id, kind, name: (delivery ?? audience).name, cron },
      state: failure || isRetry ? "failed" : isBusy(job) ? "running" : dueAt ? "waiting" : "idle",
      reason: failure ?? (dueAt && ((await board.waitFor(id, dueAt, cron)) ?? null)),
      dueAt: dueAt?.toISOString() ?? null,
      isLate: !!dueAt && isLate(dueAt, lengthOf(lastWindow(cron, timeZone, dueAt)), now),
      nextAt: (retryAt(row, job) ?? moment)?.toISOString() ?? null,
      succeededAt: (job?.state === "succeeded" && job.finishedAt?.toISOString()) || null,
      ...{ openRuns: Number(isBusy(job) || !!dueAt), hasRuns: false, canBackfill: false },
    });
  }
  return tasks;
}

export async function describeTasks(stores: Stores, now = new Date()): Promise<Task[]> {
  const board = await loadBoard(stores, now);
  const own = [...board.tasks.values()].map((task) => describeTask(board, task, now));
  return [...own, ...(await describeSchedules(stores, board, now))];
}

/** Whether the actor may see something that has an ID, and may quote a restricted tag anywhere. */
export async function visibilityTo(
  stores: Stores,
  actor: Actor,
): Promise<(id: string, contents?: unknown) => boolean> {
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
  const checks = await stores.db.qualityRule.findMany({ where: { subject: { in: [...hidden] } } });
  for (const { id } of checks) hidden.add(nodeId("check", id));
  const mention = new RegExp(pattern, "i");
  return (id, contents) => !hidden.has(id) && !mention.test(JSON.stringify([id, contents]));
}

export async function requireVisible(stores: Stores, actor: Actor, id: string): Promise<void> {
  if (!(await visibilityTo(stores, actor))(id))
    throw new CorralError("task.notFound", { task: id });
}

export async function listTasks(stores: Stores, actor: Actor): Promise<Task[]> {
  const isVisible = await visibilityTo(stores, actor);
  return (await describeTasks(stores)).filter(({ id, reason }) =>
    isVisible(id, Object.values(reason?.params ?? {})),
  );
}

function describeRun(run: TaskRun): Run {
  return {
    ...{ id: run.id, cause: run.cause as Run["cause"], state: run.state as Run["state"] },
    ...{
      start: run.start.toISOString(),
      end: run.end.toISOString(),
      attempts: run.attempts,
      jobId: run.jobId,
    },
    reason: run.reason as Notice | null,
    finishedAt: run.finishedAt?.toISOString() ?? null,
  };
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
