import type { Actor } from "#kernel/actor/actor";
import type { CatalogTag } from "#kernel/catalog/catalog";
import { enqueueJob } from "#kernel/jobs/enqueue";
import type { Stores } from "#kernel/stores";
import type { TaskEntry } from "#kernel/tasks/entry";
import type { Transaction } from "#platform/db/types";
import { behaviourDefinitionSchema } from "#shared/behaviours";
import { isCorralError } from "#shared/errors";
import { nodeId } from "#shared/tasks";
import { refreshBehaviourJob, stampOf } from "./refresh";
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

/** A scheduled refresh is skipped if nothing that the tag reads has changed. */
export async function behaviourTasks(stores: Stores, now: Date): Promise<TaskEntry[]> {
  const catalog = await stores.catalog.read();
  const rows = await stores.db.behaviour.findMany({ orderBy: { tagId: "asc" } });
  return rows.flatMap(({ tagId, cron, scheduledAt, refreshedAt, stamp, definition }) => {
    const tag = catalog.tags.find(({ id }) => id === tagId);
    if (!tag) return [];
    return {
      id: nodeId("tag", tagId),
      kind: "tag",
      name: tag.name,
      cron,
      paused: false,
      scheduledAt,
      windows: "latest",
      succeededAt: refreshedAt,
      async prepare() {
        try {
          const own = behaviourDefinitionSchema.parse(definition);
          const query = planBehaviour(stores.warehouse, catalog, own, now);
          return (await stampOf(query)) === stamp ? "skip" : undefined;
        } catch (error) {
          // A lookup table has lost a column, say. The run fails with that, and so raises an alert.
          if (isCorralError(error)) return undefined;
          throw error;
        }
      },
      enqueue: (transaction, actor) => enqueueRefresh(transaction, actor, tag),
    } satisfies TaskEntry;
  });
}
