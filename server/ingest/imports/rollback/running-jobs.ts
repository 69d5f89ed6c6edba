// A running job may have read the users that a rollback removes, and be about to store them.

import type { WriteContext } from "#kernel/jobs/context";
import { toJson } from "#platform/db/json";
import type { Transaction } from "#platform/db/types";

/** Jobs that store no set taken from everyone, or that notice by themselves when it has changed. */
const UNAFFECTED_JOBS = [
  "roll-back-import",
  "backup",
  "compact",
  "compare-source",
  "erase",
  "purge",
  "check-quality",
];
const AFFECTED = { state: "running", kind: { notIn: UNAFFECTED_JOBS } };

/** Any job can start again. */
export async function restartJobs(transaction: Transaction): Promise<void> {
  await transaction.job.updateMany({
    where: AFFECTED,
    data: { state: "queued", progress: 0, step: toJson(null), leaseUntil: null },
  });
}

/** A job that finishes locks its row and then the workspace's, so the same order avoids a deadlock. */
export function lockingJobs(context: WriteContext): WriteContext {
  const finish: WriteContext["finish"] = (work) =>
    context.finish(async (transaction) => {
      await transaction.job.updateMany({ where: AFFECTED, data: { state: "running" } });
      return work(transaction);
    });
  return { ...context, finish };
}
