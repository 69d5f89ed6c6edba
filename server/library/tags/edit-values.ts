import { isDeepStrictEqual } from "node:util";
import { withMergedKeys } from "#engine/rules/conditions/selection";
import type { Actor } from "#kernel/actor/actor";
import { recordAudit } from "#kernel/audit/record";
import type { CatalogTag } from "#kernel/catalog/catalog";
import { indexValues, valueKey } from "#kernel/catalog/values";
import type { Stores } from "#kernel/stores";
import { CorralError } from "#shared/errors";
import { isComparing } from "#shared/graph/drawing";
import type { ValueEdit } from "#shared/tag-edits";
import { TAG_LIMITS, type Tag } from "#shared/tags";
import { changeTags, dependantsNaming, requireConfirmation } from "./change";
import { formulaTagsOn } from "./formulas-on";

function requireKey(tag: CatalogTag, value: string): string {
  const key = valueKey(tag, value);
  if (!key) throw new CorralError("tag.impossibleValue", { tag: tag.key, value });
  return key;
}

function refuseOver(limit: number, count: number, what: keyof typeof TAG_LIMITS): void {
  if (count > limit) throw new CorralError("tag.tooMany", { what, limit });
}

/** Groups stay flat: a value that others were merged into takes them along. */
function remerge(tag: CatalogTag, { merge, unmerge }: ValueEdit): Tag["merges"] {
  if (merge.length + unmerge.length === 0) return tag.merges;
  if (tag.kind !== "choice" || tag.derived) {
    throw new CorralError("tag.notMergeable", { tag: tag.key });
  }
  const keyOf = (value: string): string => requireKey(tag, value);
  const freed = new Set(unmerge.map(keyOf));
  // By key, each merged value and where it went.
  const links = new Map<string, { value: string; into: string; intoKey: string }>();
  for (const { into, values } of tag.merges) {
    const intoKey = keyOf(into);
    for (const value of freed.has(intoKey) ? [] : values) {
      if (!freed.has(keyOf(value))) links.set(keyOf(value), { value, into, intoKey });
    }
  }
  for (const { into, values } of merge) {
    const intoKey = keyOf(into);
    const moving = new Map(values.map((value) => [keyOf(value), value]));
    const earlier = links.get(intoKey);
    if (earlier && !moving.has(earlier.intoKey)) {
      throw new CorralError("tag.alreadyMerged", { value: into, into: earlier.into });
    }
    for (const [key, link] of links) {
      const isAffected = moving.has(link.intoKey) || link.intoKey === intoKey;
      if (isAffected) links.set(key, { ...link, into, intoKey });
    }
    for (const [key, value] of moving) links.set(key, { value, into, intoKey });
    links.delete(intoKey);
    refuseOver(TAG_LIMITS.mergedValues, links.size, "mergedValues");
  }

  const groups = new Map<string, Tag["merges"][number]>();
  for (const { value, into, intoKey } of links.values()) {
    const group = groups.get(intoKey) ?? { into, values: [] };
    group.values.push(value);
    groups.set(intoKey, group);
  }
  refuseOver(TAG_LIMITS.merges, groups.size, "merges");
  return [...groups.values()];
}

function relabel(tag: CatalogTag, { labels }: ValueEdit): Tag["labels"] {
  const byKey = new Map(tag.labels.map((entry) => [valueKey(tag, entry.value), entry]));
  byKey.delete(undefined);
  for (const { value, label } of labels) {
    if (label === null) byKey.delete(requireKey(tag, value));
    else byKey.set(requireKey(tag, value), { value, label });
  }
  refuseOver(TAG_LIMITS.labels, byKey.size, "labels");
  return [...byKey.values()];
}

/** The entries that only `one` has, since a tag may have thousands. */
function onlyIn<Item>(one: readonly Item[], other: readonly Item[]): Item[] {
  const shared = new Set(other.map((item) => JSON.stringify(item)));
  return one.filter((item) => !shared.has(JSON.stringify(item)));
}

/** Touches metadata alone, so it can be undone and holds for values that are imported later. */
export function editValues(stores: Stores, actor: Actor, edit: ValueEdit): Promise<void> {
  return changeTags(stores, actor, async (transaction, catalog) => {
    const tag = catalog.requirePlainTag(edit.key);
    const data = { merges: remerge(tag, edit), labels: relabel(tag, edit) };
    if (isDeepStrictEqual(data, { merges: tag.merges, labels: tag.labels })) return;

    const next = indexValues({ ...tag, ...data });
    const areMergesChanged = !isDeepStrictEqual(data.merges, tag.merges);
    const affected = dependantsNaming(catalog, tag, (node) => {
      // These read every value, so any merge may change them.
      if (node.type === "text" || isComparing(node)) return areMergesChanged;
      const keys = (node.type === "tag" ? node.in : []).flatMap(
        (value) => valueKey(tag, value) ?? [],
      );
      return !isDeepStrictEqual(withMergedKeys(tag, keys), withMergedKeys(next, keys));
    });
    const formulas = areMergesChanged ? formulaTagsOn(catalog, tag) : [];
    requireConfirmation(catalog, [...affected, ...formulas], edit.confirm);

    await transaction.tag.update({ where: { id: tag.id }, data });
    const side = (one: typeof data, other: typeof data): object => ({
      name: tag.name,
      merges: onlyIn(one.merges, other.merges),
      labels: onlyIn(one.labels, other.labels),
    });
    await recordAudit(transaction, actor, {
      action: "tag.editValues",
      subjectId: tag.key,
      before: side(tag, data),
      after: side(data, tag),
    });
  });
}
