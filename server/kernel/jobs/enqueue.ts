import type { z } from "zod";
import type { Prisma } from "#platform/db/generated/client";
import { toStorableText } from "#platform/db/json";
import type { Transaction } from "#platform/db/types";
import { type Actor, requireScope } from "../actor/actor";
import type { Stores } from "../stores";
import type { JobDefinition } from "./define";

/** Call `stores.jobs.wake()` after the commit, or the job waits for the runner's next look. */
export async function enqueueJob<Schema extends z.ZodType>(
  transaction: Transaction,
  actor: Actor,
  { kind, lane, scope }: JobDefinition<Schema>,
  input: z.input<Schema>,
  title: string,
): Promise<{ jobId: string }> {
  requireScope(actor, scope);
  const { id } = await transaction.job.create({
    data: {
      kind,
      lane,
      scope,
      title: toStorableText(title),
      input: input as Prisma.InputJsonValue,
      actor: { ...actor },
    },
    select: { id: true },
  });
  return { jobId: id };
}

/** A transaction that enqueues jobs. The runner is woken once it has committed. */
export async function commitJobs<Result>(
  stores: Stores,
  work: (transaction: Transaction) => Promise<Result>,
): Promise<Result> {
  const result = await stores.db.$transaction(work);
  stores.jobs.wake();
  return result;
}

/** For a job that nothing else has to commit with. */
export async function startJob<Schema extends z.ZodType>(
  stores: Stores,
  actor: Actor,
  definition: JobDefinition<Schema>,
  input: z.input<Schema>,
  title: string,
): Promise<{ jobId: string }> {
  const job = await enqueueJob(stores.db, actor, definition, input, title);
  stores.jobs.wake();
  return job;
}
