import type { Actor } from "#kernel/actor/actor";
import { recordAudit } from "#kernel/audit/record";
import { dropHistory } from "#kernel/catalog/days";
import { originIdsBehind } from "#kernel/catalog/uses";
import type { Stores } from "#kernel/stores";
import { databaseNow } from "#platform/db/lease";
import { refuseIfTagInUse } from "../lineage/refusals";
import { findPersonalTags, markRepeatersPersonal } from "../personal/tags";
import { changeTags } from "./change";

/** The key is free at once. The collector drops the data when no reader can still hold it. */
export async function deleteTag(
  stores: Stores,
  actor: Actor,
  key: string,
): Promise<{ key: string }> {
  const earlier = await stores.catalog.read();
  const personal = await findPersonalTags(stores, earlier, [earlier.requireTag(key)]);
  return changeTags(stores, actor, async (transaction, catalog) => {
    const tag = catalog.requireTag(key);
    await refuseIfTagInUse(transaction, catalog, tag, "tag.deleteInUse");
    const now = await databaseNow(transaction);
    // A tag that was secret through its inputs or origins stays so in the records that name it.
    const origins = originIdsBehind(catalog, [tag]);
    const { tags, secrets } = catalog.whole;
    const restrictedAt = [tag, ...tags, ...secrets.deletedRestricted].find(
      (each) => each.restrictedAt && origins.includes(each.id),
    )?.restrictedAt;
    await transaction.tag.update({
      where: { id: tag.id },
      data: { foldedKey: null, deletedAt: now, restrictedAt, labels: [], merges: [], order: [] },
    });
    await transaction.tagLayer.updateMany({
      where: { tagId: tag.id, retiredAt: null },
      data: { retiredAt: now },
    });
    await markRepeatersPersonal(transaction, personal);
    await dropHistory(transaction, tag.id);
    await transaction.behaviour.deleteMany({ where: { tagId: tag.id } });
    await transaction.recipe.deleteMany({ where: { tagId: tag.id } });
    const { name, kind, source, definition, users } = tag;
    await recordAudit(transaction, actor, {
      action: "tag.delete",
      subjectId: tag.key,
      before: { name, kind, ...(definition ? { definition } : { source, users }) },
    });
    return { key: tag.key };
  });
}
