import { addMissingTwins } from "#engine/identifiers/twins";
import type { Actor } from "#kernel/actor/actor";
import { recordAudit } from "#kernel/audit/record";
import type { Stores } from "#kernel/stores";
import { CorralError } from "#shared/errors";
import { USER_ID_TYPE } from "#shared/identifiers";
import type { NewIdentifierType } from "#shared/tag-edits";
import type { IdentifierType } from "#shared/tags";
import { changeTags } from "./change";

export async function listIdentifierTypes(stores: Stores): Promise<{ types: IdentifierType[] }> {
  const catalog = await stores.catalog.read();
  const types = catalog.identifierTypes
    .filter(({ hash }) => hash === null)
    .map((type) => {
      const forms = catalog.loadedForms(type);
      const { key, name, form } = type;
      return {
        key,
        name,
        form,
        loaded: forms.length > 0,
        hashes: forms.flatMap(({ hash }) => hash ?? []),
      };
    });
  return { types };
}

export function addIdentifierType(
  stores: Stores,
  actor: Actor,
  type: NewIdentifierType,
): Promise<IdentifierType> {
  return changeTags(stores, actor, async (transaction, { identifierTypes }) => {
    if (type.key === USER_ID_TYPE || identifierTypes.some(({ key }) => key === type.key)) {
      throw new CorralError("identifier.typeTaken", { type: type.key });
    }
    await transaction.identifierType.create({ data: type });
    await addMissingTwins(transaction);
    await recordAudit(transaction, actor, {
      action: "identifierType.create",
      subjectId: type.key,
      after: type,
    });
    return { ...type, loaded: false, hashes: [] };
  });
}
