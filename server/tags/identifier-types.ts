import { recordAudit } from "../audit/record";
import type { Actor } from "../auth/actor";
import { USER_ID_TYPE } from "../packages/write-file";
import { CorralError } from "../shared/errors";
import type { NewIdentifierType } from "../shared/tag-edits";
import type { IdentifierType } from "../shared/tags";
import type { Stores } from "../stores";
import { changeTags } from "./change";

export async function listIdentifierTypes(stores: Stores): Promise<{ types: IdentifierType[] }> {
  const { identifierTypes } = await stores.catalog.read();
  return {
    types: identifierTypes.map(({ key, name, form, layers }) => ({
      key,
      name,
      form,
      loaded: layers.length > 0,
    })),
  };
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
    await recordAudit(transaction, actor, {
      action: "identifierType.create",
      subjectType: "identifierType",
      subjectId: type.key,
      after: type,
    });
    return { ...type, loaded: false };
  });
}
