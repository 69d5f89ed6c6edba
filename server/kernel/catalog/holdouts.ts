// Which holdouts a rule answers to, as far as the rule itself tells.

import { childrenOf, type RuleContent, type RuleNode } from "#shared/rule";
import { foldValue } from "#shared/spelling";
import type { TagDefinition } from "#shared/tags";
import type { Catalog } from "./catalog";
import { type Entry, entriesBehind, isTag } from "./uses";

/** The audience that a place of a priority group takes from. */
function sourceOfPlace(node: RuleNode): RuleNode {
  const [first] = childrenOf(node);
  return first ? sourceOfPlace(first) : node;
}

type Part = readonly [node: RuleNode, excludes: boolean];

/** The rules of the values that the node chooses. Where the first match counts, those before them exclude. */
function partsOfDerived(
  { match, values }: TagDefinition,
  node: Extract<RuleNode, { type: "tag" | "has" }>,
): Part[] {
  const keys = node.type === "tag" && new Set(node.in.map((value) => foldValue(String(value))));
  const chosen = values.map(({ value }) => !keys || keys.has(foldValue(value)));
  return values.flatMap(({ rule }, position): Part[] => {
    if (chosen[position]) return [[rule.root, false]];
    return match === "first" && position < chosen.lastIndexOf(true) ? [[rule.root, true]] : [];
  });
}

/** What lies behind any other use of a tag, such as a formula, may count either way, and so is not asked for. */
function findDerivedParts(catalog: Catalog, node: RuleNode): Part[] {
  if (node.type !== "tag" && node.type !== "has") return [];
  const definition = catalog.findTag(node.tag)?.definition;
  return definition ? partsOfDerived(definition, node) : [];
}

/**
 * What the rules ask for, and do not only exclude. Members alone cannot tell, since a `sharing` or a lower place
 * takes in users whom an earlier step left out.
 */
function findAskedFor(catalog: Catalog, rules: readonly RuleContent[]): Set<Entry> {
  const asked = new Set<Entry>();
  const seen = { wanted: new Set<RuleNode>(), excluded: new Set<RuleNode>() };
  const places = new Set(
    catalog.audiences.flatMap(({ groupId, rule }) => (groupId ? rule.root : [])),
  );
  function visit(given: RuleNode, isWanted: boolean): void {
    const node = places.has(given) ? sourceOfPlace(given) : given;
    const known = isWanted ? seen.wanted : seen.excluded;
    if (known.has(node)) return;
    known.add(node);
    for (const [part, excludes] of findDerivedParts(catalog, node))
      visit(part, isWanted !== excludes);
    for (const [position, child] of childrenOf(node).entries()) {
      const excludes = node.type === "not" || (node.type === "except" && position === 1);
      visit(child, isWanted !== excludes);
    }
    const audience = node.type === "audience" && catalog.findAudience(node.audience);
    if (!audience) return;
    if (isWanted) asked.add(audience);
    if (!audience.members) visit(audience.rule.root, isWanted);
  }
  for (const { root } of rules) visit(root, true);
  return asked;
}

/** All that the rules are set against or are built on, and those of them that are `wanted`. `ownId` is in neither. */
export function holdoutsOfRules(
  { whole }: Catalog,
  rules: readonly RuleContent[],
  ownId?: string,
): { holdoutIds: string[]; wanted: string[] } {
  const stored = [...entriesBehind(whole, rules)].flatMap((entry) =>
    isTag(entry) || !entry.members ? [] : entry,
  );
  const others = (ids: readonly string[]): string[] =>
    [...new Set(ids)].filter((id) => id !== ownId);
  const named = others(stored.flatMap(({ holdoutOf }) => holdoutOf ?? []));
  // A rule may name a holdout only to leave it out. What is saved from it must then keep that holdout.
  const asked = named.length > 0 ? findAskedFor(whole, rules) : undefined;
  return {
    holdoutIds: others([...stored.flatMap(({ holdoutIds = [] }) => holdoutIds), ...named]),
    wanted: others(stored.flatMap((entry) => (asked?.has(entry) && entry.holdoutOf) || [])),
  };
}
