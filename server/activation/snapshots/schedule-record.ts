// The row that holds an audience's or a delivery's timing, and points to its latest job.
import { z } from "zod";
import { checkCron, nextMoment } from "#kernel/tasks/cron";
import { lockTask } from "#kernel/tasks/state";
import type { Job, Schedule as ScheduleRow } from "#platform/db/generated/client";
import type { Transaction } from "#platform/db/types";
import { audienceNameSchema } from "#shared/audiences";
import type { Notice } from "#shared/notices";
import { causeSchema, type Schedule, type Timing } from "#shared/snapshots";
import { nodeId } from "#shared/tasks";

export type Owner = { audienceId: string } | { deliveryId: string };

export const runInputSchema = z.object({
  /** Of the audience or the delivery. */
  id: z.string(),
  cause: causeSchema,
  name: audienceNameSchema.optional(),
  /** The state that the scheduler saw. */
  stamp: z.string().optional(),
  /** So that the job is hidden along with a restricted tag. */
  builtOn: z.array(z.string()),
});
export type RunInput = z.infer<typeof runInputSchema>;

export function isBusy(job: Job | null | undefined): boolean {
  return job?.state === "queued" || job?.state === "running";
}

export function findJob(db: Transaction, row: ScheduleRow | null): Promise<Job | null> {
  return row?.jobId ? db.job.findUnique({ where: { id: row.jobId } }) : Promise.resolve(null);
}

export function taskIdOf({
  audienceId,
  deliveryId,
}: Partial<Pick<ScheduleRow, "audienceId" | "deliveryId">>): string {
  return deliveryId ? nodeId("delivery", deliveryId) : nodeId("audience", audienceId ?? "");
}

/** The next moment of the cron expression, or of a retry if that comes sooner. */
async function findNextAt(
  db: Transaction,
  row: ScheduleRow,
  timeZone: string,
): Promise<Date | undefined> {
  const task = await db.task.findUnique({
    where: { id: taskIdOf(row) },
    include: { runs: { where: { isSettled: false, state: "waiting" } } },
  });
  const lastDueAt = task?.cron === row.cron ? task.lastDueAt : row.lastDueAt;
  const moments = [
    row.cron === null ? null : nextMoment(row.cron, timeZone, lastDueAt),
    ...(task?.runs ?? []).map(({ notBefore, end }) => notBefore ?? end),
  ];
  return moments.filter((moment) => moment !== null).sort((left, right) => +left - +right)[0];
}

export async function describeSchedule(
  db: Transaction,
  row: ScheduleRow | null,
  timeZone: string,
): Promise<Schedule> {
  const job = await findJob(db, row);
  const failed = job?.state === "failed";
  const nextAt =
    row && (row.cron !== null || row.onChange) ? await findNextAt(db, row, timeZone) : undefined;
  return {
    cron: row?.cron ?? null,
    onChange: row?.onChange ?? false,
    nextAt: nextAt?.toISOString() ?? null,
    jobId: job?.id ?? null,
    running: isBusy(job),
    error: failed ? (job.error as Notice) : null,
    failures: (row?.failures ?? 0) + Number(failed),
  };
}

/** Makes the row if there is none, and holds it until the commit. */
export async function lockSchedule(transaction: Transaction, owner: Owner): Promise<ScheduleRow> {
  await lockTask(transaction, taskIdOf(owner));
  return transaction.schedule.upsert({
    where: owner,
    create: owner,
    update: { failures: { increment: 0 } },
  });
}

/** Returns the timing that it replaces. */
export async function setTiming(
  transaction: Transaction,
  owner: Owner,
  timing: Timing,
  timeZone: string,
): Promise<Timing> {
  if (timing.cron !== null) checkCron(timing.cron, timeZone);
  const { cron, onChange } = await lockSchedule(transaction, owner);
  const lastDueAt = timing.cron === cron ? undefined : new Date();
  await transaction.schedule.update({ where: owner, data: { ...timing, lastDueAt } });
  // A run that is still waiting was called for by a timing that no longer holds.
  const causes = [
    ...(timing.cron === cron ? [] : ["schedule"]),
    ...(timing.onChange ? [] : ["change"]),
  ];
  await transaction.taskRun.deleteMany({
    where: { taskId: taskIdOf(owner), state: "waiting", cause: { in: causes } },
  });
  return { cron, onChange };
}

/** Part of a run's commit, and its first write, so that two runs commit in turn. */
export async function noteSuccess(
  transaction: Transaction,
  owner: Owner,
  stamp: string,
): Promise<void> {
  await transaction.schedule.updateMany({ where: owner, data: { stamp, failures: 0 } });
  // Another delivery of its priority group may have made this run, and then its own last failure is over.
  const latest = await findJob(
    transaction,
    await transaction.schedule.findUnique({ where: owner }),
  );
  if (latest?.state === "failed")
    await transaction.schedule.update({ where: owner, data: { jobId: null } });
}
