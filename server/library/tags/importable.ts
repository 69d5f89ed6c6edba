import type { Catalog } from "#kernel/catalog/catalog";
import { CorralError } from "#shared/errors";
import { BEHAVIOUR_SOURCE, hasRecipe } from "#shared/tags";
import { restrictionOfKey } from "./restricted-keys";

/** Refuses a column that would write to a tag that is derived or worked out, or to one that the importer may not see. */
export function refuseReservedKey(catalog: Catalog, key: string): void {
  const tag = catalog.findTag(key);
  if (tag?.derived) throw new CorralError("tag.derivedColumn", { tag: tag.key });
  if (tag?.source.type === BEHAVIOUR_SOURCE) {
    throw new CorralError("tag.behaviourColumn", { tag: tag.key });
  }
  if (tag && hasRecipe(tag.source)) {
    throw new CorralError("recipe.column", { tag: tag.key, source: tag.source.type });
  }
  if (tag || !catalog.hidden) return;
  if (catalog.whole.findTag(key) || restrictionOfKey(catalog, key))
    throw new CorralError("tag.keyTaken", { tag: key });
}
