import { recordAudit } from "../audit/record";
import type { Actor } from "../auth/actor";
import { changeCatalog } from "../catalog/change";
import { loadCatalog } from "../catalog/load";
import { CorralError } from "../shared/errors";
import type { Stores } from "../stores";
import { findDependants } from "./dependants";

export function deleteAudience(
  stores: Stores,
  actor: Actor,
  audience: string,
): Promise<{ id: string; name: string }> {
  return changeCatalog(stores, async (transaction) => {
    const catalog = await loadCatalog(transaction);
    const { id, name, version, rule } = catalog.requireAudience(audience);
    const dependants = findDependants(catalog).get(id) ?? [];
    if (dependants.length > 0) {
      throw new CorralError("audience.inUse", {
        name,
        count: dependants.length,
        dependants: dependants.map((dependant) => `“${dependant.name}”`).join(", "),
      });
    }
    await transaction.audience.delete({ where: { id } });
    await recordAudit(transaction, actor, {
      action: "audience.delete",
      subjectType: "audience",
      subjectId: id,
      before: { name, version, rule },
    });
    return { id, name };
  });
}
