import { valueKey } from "../../engine/rules/selection";
import type { CatalogTag } from "../../kernel/catalog/catalog";

/** To spread into a row: nothing unless an admin gave the value a label. */
export function labelOf(tag: CatalogTag, value: string): { label?: string } {
  const label = tag.labelsByKey.size > 0 && tag.labelsByKey.get(valueKey(tag, value) ?? "");
  return label ? { label } : {};
}
