// What a report shows to someone who may not see personal values.

import type { Catalog } from "#kernel/catalog/catalog";
import { lookPersonal } from "#kernel/masking/look";
import type { Stores } from "#kernel/stores";
import { findGuardedTags, readDeletedPersonalKeys, showValue } from "#library/personal/tags";
import { definitionSchema } from "#shared/reports";
import { foldName } from "#shared/text";
import type { Crossing, Measurement } from "./measurement";

export function showValues<Value extends { tag: string; value: string }>(
  stores: Stores,
  catalog: Catalog,
  values: readonly Value[],
): Value[] {
  if (!stores.guardsPersonal) return [...values];
  return values.map((each) => ({
    ...each,
    value: showValue(stores, catalog.findTag(each.tag), each.value),
  }));
}

export function showCrossing(stores: Stores, catalog: Catalog, crossing: Crossing): Crossing {
  return {
    ...crossing,
    down: showValues(stores, catalog, crossing.down),
    across: showValues(stores, catalog, crossing.across),
  };
}

/** The folded keys of the tags that the actor may not see. A saved report outlasts a tag, so deleted ones count too. */
export async function findGuardedKeys(stores: Stores, catalog: Catalog): Promise<Set<string>> {
  if (!stores.guardsPersonal) return new Set();
  const deleted = [...(await readDeletedPersonalKeys(stores.db))];
  return new Set([
    ...(await findGuardedTags(stores, catalog)).map(({ key }) => foldName(key)),
    ...deleted.filter((key) => catalog.findTag(key)?.personalMark !== false),
  ]);
}

/** The IDs of the saved reports that are narrowed or crossed by a personal tag, and so are about its values. */
export async function findGuardedReports(stores: Stores, catalog: Catalog): Promise<string[]> {
  const keys = await findGuardedKeys(stores, catalog);
  if (keys.size === 0) return [];
  const rows = await stores.db.report.findMany({ select: { id: true, definition: true } });
  return rows.flatMap(({ id, definition }) => {
    const { within = [], cross = [] } = definitionSchema.parse(definition);
    const named = [...within.map(({ tag }) => tag), ...cross];
    return named.some((key) => keys.has(foldName(key))) ? id : [];
  });
}

/** The keys of a saved report's tags that are personal now, or whose values were when it was made. */
export async function findGuardedIn(
  stores: Stores,
  catalog: Catalog,
  { tags, values }: Measurement,
): Promise<string[]> {
  if (!stores.guardsPersonal) return [];
  const keys = await findGuardedKeys(stores, catalog);
  const byTag = new Map(tags.map(({ key }): [string, string[]] => [key, []]));
  for (const { tag, value } of values) byTag.get(tag)?.push(value);
  return tags.flatMap(({ key, kind }) => {
    const tag = catalog.findTag(key);
    const isJudged = kind === "choice" && !tag?.derived && tag?.personalMark !== false;
    const own = byTag.get(key) ?? [];
    return keys.has(foldName(key)) || (isJudged && lookPersonal(key, own)) ? key : [];
  });
}
