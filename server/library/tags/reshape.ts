import type { Catalog, CatalogTag } from "#kernel/catalog/catalog";
import { databaseNow } from "#platform/db/lease";
import type { Transaction } from "#platform/db/types";
import { CorralError } from "#shared/errors";
import type { Tag } from "#shared/tags";
import { refuseIfTagInUse } from "../lineage/refusals";

/** For a tag whose new definition gives another kind or other dimensions. Its old values cannot serve meanwhile. */
export async function reshapeTag(
  transaction: Transaction,
  catalog: Catalog,
  tag: CatalogTag,
  shape: Pick<Tag, "kind" | "dimensions">,
): Promise<void> {
  await refuseIfTagInUse(transaction, catalog, tag, "tag.inUse");
  if (tag.past) throw new CorralError("history.wouldBeLost", { tag: tag.key });
  const emptied = { users: 0, valueCount: 0, labels: [], merges: [], bins: [], order: [] };
  await transaction.tag.update({ where: { id: tag.id }, data: { ...shape, ...emptied } });
  await transaction.tagLayer.updateMany({
    where: { tagId: tag.id, retiredAt: null },
    data: { retiredAt: await databaseNow(transaction) },
  });
}
