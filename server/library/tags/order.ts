// A choice tag's values may have an order, such as Bronze, Silver, Gold. It is metadata, like labels.
import type { CatalogTag } from "#kernel/catalog/catalog";
import { valueKey } from "#kernel/catalog/values";
import { array, type Sql, sql } from "#platform/warehouse/sql";
import { CorralError } from "#shared/errors";

const UNPLACED = 2 ** 31;

/** Refuses an order that has no meaning for the tag. Its values need not be anyone's yet. */
export function checkOrder(tag: CatalogTag, values: readonly string[]): string[] {
  if (values.length > 0 && tag.kind !== "choice")
    throw new CorralError("tag.orderNotChoice", { tag: tag.key });
  const defined = tag.definition?.values.map(({ value }) => valueKey(tag, value));
  const seen = new Set<string | undefined>();
  for (const value of values) {
    const key = valueKey(tag, value);
    if (defined && !defined.includes(key))
      throw new CorralError("tag.undefinedValue", { tag: tag.key, value });
    if (seen.has(key)) throw new CorralError("tag.orderRepeats", { value });
    seen.add(key);
  }
  return [...values];
}

/** From 0. Undefined for a value that the order leaves out. */
export function placeOf(tag: CatalogTag, value: string): number | undefined {
  return tag.placesByKey.size > 0 ? tag.placesByKey.get(valueKey(tag, value) ?? "") : undefined;
}

/** Those without a place come last, as they were. */
export function byPlace<Item>(
  items: readonly Item[],
  placeOfItem: (item: Item) => number | undefined,
): Item[] {
  return items
    .map((item) => ({ item, place: placeOfItem(item) ?? UNPLACED }))
    .sort((left, right) => left.place - right.place)
    .map(({ item }) => item);
}

export function inValueOrder(tag: CatalogTag, values: readonly string[]): string[] {
  return byPlace(values, (value) => placeOf(tag, value));
}

/** For an ORDER BY: the place of the value in the column `key`. */
export function placeOfKey({ placesByKey }: CatalogTag): Sql {
  const keys = array("String", [...placesByKey.keys()]);
  return sql`transform(key, ${keys}, ${array("UInt32", [...placesByKey.values()])}, ${UNPLACED})`;
}
