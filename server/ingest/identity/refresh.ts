import { systemActor } from "#kernel/actor/actor";
import type { Catalog } from "#kernel/catalog/catalog";
import type { Transaction } from "#platform/db/types";
import { enqueueRefresh } from "../behaviours/schedule";

/** Part of the transaction of a merge or an undo. Other worked-out tags follow their inputs by themselves. */
export async function refreshBehaviours(
  transaction: Transaction,
  { tags }: Catalog,
): Promise<string[]> {
  const rows = await transaction.behaviour.findMany({ orderBy: { tagId: "asc" } });
  const jobIds: string[] = [];
  for (const tag of tags.filter(({ id }) => rows.some(({ tagId }) => tagId === id)))
    jobIds.push((await enqueueRefresh(transaction, systemActor, tag)).jobId);
  return jobIds;
}
