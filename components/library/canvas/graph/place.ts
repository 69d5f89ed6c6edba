import {
  type Drawing,
  edgeId,
  type GraphEdge,
  isCondition,
  isOperator,
  type NodeContent,
  type OperatorContent,
  type Point,
  RESULT_ID,
  reachable,
} from "@/server/shared/graph/drawing";
import { addInput, addNode, connect, findNode, moveNodes, withEdges } from "./edits";
import type { Addition } from "./history";
import { boundsOf, boxesOf, freeSpot, GAP, keepTidy, positionOf, sizeOf } from "./layout";

/** How a new condition is combined with what it is dropped on. */
export type Joiner = "and" | "or" | "except";

export type DropTarget =
  | { kind: "canvas"; point: Point }
  | { kind: "node"; id: string; joiner: Joiner }
  | { kind: "edge"; id: string };

const outputsOf = (drawing: Drawing, id: string): GraphEdge[] =>
  drawing.edges.filter(({ source }) => source === id);
const inputsOf = (drawing: Drawing, id: string): GraphEdge[] =>
  drawing.edges.filter(({ target }) => target === id);

/** Puts an operator after `source`, in its place on the given edges, and moves what follows aside. */
function insertAfter(
  drawing: Drawing,
  source: string,
  outputs: GraphEdge[],
  content: OperatorContent,
): [Drawing, string] {
  const box = boundsOf(boxesOf(drawing, new Set([source])));
  const size = sizeOf(content);
  const wanted = { x: box.x + box.width + GAP.x, y: box.y + (box.height - size.height) / 2 };
  const nearest = Math.min(...outputs.map(({ target }) => positionOf(drawing, target).x));
  const shift = Math.max(0, wanted.x + size.width + GAP.x - nearest);
  const following = outputs.flatMap(({ target }) => [
    ...reachable(drawing.edges, target, "downstream"),
  ]);
  const moved = moveNodes(
    drawing,
    Object.fromEntries(
      following.map((id) => [
        id,
        { ...positionOf(drawing, id), x: positionOf(drawing, id).x + shift },
      ]),
    ),
  );

  const [added, id] = addNode(moved, content, freeSpot(moved, wanted, size));
  const rewired = added.edges.map((edge) =>
    outputs.includes(edge) ? { ...edge, source: id } : edge,
  );
  return [withEdges(added, [...rewired, { source, target: id }]), id];
}

/** Adds a node as one more input of `target`, below those it has. */
function feed(drawing: Drawing, target: string, content: NodeContent): [Drawing, string] {
  const size = sizeOf(content);
  const { x, y } = positionOf(drawing, target);
  const above = inputsOf(drawing, target).map(({ source }) => positionOf(drawing, source).y);
  const wanted = { x: x - GAP.x - size.width, y: above.length > 0 ? Math.max(...above) : y };
  const [added, id] = addNode(drawing, content, freeSpot(drawing, wanted, size));
  return [addInput(added, id, target), id];
}

/** An operator that can take one more input to the same effect as a new `joiner` on these edges. */
function findJoinable(
  drawing: Drawing,
  source: string,
  outputs: GraphEdge[],
  joiner: Joiner,
): string | undefined {
  const isJoiner = (id: string): boolean => {
    const node = findNode(drawing, id);
    return node?.content.type === joiner && !node.off;
  };
  if (isJoiner(source) && outputsOf(drawing, source).length === outputs.length) {
    return source;
  }
  const [only, ...others] = outputs;
  return only && others.length === 0 && !only.excluded && isJoiner(only.target)
    ? only.target
    : undefined;
}

function placeAfter(
  drawing: Drawing,
  source: string,
  outputs: GraphEdge[],
  content: NodeContent,
  joiner: Joiner,
): [Drawing, string] {
  if (isOperator(content)) {
    return insertAfter(drawing, source, outputs, content);
  }
  const joinable = findJoinable(drawing, source, outputs, joiner);
  if (joinable) {
    return feed(drawing, joinable, content);
  }
  const [inserted, operator] = insertAfter(drawing, source, outputs, { type: joiner });
  return feed(inserted, operator, content);
}

/** The kept input of an exclusion. Narrowing that has the same effect, and keeps the graph shallower. */
function keptSideOf(drawing: Drawing, edge: GraphEdge): GraphEdge {
  const node = findNode(drawing, edge.source);
  const isOwnExclusion =
    node?.content.type === "except" && !node.off && outputsOf(drawing, node.id).length === 1;
  return (isOwnExclusion && inputsOf(drawing, node.id).find(({ excluded }) => !excluded)) || edge;
}

function placeOnNode(
  drawing: Drawing,
  content: NodeContent,
  id: string,
  joiner: Joiner,
): [Drawing, string] {
  const target = findNode(drawing, id)?.content;
  if (target && isOperator(target) && isCondition(content)) {
    return feed(drawing, id, content);
  }
  if (id !== RESULT_ID) {
    return placeAfter(drawing, id, outputsOf(drawing, id), content, joiner);
  }

  const [input] = inputsOf(drawing, id);
  if (input && isCondition(content) && joiner === "and") {
    const edge = keptSideOf(drawing, input);
    return placeAfter(drawing, edge.source, [edge], content, joiner);
  }
  if (input) {
    return placeAfter(drawing, input.source, [input], content, joiner);
  }
  if (joiner !== "except" || isOperator(content)) {
    return feed(drawing, id, content);
  }
  const [negated, not] = feed(drawing, id, { type: "not" });
  return feed(negated, not, content);
}

/** Adds a node from the palette, with whatever operator and edges its target calls for. */
export function place(drawing: Drawing, content: NodeContent, target: DropTarget): Addition {
  if (target.kind === "canvas") {
    const { width, height } = sizeOf(content);
    const [added, id] = addNode(drawing, content, {
      x: target.point.x - width / 2,
      y: target.point.y - height / 2,
    });
    const isFirst = drawing.nodes.length === 1 && isCondition(content);
    return { drawing: isFirst ? connect(added, id, RESULT_ID) : added, added: [id] };
  }
  const edge = drawing.edges.find((candidate) => edgeId(candidate) === target.id);
  const [placed, id] = edge
    ? placeAfter(drawing, edge.source, [edge], content, "and")
    : placeOnNode(drawing, content, target.id, target.kind === "node" ? target.joiner : "and");
  return { drawing: keepTidy(drawing, placed), added: [id] };
}

/** Feeds the outermost of the chosen nodes, top to bottom, into a new operator that takes their place. */
export function group(
  drawing: Drawing,
  ids: readonly string[],
  content: OperatorContent,
): Addition | Drawing {
  const chosen = drawing.nodes
    .map(({ id }) => id)
    .filter((id) => id !== RESULT_ID && ids.includes(id));
  const members = chosen
    .filter((id) => !outputsOf(drawing, id).some(({ target }) => chosen.includes(target)))
    .sort((upper, lower) => positionOf(drawing, upper).y - positionOf(drawing, lower).y);
  const [first, ...others] = members;
  if (!first) {
    return drawing;
  }

  // The new operator takes over one member's outputs. The other members lose only their edges to
  // those targets.
  const outputs =
    members.map((id) => outputsOf(drawing, id)).find((edges) => edges.length > 0) ?? [];
  const replaced = (edge: GraphEdge): boolean =>
    members.includes(edge.source) &&
    !outputs.includes(edge) &&
    outputs.some(({ target, excluded }) => target === edge.target && excluded === edge.excluded);
  const released = withEdges(
    drawing,
    drawing.edges.filter((edge) => !replaced(edge)),
  );
  const [inserted, id] = insertAfter(released, first, outputs, content);
  const wired = others.reduce((current, member) => addInput(current, member, id), inserted);
  return { drawing: keepTidy(drawing, wired), added: [id] };
}

/** Narrows a node to the users who have some value of a tag. */
export function requireValue(drawing: Drawing, id: string, tag: string): Addition {
  const [placed, added] = placeAfter(
    drawing,
    id,
    outputsOf(drawing, id),
    { type: "has", tag },
    "and",
  );
  return { drawing: keepTidy(drawing, placed), added: [added] };
}
