import type { Prisma } from "#platform/db/generated/client";
import { toJson } from "#platform/db/json";
import { CorralError } from "#shared/errors";
import type { Job, JobState } from "#shared/jobs";
import type { NoticeCode } from "#shared/notices";
import type { Scope } from "#shared/scopes";
import { type Actor, requireScope } from "../actor/actor";
import { recordAudit } from "../audit/record";
import type { Stores } from "../stores";
import { refuseHiddenJob } from "./hidden";
import { readJob } from "./read";

interface Transition {
  action: string;
  from: JobState[];
  refusal: NoticeCode;
  data: Prisma.JobUpdateManyMutationInput;
}

async function move(
  stores: Stores,
  actor: Actor,
  id: string,
  transition: Transition,
): Promise<Job> {
  await refuseHiddenJob(stores, actor, id);
  return stores.db.$transaction(async (transaction) => {
    const before = await readJob(transaction, id);
    requireScope(actor, before.scope as Scope);
    const { count } = await transaction.job.updateMany({
      where: { id, state: { in: transition.from } },
      data: transition.data,
    });
    if (count === 0) {
      throw new CorralError(transition.refusal);
    }
    const after = await readJob(transaction, id);
    await recordAudit(transaction, actor, {
      action: transition.action,
      subjectType: "job",
      subjectId: id,
      before: { state: before.state },
      after: { state: after.state },
    });
    return after;
  });
}

/** Final as soon as it returns: a running attempt can no longer publish, however late it notices. */
export async function cancelJob(stores: Stores, actor: Actor, id: string): Promise<Job> {
  const job = await move(stores, actor, id, {
    action: "job.cancel",
    from: ["queued", "running"],
    refusal: "job.alreadyFinished",
    data: { state: "cancelled", step: toJson(null), leaseUntil: null, finishedAt: new Date() },
  });
  stores.jobs.finished(id);
  return job;
}

export function requeueing(actor: Actor): Prisma.JobUpdateManyMutationInput {
  return {
    state: "queued",
    actor: { ...actor },
    crashes: 0,
    progress: 0,
    error: toJson(null),
    startedAt: null,
    finishedAt: null,
  };
}

/** The job runs as whoever retries it, so it does nothing that they could not have asked for. */
export async function retryJob(stores: Stores, actor: Actor, id: string): Promise<Job> {
  const job = await move(stores, actor, id, {
    action: "job.retry",
    from: ["failed", "cancelled"],
    refusal: "job.notRetryable",
    data: requeueing(actor),
  });
  stores.jobs.wake();
  return job;
}
