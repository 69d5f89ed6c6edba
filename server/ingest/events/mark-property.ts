import { type Actor, requireScope } from "#kernel/actor/actor";
import { recordAudit } from "#kernel/audit/record";
import { changeCatalog } from "#kernel/catalog/change";
import { loadCatalog } from "#kernel/catalog/load";
import type { Stores } from "#kernel/stores";
import { markOfProperty } from "#library/personal/properties";
import { toJson } from "#platform/db/json";
import { CorralError } from "#shared/errors";
import type { PropertyMarking } from "#shared/events";
import { foldName } from "#shared/text";
import { requireEvent } from "./list";

/** Says whether a property is personal, whatever its values look like. */
export async function markProperty(
  stores: Stores,
  actor: Actor,
  { event, property, personal }: PropertyMarking,
): Promise<void> {
  if (!personal) requireScope(actor, "identifiers:read");
  const earlier = await stores.catalog.read();
  await changeCatalog(stores, async (transaction) => {
    const catalog = await loadCatalog(transaction, earlier);
    const found = requireEvent(catalog, event);
    const key = foldName(property);
    if (!found.properties.some(({ name }) => foldName(name) === key)) {
      throw new CorralError("personal.unknownProperty", { event: found.name, property });
    }
    const others = found.personal.filter((mark) => mark.key !== key);
    const marks = personal === null ? others : [...others, { key, isPersonal: personal }];
    await transaction.eventName.update({
      where: { key: found.key },
      data: { personal: toJson(marks) },
    });
    const name = `${found.name} · ${property}`;
    await recordAudit(transaction, actor, {
      action: "events.markProperty",
      subjectType: "event",
      subjectId: found.key,
      before: { name, personal: markOfProperty(catalog, event, property) ?? null },
      after: { name, personal },
    });
  });
}
