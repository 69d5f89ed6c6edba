import type { Catalog } from "#kernel/catalog/catalog";
import { loadCatalog } from "#kernel/catalog/load";
import { type Entry, tagsBehind } from "#kernel/catalog/uses";
import type { Transaction } from "#platform/db/types";

function isBuiltOnRestricted(catalog: Catalog, entry: Entry): boolean {
  return tagsBehind(catalog, entry).some(({ restricted }) => restricted);
}

/**
 * For after a derived tag or an audience has been given new rules. The values and history of a formula that is built on it keep
 * what the old rules told of a restricted tag, so such a formula tag becomes restricted itself.
 */
export async function keepPastsRestricted(
  transaction: Transaction,
  { whole: before }: Catalog,
): Promise<void> {
  const guarded = before.tags.filter(
    (tag) =>
      (tag.past || tag.inputIds.length > 0) && !tag.restricted && isBuiltOnRestricted(before, tag),
  );
  if (guarded.length === 0) return;
  const after = await loadCatalog(transaction, before);
  const bare = after.tags.filter(
    (tag) => guarded.some(({ id }) => id === tag.id) && !isBuiltOnRestricted(after, tag),
  );
  await transaction.tag.updateMany({
    where: { id: { in: bare.map(({ id }) => id) } },
    data: { restrictedAt: new Date() },
  });
}
