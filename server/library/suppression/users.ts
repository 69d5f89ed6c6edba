import { type Run, withRun } from "#engine/layers/run";
import { isMember } from "#engine/rules/membership";
import type { SetNode } from "#engine/rules/sets";
import { keepAllocation, retireAllocation } from "#kernel/allocations/draft";
import { type Catalog, storedSetOf } from "#kernel/catalog/catalog";
import { unattended } from "#kernel/jobs/context";
import type { Stores } from "#kernel/stores";
import { sql } from "#platform/warehouse/sql";
import { readList, selectSuppressed } from "./list";
import { screenUsers } from "./screen";

/** The users who have, or had, an ID that is on the list. The set is stored again only when something has changed. */
export async function findSuppressed(run: Run): Promise<SetNode> {
  const { sets, catalog, stores } = run;
  const { db, warehouse } = stores;
  const list = await readList(db);
  if (list.additions.length === 0) return sets.nobody;
  await screenUsers(run, list);

  const { screenings, suppressedStamp, suppressedAllocation } =
    await db.workspace.findFirstOrThrow();
  const changes = list.additions.length + list.removals.length;
  const stamp = [changes, screenings, catalog.workspace.everyoneStamp].join();
  if (suppressedStamp === stamp && suppressedAllocation !== null) {
    return run.kept(
      storedSetOf(await db.allocation.findUniqueOrThrow({ where: { id: suppressedAllocation } })),
    );
  }

  const users = await run.storeCodes(
    await run.draft("members"),
    sql`(${selectSuppressed(list)}) WHERE ${isMember(sets.named, warehouse.buckets)}`,
  );
  await db.$transaction(async (transaction) => {
    const before = await transaction.workspace.update({
      where: { id: 1 },
      data: { suppressedStamp: stamp },
    });
    await transaction.workspace.updateMany({ data: { suppressedAllocation: users.allocation } });
    await keepAllocation(transaction, users.allocation, users.users);
    if (before.suppressedAllocation !== null)
      await retireAllocation(transaction, before.suppressedAllocation);
  });
  return run.kept(users);
}

const known = new WeakMap<Catalog, Promise<readonly SetNode[]>>();

/**
 * For look-ups, which cannot wait for the metadata store: a list of that one set, or of none while nobody
 * was ever suppressed. A change to the suppression list makes a new catalog.
 */
export function suppressedIn(stores: Stores, { whole }: Catalog): Promise<readonly SetNode[]> {
  let finding = known.get(whole);
  if (!finding) {
    finding = withRun(unattended(stores), async (run) => {
      const set = await findSuppressed(run);
      return set === run.sets.nobody ? [] : [set];
    });
    known.set(whole, finding);
    finding.catch(() => known.delete(whole));
  }
  return finding;
}
