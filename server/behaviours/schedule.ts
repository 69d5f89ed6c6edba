import { type Actor, systemActor } from "../auth/actor";
import type { CatalogTag } from "../catalog/catalog";
import type { Transaction } from "../db/types";
import { enqueueJob } from "../jobs/enqueue";
import { nextMoment } from "../schedules/cron";
import { isBusy } from "../schedules/record";
import { behaviourDefinitionSchema } from "../shared/behaviours";
import type { Stores } from "../stores";
import { basisOf, refreshBehaviourJob } from "./refresh";
import { planBehaviour } from "./select";

/** Joins a refresh that is still waiting, since that one will see the same events. */
export async function enqueueRefresh(
  transaction: Transaction,
  actor: Actor,
  { id: tagId, key }: Pick<CatalogTag, "id" | "key">,
): Promise<{ jobId: string }> {
  const { jobId } = await transaction.behaviour.findUniqueOrThrow({ where: { tagId } });
  if (jobId && (await transaction.job.count({ where: { id: jobId, state: "queued" } }))) {
    return { jobId };
  }
  const job = await enqueueJob(transaction, actor, refreshBehaviourJob, { tagId, key }, key);
  await transaction.behaviour.update({ where: { tagId }, data: job });
  return job;
}

/** A moment at which nothing has changed is passed over. A refresh that failed is tried at the next. */
export async function refreshDueBehaviours(stores: Stores, now = new Date()): Promise<string[]> {
  const { db, warehouse } = stores;
  const catalog = await stores.catalog.read();
  const started: string[] = [];
  for (const row of await db.behaviour.findMany({ where: { cron: { not: null } } })) {
    const { tagId, lastDueAt, jobId } = row;
    const tag = catalog.tags.find(({ id }) => id === tagId);
    const due = nextMoment(row.cron ?? "", catalog.workspace.timeZone, lastDueAt);
    if (!tag || !due || due > now) continue;
    if (isBusy((await db.job.findUnique({ where: { id: jobId ?? "" } })) ?? undefined)) continue;
    const definition = behaviourDefinitionSchema.parse(row.definition);
    const isCurrent = basisOf(planBehaviour(warehouse, catalog, definition, now)) === row.basis;
    await db.$transaction(async (transaction) => {
      // Of several instances that see it due, the first to get here moves the moment for the rest.
      const { count } = await transaction.behaviour.updateMany({
        where: { tagId, lastDueAt },
        data: { lastDueAt: now },
      });
      if (count === 0 || isCurrent) return;
      started.push((await enqueueRefresh(transaction, systemActor, tag)).jobId);
    });
  }
  if (started.length > 0) stores.jobs.wake();
  return started;
}
