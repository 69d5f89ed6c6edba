// A load of bare IDs leaves no layer to tell whom it named, and a rollback of the last import must not remove them.

import type { Terms } from "#engine/layers/outcome";
import type { Run } from "#engine/layers/run";
import { keepAllocation, retireAllocation } from "#kernel/allocations/draft";
import { type StoredSet, storedSetOf } from "#kernel/catalog/catalog";
import type { Transaction } from "#platform/db/types";
import { TRACKING_SOURCE } from "#shared/tags";
import { readUndo, type Undo } from "./undo";

interface Load {
  readonly tags: readonly unknown[];
  readonly identifiers: readonly unknown[];
  readonly isOfEvents?: boolean;
}

/** An import takes the place of the last one, and events and tracking leave rows of their own. */
export function isBare(
  { tags, identifiers, isOfEvents }: Load,
  { source, isUndoable }: Terms,
): boolean {
  const leavesRecord = isUndoable || isOfEvents || source.type === TRACKING_SOURCE;
  return !leavesRecord && tags.length + identifiers.length === 0;
}

/** The users whom such loads have named since the import. */
export async function findNamed(db: Transaction, { named }: Undo): Promise<StoredSet[]> {
  if (named === null) return [];
  return [storedSetOf(await db.allocation.findUniqueOrThrow({ where: { id: named } }))];
}

/**
 * Adds the load's users to those. What it returns is part of the load's transaction, and says whether it was in time.
 */
export async function storeNamed(
  run: Run,
  users: StoredSet,
): Promise<((transaction: Transaction) => Promise<boolean>) | undefined> {
  const { sets, stores } = run;
  const undo = await readUndo(stores.db);
  if (!undo?.newUsers || undo.isBarredByErasure) return undefined;
  const all = [users, ...(await findNamed(stores.db, undo))];
  const named = await run.store("members", sets.merge(all.map((set) => sets.stored(set))));
  return async (transaction) => {
    await keepAllocation(transaction, named.allocation, named.users);
    // The collector spares it for only as long as the import can be rolled back.
    await retireAllocation(transaction, named.allocation);
    const { count } = await transaction.importUndo.updateMany({
      where: { jobId: undo.jobId, named: undo.named },
      data: { named: named.allocation },
    });
    return count > 0;
  };
}
