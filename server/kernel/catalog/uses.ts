// Who is built on whom. Audiences and derived tags may each use tags and audiences, and formula tags use tags.
import { isRelativeDay } from "#shared/relative-days";
import { asOfOf, nodesOf, type RuleContent, stepsOf, tagsOf } from "#shared/rule";
import { foldName } from "#shared/text";
import type { Catalog, CatalogAudience, CatalogTag } from "./catalog";

export type Entry = CatalogTag | CatalogAudience;

/** What a rule names itself, without looking into the audiences and derived tags that it uses. */
export interface Uses {
  readonly audienceIds: readonly string[];
  readonly tagKeys: readonly string[];
  readonly eventKeys: readonly string[];
  readonly lookups: readonly string[];
  readonly identifierTypes: readonly string[];
  readonly hasRelativeDates: boolean;
  /** Whether users enter it as their time runs out, at any time of day and with no new data. */
  readonly hasDeadlines: boolean;
}

// The catalog keeps a rule's object for as long as the audience's version is current, so the object is the key.
const knownUses = new WeakMap<RuleContent, Uses>();

export function isTag(entry: Entry): entry is CatalogTag {
  return "key" in entry;
}

export function usesOfRule(rule: RuleContent): Uses {
  let uses = knownUses.get(rule);
  if (!uses) {
    const nodes = nodesOf(rule.root);
    const steps = nodes.flatMap(stepsOf);
    const tests = steps.flatMap(({ where = [] }) => where);
    uses = {
      audienceIds: [...new Set(nodes.flatMap((node) => ("audience" in node ? node.audience : [])))],
      tagKeys: [...new Set(nodes.flatMap(tagsOf))],
      eventKeys: [...new Set(steps.map(({ event }) => foldName(event)))],
      lookups: [...new Set(tests.flatMap(({ lookup }) => lookup?.table ?? []))],
      identifierTypes: [
        ...new Set(nodes.flatMap((node) => ("idType" in node ? foldName(node.idType) : []))),
      ],
      hasRelativeDates:
        // Even a fixed day of the past moves with today, since it runs out of a history's keeping.
        nodes.some((node) => node.type === "anniversary" || asOfOf(node)) ||
        [...nodes, ...tests].some((node) => Object.values(node).some(isRelativeDay)),
      hasDeadlines: nodes.some((node) => node.type === "sequence" && !!node.unless),
    };
    knownUses.set(rule, uses);
  }
  return uses;
}

export function rulesOf(entry: Entry): RuleContent[] {
  if (isTag(entry)) return entry.definition?.values.map(({ rule }) => rule) ?? [];
  return entry.members ? [] : [entry.rule];
}

export function namedBy(catalog: Catalog, rules: readonly RuleContent[]): Entry[] {
  const inputs = rules
    .map(usesOfRule)
    .flatMap(({ tagKeys, audienceIds }) => [
      ...tagKeys.flatMap((key) => catalog.findTag(key) ?? []),
      ...audienceIds.flatMap((id) => catalog.findAudience(id) ?? []),
    ]);
  return [...new Set(inputs)];
}

function tagsWithIds(catalog: Catalog, ids: readonly number[]): CatalogTag[] {
  return ids.length === 0 ? [] : catalog.tags.filter(({ id }) => ids.includes(id));
}

/** The tags that a formula tag is worked out from. Any other entry has none. */
export function formulaInputsOf(catalog: Catalog, entry: Entry): CatalogTag[] {
  return isTag(entry) ? tagsWithIds(catalog, entry.inputIds) : [];
}

export function inputsOf(catalog: Catalog, entry: Entry): Entry[] {
  return [...namedBy(catalog, rulesOf(entry)), ...formulaInputsOf(catalog, entry)];
}

/** The `start`, and all that `next` leads to from there, nearest first. */
export function reach<Item>(
  start: readonly Item[],
  next: (item: Item) => readonly Item[],
): Set<Item> {
  const reached = new Set(start);
  for (const item of reached) {
    for (const other of next(item)) reached.add(other);
  }
  return reached;
}

/** The entries, and everything that is built on them at any remove. A view hides them all. */
export function withDependants(catalog: Catalog, entries: readonly Entry[]): Set<Entry> {
  const all = [...catalog.tags, ...catalog.audiences];
  const users = new Map(all.map((entry): [Entry, Entry[]] => [entry, []]));
  for (const user of all) for (const input of inputsOf(catalog, user)) users.get(input)?.push(user);
  return reach(entries, (entry) => users.get(entry) ?? []);
}

/** The IDs of the tags that the entry's stored members or values came from. Some may have been deleted since. */
export function originIdsOf(entry: Entry): readonly number[] {
  return isTag(entry) ? entry.originIds : (entry.tagIds ?? []);
}

function withOrigins(catalog: Catalog, entries: readonly Entry[]): Entry[] {
  const next = (entry: Entry): Entry[] => [
    ...inputsOf(catalog, entry),
    ...tagsWithIds(catalog, originIdsOf(entry)),
  ];
  return [...reach(entries, next)];
}

/** Every tag that the entry is built on or came from, at any remove, and the entry itself if it is one. */
export function tagsBehind(catalog: Catalog, entry: Entry): CatalogTag[] {
  return withOrigins(catalog, [entry]).filter(isTag);
}

/** What a result of the entries has to record: the tags behind them, and deleted ones, which may have been restricted. */
export function originIdsBehind(catalog: Catalog, entries: readonly Entry[]): number[] {
  const behind = withOrigins(catalog, entries);
  return [
    ...new Set([...behind.filter(isTag).map(({ id }) => id), ...behind.flatMap(originIdsOf)]),
  ];
}

/** The tags, and those whose values a formula among them may repeat. An admin's mark on a formula ends the walk. */
export function withRepeated(catalog: Catalog, tags: readonly CatalogTag[]): CatalogTag[] {
  const next = ({ personalMark, inputIds, repeatedIds }: CatalogTag): CatalogTag[] =>
    personalMark === null ? tagsWithIds(catalog, [...inputIds, ...repeatedIds]) : [];
  return [...reach(tags, next)];
}

/** Everything that the rules are evaluated from. An arm is stored, so the walk ends there. */
export function entriesBehind(catalog: Catalog, rules: readonly RuleContent[]): Set<Entry> {
  return reach(namedBy(catalog, rules), (entry) => inputsOf(catalog, entry));
}
