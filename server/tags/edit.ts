import { recordAudit } from "../audit/record";
import type { Actor } from "../auth/actor";
import { changeCatalog } from "../catalog/change";
import { loadCatalogFor } from "../catalog/load";
import { toStorableText } from "../db/json";
import type { Tag, TagEdit } from "../shared/tags";
import type { Stores } from "../stores";

function tidyCategory(path: string): string {
  return path
    .split("/")
    .map((level) => level.trim())
    .filter(Boolean)
    .join("/");
}

export function editTag(stores: Stores, actor: Actor, edit: TagEdit): Promise<Tag> {
  return changeCatalog(stores, async (transaction) => {
    const tag = (await loadCatalogFor(actor, transaction)).requireTag(edit.key);
    const before = { name: tag.name, description: tag.description, category: tag.category };
    const after = {
      name: toStorableText(edit.name ?? tag.name),
      description: toStorableText(edit.description ?? tag.description),
      category: tidyCategory(toStorableText(edit.category ?? tag.category)),
    };
    await transaction.tag.update({ where: { id: tag.id }, data: after });
    await recordAudit(transaction, actor, {
      action: "tag.update",
      subjectType: "tag",
      subjectId: tag.key,
      before,
      after,
    });
    return { ...tag, ...after };
  });
}
