import { isDeepStrictEqual } from "node:util";
import Big from "big.js";
import { type Actor, requireScope } from "#kernel/actor/actor";
import { recordAudit } from "#kernel/audit/record";
import type { Catalog, CatalogTag } from "#kernel/catalog/catalog";
import { valueKey } from "#kernel/catalog/values";
import type { Stores } from "#kernel/stores";
import { toStorableText } from "#platform/db/json";
import type { Transaction } from "#platform/db/types";
import { CorralError } from "#shared/errors";
import { keyOfScore, RFM_PARTS } from "#shared/rfm";
import type { BulkEdit, TagEdit } from "#shared/tag-edits";
import { RFM_SOURCE, type Tag } from "#shared/tags";
import { refuseIfTagInRules } from "../lineage/refusals";
import { changeTags } from "./change";
import { showNumber } from "./histogram";
import { checkOrder } from "./order";

export function tidyCategory(path: string): string {
  return toStorableText(path)
    .split("/")
    .map((level) => level.trim())
    .filter(Boolean)
    .join("/");
}

function readBins(tag: CatalogTag, edges: readonly (string | number)[]): string[] {
  if (edges.length > 0 && tag.kind !== "number" && tag.kind !== "date") {
    throw new CorralError("tag.notOrdered", { tag: tag.key });
  }
  const numbers: Big[] = [];
  for (const edge of edges) {
    const key = valueKey(tag, edge);
    if (key === undefined || numbers.at(-1)?.gte(key)) {
      throw new CorralError("tag.badBins", { edge: String(edge), kind: tag.kind });
    }
    numbers.push(new Big(key));
  }
  return numbers.map((number) => showNumber(tag, number));
}

async function findOwner(transaction: Transaction, id: string | null): Promise<Tag["owner"]> {
  if (id === null) return null;
  const owner = await transaction.account.findFirst({
    where: { id: toStorableText(id), deactivatedAt: null },
    select: { id: true, name: true },
  });
  if (!owner) throw new CorralError("audience.unknownOwner");
  return owner;
}

function scoresOf(catalog: Catalog, { key, source }: CatalogTag): CatalogTag[] {
  if (source.type !== RFM_SOURCE) return [];
  return RFM_PARTS.flatMap((part) => catalog.findTag(keyOfScore(key, part)) ?? []);
}

async function applyEdit(
  transaction: Transaction,
  actor: Actor,
  catalog: Catalog,
  edit: TagEdit,
): Promise<void> {
  const tag = catalog.requireTag(edit.key);
  const { name, description, category, state, restricted, personalMark, owner, bins, order } = tag;
  const before = {
    name,
    description,
    category,
    state,
    restricted,
    personalMark,
    owner,
    bins,
    order,
    whenMerged: tag.whenMerged,
  };
  const { ownerId = owner?.id ?? null } = edit;
  const after = {
    name: toStorableText(edit.name ?? name),
    description: toStorableText(edit.description ?? description),
    category: tidyCategory(edit.category ?? category),
    state: edit.state ?? state,
    restricted: edit.restricted ?? restricted,
    personalMark: edit.personal === undefined ? personalMark : edit.personal,
    owner: ownerId === owner?.id ? owner : await findOwner(transaction, ownerId),
    bins: edit.bins ? readBins(tag, edit.bins) : bins,
    order: edit.order ? checkOrder(tag, edit.order) : order,
    whenMerged: edit.whenMerged ?? tag.whenMerged,
  };
  if (isDeepStrictEqual(before, after)) return;
  if (after.restricted !== restricted) requireScope(actor, "tags:restricted");
  if (after.personalMark !== personalMark && !after.personalMark)
    requireScope(actor, "identifiers:read");
  if (after.state === "draft" && state !== "draft")
    refuseIfTagInRules(catalog, tag, "tag.draftInUse");

  const { owner: _owner, restricted: isRestricted, ...columns } = after;
  const restrictedAt = isRestricted ? (tag.restrictedAt ?? new Date()) : null;
  await transaction.tag.update({
    where: { id: tag.id },
    data: { ...columns, ownerId, restrictedAt },
  });
  await recordAudit(transaction, actor, {
    action: "tag.update",
    subjectId: tag.key,
    before,
    after,
  });
  if (isRestricted === restricted) return;
  // The tiers follow from the scores, so restricting the one without the other would hide nothing.
  for (const { key } of scoresOf(catalog, tag)) {
    await applyEdit(transaction, actor, catalog, { key, restricted: isRestricted });
  }
}

export function editTag(stores: Stores, actor: Actor, edit: TagEdit): Promise<void> {
  return changeTags(stores, actor, (transaction, catalog) =>
    applyEdit(transaction, actor, catalog, edit),
  );
}

/** Changes all the tags, or none. */
export function editTags(
  stores: Stores,
  actor: Actor,
  { keys, ...edit }: BulkEdit,
): Promise<{ keys: string[] }> {
  return changeTags(stores, actor, async (transaction, catalog) => {
    const distinct = [...new Set(keys.map((key) => catalog.requireTag(key).key))];
    for (const key of distinct) await applyEdit(transaction, actor, catalog, { ...edit, key });
    return { keys: distinct };
  });
}
