// A condition as of a past day is the same condition on the layers that the tag had then, so nothing that reads sets
// has to know of history.
import type { Catalog, CatalogTag } from "#kernel/catalog/catalog";
import { earliestDay, layersAsOf } from "#kernel/catalog/history";
import { reach } from "#kernel/catalog/uses";
import { CorralError } from "#shared/errors";
import type { History } from "#shared/history";
import { isRelativeDay, resolveDay } from "#shared/relative-days";
import { type AsOf, asOfOf, mapChildren, nodesOf, type RuleNode, takesAsOf } from "#shared/rule";
import { dayNumber, isoDay } from "#shared/values";
import type { Refuse } from "./selection";

const OF_ONE_USER: readonly RuleNode["type"][] = ["all", "and", "or", "not", "except", "atLeast"];

export function dayOfAsOf(asOf: AsOf, today: number): number {
  return typeof asOf === "string" ? (dayNumber(asOf) ?? today) : resolveDay(asOf, today);
}

/** The same rule, as it would have been answered at the end of the day. */
export function asOfDay(node: RuleNode, asOf: AsOf): RuleNode {
  return takesAsOf(node) ? { ...node, asOf } : mapChildren(node, (child) => asOfDay(child, asOf));
}

/** The stored tags whose histories make up the tag's own. Undefined for a derived tag that reads anything else. */
export function tagsOfHistory(catalog: Catalog, tag: CatalogTag): CatalogTag[] | undefined {
  const behind = [...reach([tag], (own) => namedTags(catalog, own))];
  const nodes = behind.flatMap((own) => definedNodes(own));
  const isOfPresentTags = nodes.every(
    (node) => OF_ONE_USER.includes(node.type) || (takesAsOf(node) && !asOfOf(node)),
  );
  const stored = behind.filter(({ derived }) => !derived);
  return isOfPresentTags && stored.length > 0 ? stored : undefined;
}

function definedNodes({ definition }: CatalogTag): RuleNode[] {
  return definition?.values.flatMap(({ rule }) => nodesOf(rule.root)) ?? [];
}

function namedTags(catalog: Catalog, tag: CatalogTag): CatalogTag[] {
  return definedNodes(tag).flatMap((node) => (takesAsOf(node) && catalog.findTag(node.tag)) || []);
}

/** A derived tag's goes as far back as those of all the tags that it reads. */
export function historyOf(catalog: Catalog, tag: CatalogTag, today: number): History | undefined {
  const stored = tagsOfHistory(catalog, tag) ?? [];
  const kept = stored.flatMap((own) =>
    own.past ? { days: own.past.keptDays, from: earliestDay(own, own.past, today) } : [],
  );
  if (kept.length === 0 || kept.length < stored.length) return undefined;
  const first = Math.max(...kept.map(({ from }) => from));
  const days = Math.min(...kept.map((own) => own.days));
  return { days, from: isoDay(first), daysKnown: today - first };
}

/** "In the last 30 days" was counted from that day. */
function withFixedDays(node: RuleNode, day: number): RuleNode {
  const fixed = Object.entries(node).flatMap(([field, bound]) =>
    isRelativeDay(bound) ? [[field, isoDay(resolveDay(bound, day))]] : [],
  );
  return {
    ...mapChildren(node, (child) => withFixedDays(child, day)),
    ...Object.fromEntries(fixed),
  };
}

function turnBack(tag: CatalogTag, day: number): CatalogTag {
  // A choice that takes one value now may have taken several then.
  const multiple = tag.kind === "choice";
  if (!tag.definition) {
    const layers = layersAsOf(tag, day);
    // A merge clears the absorbed in the present layers only.
    const isPresent = layers.every((layer) => tag.layers.includes(layer));
    const guarded = isPresent ? layers : layers.map((layer) => ({ ...layer, holdsAbsorbed: true }));
    return { ...tag, multiple, layers: guarded };
  }
  const values = tag.definition.values.map(({ value, rule }) => ({
    value,
    rule: { ...rule, root: asOfDay(withFixedDays(rule.root, day), isoDay(day)) },
  }));
  return { ...tag, definition: { ...tag.definition, values } };
}

// A rule that is walked once is known by its object, so a derived tag has one copy for each day.
const turnedBack = new WeakMap<CatalogTag, Map<number, CatalogTag>>();

const refuseQuery: Refuse = (code, params) => {
  throw new CorralError(code, { ...params, node: "query" });
};

/** The tag as it was at the end of the day. A day that its history does not reach is refused. */
export function tagAsOf(
  catalog: Catalog,
  tag: CatalogTag,
  asOf: AsOf,
  today: number,
  refuse: Refuse = refuseQuery,
): CatalogTag {
  const day = dayOfAsOf(asOf, today);
  const params = { tag: tag.key, day: isoDay(day) };
  const { from } =
    historyOf(catalog, tag, today) ??
    refuse(tagsOfHistory(catalog, tag) ? "history.off" : "history.notOfTags", params);
  if (day > today) refuse("history.future", params);
  if (params.day < from) refuse("history.tooEarly", { ...params, from });
  if (day === today) return tag;
  const known = turnedBack.get(tag) ?? new Map<number, CatalogTag>();
  const earlier = known.get(day) ?? turnBack(tag, day);
  turnedBack.set(tag, known.set(day, earlier));
  return earlier;
}
