import type { Actor } from "#kernel/actor/actor";
import type { Transaction } from "#platform/db/types";
import { allColumns } from "#shared/origins";
import type { SourceDefinition } from "#shared/sources";
import { definitionOf, isLoading, isRemote, lockSource } from "../source-records/read";
import { forgetPosition } from "../source-records/record";
import { enqueueLoad } from "./job";

/** A warehouse table's types are not recorded, so any may have times. */
function mayHaveTimes(definition: SourceDefinition): boolean {
  if (!isRemote(definition) || definition.mapping.type === "events") return true;
  const isUsers = definition.mapping.type === "users";
  return isUsers && allColumns(definition.origin).some(({ type }) => type === "time");
}

/**
 * Part of the transaction that changes the workspace's time zone. A time falls on its day in that zone,
 * so a source that went on adding to its rows would mix the two.
 */
export async function reloadSourcesWithTimes(
  transaction: Transaction,
  actor: Actor,
): Promise<void> {
  for (const row of await transaction.source.findMany({ where: { loadedAt: { not: null } } })) {
    if (!mayHaveTimes(definitionOf(row))) continue;
    const source = await lockSource(transaction, row.id);
    // As after an edit: a load under way is not published, and the next one starts anew.
    await forgetPosition(transaction, source);
    await transaction.source.update({
      where: { id: row.id },
      data: { revision: { increment: 1 } },
    });
    if (!source.paused && !(await isLoading(transaction, source)))
      await enqueueLoad(transaction, actor, row.id, { reload: true });
  }
}
