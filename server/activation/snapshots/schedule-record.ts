// A schedule's row: its timing, and how its runs have gone.
import { z } from "zod";
import { checkCron, nextMoment } from "../../kernel/tasks/cron";
import type { Job, Schedule as ScheduleRow } from "../../platform/db/generated/client";
import type { Transaction } from "../../platform/db/types";
import { audienceNameSchema } from "../../shared/audiences";
import type { Notice } from "../../shared/notices";
import { causeSchema, type Schedule, type Timing } from "../../shared/snapshots";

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

/** The pauses before a failed run is tried again. After the last it waits for its next occasion. */
const RETRY_MINUTES = [1, 5, 30, 120];

export function isBusy(job: Job | null | undefined): boolean {
  return job?.state === "queued" || job?.state === "running";
}

export function retryAt(row: ScheduleRow, job: Job | null | undefined): Date | null {
  const minutes = RETRY_MINUTES[row.failures];
  const isScheduled = row.cron !== null || row.onChange;
  if (!isScheduled || job?.state !== "failed" || !job.finishedAt || !minutes) return null;
  // A held run waits for a person.
  if ((job.error as Notice).code === "delivery.held") return null;
  return new Date(job.finishedAt.getTime() + minutes * 60_000);
}

export function findJob(db: Transaction, row: ScheduleRow | null): Promise<Job | null> {
  return row?.jobId ? db.job.findUnique({ where: { id: row.jobId } }) : Promise.resolve(null);
}

export async function describeSchedule(
  db: Transaction,
  row: ScheduleRow | null,
  timeZone: string,
): Promise<Schedule> {
  const job = await findJob(db, row);
  const failed = job?.state === "failed";
  const moments = [
    row?.cron && nextMoment(row.cron, timeZone, row.lastDueAt),
    row && retryAt(row, job),
  ];
  return {
    cron: row?.cron ?? null,
    onChange: row?.onChange ?? false,
    nextAt: moments.flatMap((moment) => (moment ? moment.toISOString() : [])).sort()[0] ?? null,
    jobId: job?.id ?? null,
    running: isBusy(job),
    error: failed ? (job.error as Notice) : null,
    failures: (row?.failures ?? 0) + Number(failed),
  };
}

/** Makes the row if there is none, and holds it until the commit. */
export function lockSchedule(transaction: Transaction, owner: Owner): Promise<ScheduleRow> {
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
  return { cron, onChange };
}

/** Part of a run's commit, and its first write, so that two runs commit in turn. */
export async function noteSuccess(
  transaction: Transaction,
  owner: Owner,
  stamp: string,
): Promise<void> {
  await transaction.schedule.updateMany({ where: owner, data: { stamp, failures: 0 } });
}
