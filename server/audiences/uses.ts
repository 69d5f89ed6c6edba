import type { Catalog, CatalogAudience } from "../catalog/catalog";
import type { Named } from "../shared/audiences";
import { nodesOf, type RuleContent } from "../shared/rule";

/** What a rule names itself, without looking into the audiences that it uses. */
export interface Uses {
  readonly audienceIds: readonly string[];
  readonly tagKeys: readonly string[];
  readonly hasRelativeDates: boolean;
}

// The catalog keeps a rule's object for as long as its version is current.
const known = new WeakMap<RuleContent, Uses>();

export function usesOf({ rule, members }: Pick<CatalogAudience, "rule" | "members">): Uses {
  let uses = known.get(rule);
  if (!uses) {
    const nodes = members ? [] : nodesOf(rule.root);
    uses = {
      audienceIds: [...new Set(nodes.flatMap((node) => ("audience" in node ? node.audience : [])))],
      tagKeys: [...new Set(nodes.flatMap((node) => ("tag" in node ? node.tag : [])))],
      hasRelativeDates: nodes.some((node) =>
        Object.values(node).some((field) => typeof field === "object" && "daysAgo" in field),
      ),
    };
    known.set(rule, uses);
  }
  return uses;
}

/** For each audience ID, the audiences whose rule names it. */
export function findDependants(catalog: Catalog): Map<string, Named[]> {
  const dependants = new Map<string, Named[]>();
  for (const audience of catalog.audiences) {
    for (const usedId of usesOf(audience).audienceIds) {
      const users = dependants.get(usedId) ?? [];
      users.push({ id: audience.id, name: audience.name });
      dependants.set(usedId, users);
    }
  }
  return dependants;
}
