import { refuseIfHoldoutNeeded } from "../../activation/snapshots/holdouts";
import type { Actor } from "../../kernel/actor/actor";
import { retireAllocation } from "../../kernel/allocations/draft";
import { recordAudit } from "../../kernel/audit/record";
import { changeCatalog } from "../../kernel/catalog/change";
import { refuseIfConsentNeeds } from "../../kernel/catalog/consent";
import { nameDependants } from "../../kernel/catalog/dependants";
import { loadCatalogFor } from "../../kernel/catalog/load";
import { dependantsOf } from "../../kernel/catalog/uses";
import type { Stores } from "../../kernel/stores";
import { CorralError } from "../../shared/errors";

export async function deleteAudience(
  stores: Stores,
  actor: Actor,
  audience: string,
): Promise<{ id: string; name: string }> {
  const earlier = await stores.catalog.read();
  return changeCatalog(stores, async (transaction) => {
    const catalog = await loadCatalogFor(actor, transaction, earlier);
    const found = catalog.requireAudience(audience);
    const { id, name, version, rule, members } = found;
    const delivery = await transaction.delivery.findFirst({
      where: { OR: [{ audienceId: id }, { arms: { some: { audienceId: id } } }] },
    });
    if (delivery) throw new CorralError("audience.inDelivery", { name, delivery: delivery.name });
    refuseIfConsentNeeds(catalog, found);
    await refuseIfHoldoutNeeded(transaction, catalog, found);
    const dependants = dependantsOf(catalog.whole, found);
    if (dependants.length > 0) {
      throw new CorralError("audience.inUse", { name, ...nameDependants(catalog, dependants) });
    }
    // A duplicate may share stored members, and then the last audience to go releases them.
    const ownSets = await transaction.allocation.findMany({
      where: { audienceVersions: { some: { audienceId: id }, every: { audienceId: id } } },
      select: { id: true },
    });
    await transaction.audience.delete({ where: { id } });
    for (const set of ownSets) await retireAllocation(transaction, set.id);
    await recordAudit(transaction, actor, {
      action: "audience.delete",
      subjectType: "audience",
      subjectId: id,
      before: { name, version, ...(members ? { members: members.users } : { rule }) },
    });
    return { id, name };
  });
}
