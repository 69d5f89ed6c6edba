import type { CatalogTag } from "#kernel/catalog/catalog";
import { valueKey } from "#kernel/catalog/values";

/** To spread into a row: nothing unless an admin gave the value a label. */
export function labelOf(tag: CatalogTag, value: string): { label?: string } {
  const label = tag.labelsByKey.size > 0 && tag.labelsByKey.get(valueKey(tag, value) ?? "");
  return label ? { label } : {};
}
