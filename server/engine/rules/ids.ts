import { isDeepStrictEqual } from "node:util";
import { CorralError } from "#shared/errors";
import { childrenOf, type RuleNode } from "#shared/rule";

/**
 * The nodes that carry an `id`. An `id` may repeat only on equal nodes, as it does when one node of
 * a graph feeds two others; otherwise its count would be a guess.
 */
export function nodesById(roots: readonly RuleNode[]): Map<string, RuleNode> {
  const named = new Map<string, RuleNode>();
  const nodes = new Set(roots);
  for (const node of nodes) {
    const earlier = node.id === undefined ? undefined : named.get(node.id);
    if (node.id !== undefined && earlier) {
      if (isDeepStrictEqual(earlier, node)) continue;
      throw new CorralError("rule.duplicateId", { node: node.id }, { node: node.id });
    }
    if (node.id !== undefined) named.set(node.id, node);
    for (const child of childrenOf(node)) nodes.add(child);
  }
  return named;
}
