import type { Actor } from "#kernel/actor/actor";
import { retireAllocation } from "#kernel/allocations/draft";
import { recordAudit } from "#kernel/audit/record";
import type { Catalog, CatalogAudience } from "#kernel/catalog/catalog";
import { changeCatalog } from "#kernel/catalog/change";
import { loadCatalogFor } from "#kernel/catalog/load";
import { refuseIfLocked } from "#kernel/catalog/locks";
import type { Stores } from "#kernel/stores";
import type { Transaction } from "#platform/db/types";
import { CorralError } from "#shared/errors";
import { refuseIfAudienceInUse } from "../lineage/refusals";

/** It belongs in a transaction that changes the catalog. */
export async function removeAudience(
  transaction: Transaction,
  actor: Actor,
  catalog: Catalog,
  found: CatalogAudience,
): Promise<void> {
  const { id, name, version, rule, members } = found;
  refuseIfLocked(found);
  if (found.groupId) throw new CorralError("priority.isPlace", { name });
  await refuseIfAudienceInUse(transaction, catalog, found);
  // A duplicate may share stored members, and then the last audience to go releases them.
  const ownSets = await transaction.allocation.findMany({
    where: { audienceVersions: { some: { audienceId: id }, every: { audienceId: id } } },
    select: { id: true },
  });
  await transaction.audience.delete({ where: { id } });
  for (const set of ownSets) await retireAllocation(transaction, set.id);
  await recordAudit(transaction, actor, {
    action: "audience.delete",
    subjectId: id,
    before: { name, version, ...(members ? { members: members.users } : { rule }) },
  });
}

export async function deleteAudience(
  stores: Stores,
  actor: Actor,
  audience: string,
): Promise<{ id: string; name: string }> {
  const earlier = await stores.catalog.read();
  return changeCatalog(stores, async (transaction) => {
    const catalog = await loadCatalogFor(actor, transaction, earlier);
    const found = catalog.requireAudience(audience);
    await removeAudience(transaction, actor, catalog, found);
    return { id: found.id, name: found.name };
  });
}
