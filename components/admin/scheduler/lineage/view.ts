// Which part of the lineage graph is drawn, and where.
import { Graph, layout } from "@dagrejs/dagre";
import { groupBy } from "es-toolkit";
import type { LineageNode } from "@/server/shared/tasks";

export const NODE_SIZE = { width: 190, height: 52 };
/** A graph with more nodes is unreadable, and takes seconds to lay out. */
export const MOST_NODES = 250;
const FEWEST_TO_FOLD = 4;

export interface Shown extends LineageNode {
  /** Set when this node stands for so many similar nodes, none of which has anything built on it. */
  folded?: number;
}

function reach(id: string, neighbours: (id: string) => readonly string[]): Set<string> {
  const reached = new Set([id]);
  for (const each of reached) for (const next of neighbours(each)) reached.add(next);
  reached.delete(id);
  return reached;
}

/** All that is built on the node, nearest first. */
export function descendantsOf(nodes: readonly LineageNode[], id: string): LineageNode[] {
  const users = new Map<string, LineageNode[]>();
  for (const node of nodes) {
    for (const input of node.inputs) users.set(input, [...(users.get(input) ?? []), node]);
  }
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const ids = reach(id, (each) => (users.get(each) ?? []).map((user) => user.id));
  return [...ids].flatMap((each) => byId.get(each) ?? []);
}

function fold(
  nodes: readonly LineageNode[],
  used: ReadonlySet<string>,
  focus: string | null,
): Shown[] {
  const groups = groupBy(nodes, (node) => {
    const isSpare =
      node.id !== focus &&
      !used.has(node.id) &&
      node.health === "ok" &&
      ["tag", "event"].includes(node.kind);
    return isSpare ? `${node.kind} ${node.inputs}` : node.id;
  });
  return Object.entries(groups).flatMap(([id, group]): Shown[] =>
    group[0] && group.length >= FEWEST_TO_FOLD
      ? [{ ...group[0], id, folded: group.length }]
      : group,
  );
}

/** A node with its inputs and all that is built on it, or else everything that is connected or unwell. */
export function chooseNodes(nodes: readonly LineageNode[], focus: string | null): Shown[] {
  const used = new Set(nodes.flatMap(({ inputs }) => inputs));
  const byId = new Map(nodes.map((node) => [node.id, node]));
  if (focus === null) {
    const connected = nodes.filter(
      ({ id, kind, inputs, health }) =>
        used.has(id) || inputs.length > 0 || health !== "ok" || kind === "source",
    );
    return fold(connected, used, focus);
  }
  const related = new Set([
    focus,
    ...reach(focus, (id) => byId.get(id)?.inputs ?? []),
    ...descendantsOf(nodes, focus).map(({ id }) => id),
  ]);
  const chosen = nodes
    .filter(({ id }) => related.has(id))
    .map((node) => ({ ...node, inputs: node.inputs.filter((input) => related.has(input)) }));
  return fold(chosen, used, focus);
}

export function layOut(
  nodes: readonly Pick<Shown, "id" | "inputs">[],
): Map<string, { x: number; y: number }> {
  // With the edges reversed, this ranker puts each node right after its last input.
  const graph = new Graph().setGraph({
    rankdir: "RL",
    ranker: "longest-path",
    ranksep: 56,
    nodesep: 14,
  });
  for (const { id } of nodes) graph.setNode(id, { ...NODE_SIZE });
  for (const { id, inputs } of nodes) for (const input of inputs) graph.setEdge(id, input, {});
  layout(graph);
  return new Map(nodes.map(({ id }) => [id, { x: graph.node(id).x, y: graph.node(id).y }]));
}
