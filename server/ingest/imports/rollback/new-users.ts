// The users that an import added leave with it, except those whom another load or tracking has named since.

import { isVisible } from "#engine/event-store/visible";
import { holdersOf } from "#engine/identifiers/select";
import type { Run } from "#engine/layers/run";
import { openWorkbench } from "#engine/layers/workbench";
import { isCommitted } from "#engine/rules/conditions/event-sql";
import { throughLayers, touchedBy, withAnyValue } from "#engine/rules/layers";
import { isMember, isMemberAtHome } from "#engine/rules/membership";
import type { SetNode } from "#engine/rules/sets";
import { keepAllocation, retireAllocation } from "#kernel/allocations/draft";
import { type Catalog, type Layer, type StoredSet, storedSetOf } from "#kernel/catalog/catalog";
import type { Transaction } from "#platform/db/types";
import { linksTable } from "#platform/warehouse/schema";
import { sql } from "#platform/warehouse/sql";
import { isWorkedOut } from "#shared/tags";
import { findNamed } from "../../publishing/bare-ids";
import type { Undo } from "../../publishing/undo";

/** Those of the users who have an event, or to whom an anonymous ID is linked. */
async function findActive(run: Run, users: SetNode): Promise<SetNode> {
  const { catalog, sets, stores } = run;
  const { warehouse } = stores;
  const bench = await openWorkbench(run, "scratch");
  const linked = await bench.createEverywhere("linked", sql`code UInt32`);
  await bench.run(sql`
    INSERT INTO ${warehouse.spread(linked)} SELECT code FROM anonymous_links
    WHERE ${isCommitted(catalog.workspace.events)} AND ${isMemberAtHome(warehouse, users)}`);
  const codes = sql`(SELECT code FROM ${linked} UNION ALL
    SELECT code FROM events WHERE ${isMember(users, warehouse.buckets)} AND ${isVisible(warehouse, catalog)})`;
  return sets.stored(await run.storeCodes(bench.allocation, codes));
}

/** The users of every layer that was loaded by other than the import. Corral's own results name nobody. */
async function findLoaded(run: Run, { before }: Undo): Promise<SetNode> {
  const { catalog, sets } = run;
  const { whole } = catalog;
  const isAmong = (owners: readonly { id: number }[], id: number): boolean =>
    owners.some((owner) => owner.id === id);
  const tags = whole.tags.filter(
    ({ id, source }) => !isWorkedOut(source) && !isAmong(before.tags, id),
  );
  const types = whole.identifierTypes.filter(({ id }) => !isAmong(before.identifierTypes, id));
  const layers = [...tags, ...types].flatMap((owner): readonly Layer[] => owner.layers);
  const touched = sets.merge(layers.map((layer) => touchedBy(sets, layer)));
  const { grouping } = whole.workspace;
  if (!grouping) return touched;

  // A merge and its undo write layers too, so for their users only a value tells.
  const bench = await openWorkbench(run, "scratch");
  const linked = await bench.createEverywhere("linked", sql`code UInt32`);
  await bench.run(sql`INSERT INTO ${run.stores.warehouse.spread(linked)}
    SELECT arrayJoin([code, target]) FROM ${linksTable(grouping.absorbed.allocation)}`);
  return sets.or([
    sets.except(touched, sets.stored(await run.storeCodes(bench.allocation, linked))),
    ...tags.map((tag) => throughLayers(sets, tag.layers, (layer) => withAnyValue(sets, layer))),
    ...types.map((type) => holdersOf(type, sets, false)),
  ]);
}

/** Nothing if nobody leaves. `within` is an earlier answer, to which no user may be added. */
export async function findLeaving(
  run: Run,
  undo: Undo,
  within?: StoredSet,
): Promise<StoredSet | undefined> {
  const { sets, stores } = run;
  if (undo.newUsers === 0) return undefined;
  // Format 1 kept the import's everyone only for as long as it was current.
  const after = await stores.db.allocation.findUnique({ where: { id: undo.everyone } });
  if (!after) return undefined;
  const added = within
    ? sets.stored(within)
    : sets.except(sets.stored(storedSetOf(after)), sets.stored(undo.before.everyone));
  const bare = (await findNamed(stores.db, undo)).map((set) => sets.stored(set));
  const named = sets.merge([await findLoaded(run, undo), ...bare, await findActive(run, added)]);
  const leaving = await run.store("scratch", sets.except(added, named));
  return leaving.users > 0 ? leaving : undefined;
}

/** Part of the rollback's transaction. Lists, snapshots and arms are read within everyone from then on. */
export async function shrinkEveryone(
  transaction: Transaction,
  { workspace }: Catalog,
  { allocation, users }: StoredSet,
): Promise<void> {
  if (users > 0) await keepAllocation(transaction, allocation, users);
  await retireAllocation(transaction, workspace.everyone.allocation);
  await transaction.workspace.updateMany({
    data: {
      everyoneAllocation: users > 0 ? allocation : null,
      everyoneCount: users,
      rollbacks: { increment: 1 },
    },
  });
}
