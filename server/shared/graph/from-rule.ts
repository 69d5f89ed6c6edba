import { childrenOf, type RuleContent, type RuleNode } from "../rule";
import { type Graph, type NodeContent, RESULT_ID } from "./drawing";

export function withoutChildren(node: RuleNode): Exclude<NodeContent, { type: "result" }> {
  const identity = node.id === undefined ? {} : { id: node.id };
  switch (node.type) {
    case "and":
    case "or":
    case "except":
    case "not":
      return { type: node.type, ...identity };
    case "atLeast":
      return { type: node.type, ...identity, count: node.count };
    case "top":
    case "draw": {
      const { of: _, ...content } = node;
      return content;
    }
    case "sharing":
      return { type: node.type, ...identity, tag: node.tag };
    default:
      return node;
  }
}

/** One node for each node of the rule, so that reading the graph gives the same rule back. */
export function graphFromRule(rule: RuleContent): Graph {
  const graph: Graph = { nodes: [], edges: [] };

  function add(node: RuleNode): string {
    const sources = childrenOf(node).map(add);
    const target = `n${graph.nodes.length + 1}`;
    graph.nodes.push({ id: target, content: withoutChildren(node) });
    for (const [index, source] of sources.entries()) {
      const excluded = node.type === "except" && index === 1;
      graph.edges.push(excluded ? { source, target, excluded } : { source, target });
    }
    return target;
  }

  const source = add(rule.root);
  graph.nodes.push({ id: RESULT_ID, content: { type: "result" } });
  graph.edges.push({ source, target: RESULT_ID });
  return graph;
}
