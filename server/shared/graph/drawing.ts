import { z } from "zod";
import { type Condition, childlessSchemas, RULE_LIMITS } from "../rule";

export const RESULT_ID = "result";
export const OPERATOR_TYPES = [
  "and",
  "or",
  "except",
  "not",
  "atLeast",
  "top",
  "draw",
  "sharing",
] as const;
export type OperatorType = (typeof OPERATOR_TYPES)[number];

const nodeIdSchema = z.string().regex(/^(result|n\d{1,9})$/);

/** A node keeps the `id` that it had in RuleContent from the API, for when the rule is saved again. */
const contentSchema = z.discriminatedUnion("type", [
  ...childlessSchemas,
  z.strictObject({ type: z.literal("result") }),
]);

const nodeSchema = z.strictObject({
  id: nodeIdSchema,
  content: contentSchema,
  off: z.literal(true).optional(),
});

/** An operator's inputs are in the order of their edges. Only edges into `except` are `excluded`. */
const edgeSchema = z.strictObject({
  source: nodeIdSchema,
  target: nodeIdSchema,
  excluded: z.literal(true).optional(),
});

const graphShape = {
  nodes: z.array(nodeSchema).max(RULE_LIMITS.nodes + 1),
  edges: z.array(edgeSchema).max(2 * RULE_LIMITS.nodes),
};
const pointSchema = z.strictObject({ x: z.number(), y: z.number() });

export type NodeContent = z.infer<typeof contentSchema>;
export type OperatorContent = Extract<NodeContent, { type: OperatorType }>;
export type GraphNode = z.infer<typeof nodeSchema>;
export type GraphEdge = z.infer<typeof edgeSchema>;
export type Point = z.infer<typeof pointSchema>;
export interface Graph {
  nodes: GraphNode[];
  edges: GraphEdge[];
}

export function isOperator(content: NodeContent): content is OperatorContent {
  return (OPERATOR_TYPES as readonly string[]).includes(content.type);
}

/** The operators that compare users with each other, and have settings of their own. */
export type Comparing = Extract<NodeContent, { type: "top" | "draw" | "sharing" }>;

export function isComparing<Node extends { type: string }>(
  node: Node,
): node is Extract<Node, { type: Comparing["type"] }> {
  return node.type === "top" || node.type === "draw" || node.type === "sharing";
}

export function isCondition(content: NodeContent): content is Condition {
  return content.type !== "result" && !isOperator(content);
}

export function edgeId({ source, target, excluded }: GraphEdge): string {
  return `${source}-${target}${excluded ? "-excluded" : ""}`;
}

/** Faults that no edit on the canvas can make. Those that a person can make are named by `readGraph`. */
function findDamage({ nodes, edges }: Graph): string | undefined {
  const contents = new Map(nodes.map(({ id, content }) => [id, content]));
  if (contents.size < nodes.length) {
    return "Two nodes have the same id";
  }
  if (!contents.has(RESULT_ID)) {
    return "There is no result node";
  }
  if (nodes.some(({ id, content }) => (id === RESULT_ID) !== (content.type === "result"))) {
    return `The result node, and no other, has the id "${RESULT_ID}"`;
  }
  if (new Set(edges.map(edgeId)).size < edges.length) {
    return "An edge is repeated";
  }
  for (const edge of edges) {
    const target = contents.get(edge.target);
    if (!target || !contents.has(edge.source)) {
      return `Edge ${edgeId(edge)} has a missing end`;
    }
    if (edge.source === RESULT_ID || isCondition(target)) {
      return `Edge ${edgeId(edge)} runs backwards`;
    }
    if (edge.excluded && target.type !== "except") {
      return `Edge ${edgeId(edge)} cannot be excluded`;
    }
  }
  return undefined;
}

function refuseDamage(graph: Graph, context: z.RefinementCtx): void {
  const message = findDamage(graph);
  if (message) {
    context.addIssue({ code: "custom", message });
  }
}

export const graphSchema = z.strictObject(graphShape).superRefine(refuseDamage);

/** The canvas as it is stored. Saved audiences and drafts hold this: extend it, never change it. */
export const drawingSchema = z
  .strictObject({
    version: z.literal(1),
    ...graphShape,
    positions: z.record(nodeIdSchema, pointSchema),
  })
  .superRefine(refuseDamage);
export type Drawing = z.infer<typeof drawingSchema>;

/** The edges into, or out of, each node. */
export function edgesBy(
  end: "source" | "target",
  edges: readonly GraphEdge[],
): Map<string, GraphEdge[]> {
  const groups = new Map<string, GraphEdge[]>();
  for (const edge of edges) {
    const group = groups.get(edge[end]);
    if (group) {
      group.push(edge);
    } else {
      groups.set(edge[end], [edge]);
    }
  }
  return groups;
}

/** `start` and every node reached from it, against the edges (`upstream`) or along them. */
export function reachable(
  edges: readonly GraphEdge[],
  start: string,
  direction: "upstream" | "downstream",
): Set<string> {
  const [near, far] =
    direction === "upstream" ? (["target", "source"] as const) : (["source", "target"] as const);
  const groups = edgesBy(near, edges);
  const found = new Set([start]);
  for (const id of found) {
    for (const edge of groups.get(id) ?? []) {
      found.add(edge[far]);
    }
  }
  return found;
}
