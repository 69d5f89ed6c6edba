// The runs of audiences and deliveries, whether a person or the scheduler asks for them.

import type { Actor } from "#kernel/actor/actor";
import { requireScope } from "#kernel/actor/actor";
import type { Catalog, CatalogAudience } from "#kernel/catalog/catalog";
import { TRACKING_PACE_MS } from "#kernel/catalog/events";
import { tagsBehind } from "#kernel/catalog/uses";
import type { JobDefinition } from "#kernel/jobs/define";
import { enqueueJob } from "#kernel/jobs/enqueue";
import type { TaskEntry } from "#kernel/tasks/entry";
import { recordRequestedRun } from "#kernel/tasks/requested-run";
import { passOverMoments } from "#kernel/tasks/state";
import { windowUpTo } from "#kernel/tasks/windows";
import type { Job, Schedule as ScheduleRow } from "#platform/db/generated/client";
import type { Transaction } from "#platform/db/types";
import {
  findJob,
  isBusy,
  lockSchedule,
  type Owner,
  type RunInput,
  runInputSchema,
  taskIdOf,
} from "./schedule-record";

/** An audience or a delivery, as far as running it goes. */
export interface Runnable {
  readonly owner: Owner;
  readonly name: string;
  readonly audience: CatalogAudience;
  readonly job: JobDefinition<typeof runInputSchema>;
}

/** Joins a run that is still waiting, since that one will see the same data. */
async function enqueueRun(
  transaction: Transaction,
  actor: Actor,
  catalog: Catalog,
  { owner, name, audience, job }: Runnable,
  request: Pick<RunInput, "cause" | "name" | "stamp">,
): Promise<{ jobId: string; row: ScheduleRow }> {
  const row = await lockSchedule(transaction, owner);
  const latest = await findJob(transaction, row);
  if (latest?.state === "queued" && request.name === undefined) return { jobId: latest.id, row };

  const id = row.deliveryId ?? audience.id;
  const builtOn = [audience.id, ...tagsBehind(catalog, audience).map(({ key }) => key)];
  const { jobId } = await enqueueJob(transaction, actor, job, { ...request, id, builtOn }, name);
  const failures = latest?.state === "failed" ? row.failures + 1 : row.failures;
  await transaction.schedule.update({ where: owner, data: { jobId, failures } });
  return { jobId, row };
}

/** `name` is for the run's snapshot. Call `stores.jobs.wake()` after the commit. */
export async function requestRun(
  transaction: Transaction,
  actor: Actor,
  catalog: Catalog,
  runnable: Runnable,
  name?: string,
): Promise<{ jobId: string }> {
  const { jobId, row } = await enqueueRun(transaction, actor, catalog, runnable, {
    cause: "request",
    name,
  });
  if (jobId !== row.jobId) {
    const task = { id: taskIdOf(row), cron: row.cron, scheduledAt: row.lastDueAt };
    await recordRequestedRun(
      transaction,
      task,
      windowUpTo(row.cron, catalog.workspace.timeZone, new Date()),
      jobId,
    );
  }
  return { jobId };
}

export interface Scheduled extends Runnable {
  readonly isHeld?: boolean;
  readonly row: ScheduleRow;
  /** When its latest snapshot was taken. Another delivery's job may have done that. */
  readonly ranAt?: Date | undefined;
  /** The stamp of all that a run would read now. */
  readStamp(): Promise<string>;
  /** Refuses an actor who has the job's scope, but lacks another that running it takes. */
  authorize?(actor: Actor): Promise<unknown>;
}

async function hasChanged(
  catalog: Catalog,
  { row, readStamp }: Scheduled,
  latest: Job | undefined,
  now: Date,
): Promise<boolean> {
  const lastRun = row.lastDueAt.getTime();
  const isTracked = catalog.workspace.events.trackedAt > lastRun;
  if (isTracked && now.getTime() < lastRun + TRACKING_PACE_MS) return false;
  // A run that failed, was held or was cancelled is not started again by the very change that started it.
  // Undoing that change does start one, which ends the hold or the alert.
  const tried = latest && latest.state !== "succeeded" && runInputSchema.parse(latest.input).stamp;
  return (await readStamp()) !== (tried || row.stamp);
}

function toEntry(
  catalog: Catalog,
  scheduled: Scheduled,
  latest: Job | undefined,
  now: Date,
): TaskEntry {
  const { row, name, owner, job } = scheduled;
  const succeededAt = latest ? latest.state === "succeeded" && latest.finishedAt : scheduled.ranAt;
  let stamp: string | undefined;
  return {
    id: taskIdOf(row),
    kind: row.deliveryId ? "delivery" : "audience",
    name,
    cron: row.cron,
    paused: false,
    scheduledAt: row.lastDueAt,
    succeededAt: succeededAt || null,
    windows: "latest",
    isRunning: isBusy(latest),
    isHeld: scheduled.isHeld,
    async authorize(actor) {
      requireScope(actor, job.scope);
      await scheduled.authorize?.(actor);
    },
    ...(row.onChange && { hasChanged: () => hasChanged(catalog, scheduled, latest, now) }),
    async prepare() {
      if (row.onChange) stamp = await scheduled.readStamp();
      return undefined;
    },
    async enqueue(transaction, actor, _window, cause) {
      const request = {
        cause: cause === "change" || cause === "schedule" ? cause : "request",
        stamp,
      } as const;
      const { jobId } = await enqueueRun(transaction, actor, catalog, scheduled, request);
      await transaction.schedule.update({ where: owner, data: { lastDueAt: now } });
      await passOverMoments(transaction, taskIdOf(row), now);
      return { jobId };
    },
  };
}

/** One that has no schedule is a task only while it runs or is held, so that what reads its arms waits for it. */
export async function toTaskEntries(
  db: Transaction,
  catalog: Catalog,
  all: readonly Scheduled[],
  now: Date,
): Promise<TaskEntry[]> {
  if (all.length === 0) return [];
  const jobs = await db.job.findMany({
    where: { id: { in: all.flatMap(({ row }) => row.jobId ?? []) } },
  });
  return all.flatMap((scheduled) => {
    const { cron, onChange, jobId } = scheduled.row;
    const latest = jobs.find(({ id }) => id === jobId);
    return cron !== null || onChange || isBusy(latest) || scheduled.isHeld
      ? toEntry(catalog, scheduled, latest, now)
      : [];
  });
}
