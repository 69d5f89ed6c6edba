import type { Catalog } from "../catalog/catalog";
import { nodesOf } from "../shared/rule";

/** For each audience ID, the audiences whose rule names it. */
export function findDependants(catalog: Catalog): Map<string, { id: string; name: string }[]> {
  const dependants = new Map<string, { id: string; name: string }[]>();
  for (const { id, name, rule } of catalog.audiences) {
    const used = nodesOf(rule.root).flatMap((node) =>
      node.type === "audience" ? [node.audience] : [],
    );
    for (const usedId of new Set(used)) {
      dependants.set(usedId, [...(dependants.get(usedId) ?? []), { id, name }]);
    }
  }
  return dependants;
}
