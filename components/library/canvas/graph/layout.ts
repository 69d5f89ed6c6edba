import { Graph as DagreGraph, layout } from "@dagrejs/dagre";
import {
  type Drawing,
  edgesBy,
  type Graph,
  isCondition,
  type NodeContent,
  type Point,
  RESULT_ID,
} from "@/server/shared/graph/drawing";

export const GAP = { x: 40, y: 22 };
const ORIGIN: Point = { x: 0, y: 0 };

export interface Size {
  width: number;
  height: number;
}
export type Box = Point & Size;

/** Sizes are fixed, so that a graph can be laid out before it is on the screen. */
export function sizeOf(content: NodeContent): Size {
  if (isCondition(content) || content.type === "top" || content.type === "sharing") {
    return { width: 188, height: 90 };
  }
  if (content.type === "result") {
    return { width: 148, height: 76 };
  }
  if (content.type === "draw") {
    return { width: 188, height: 68 };
  }
  return { width: 140, height: content.type === "except" ? 116 : 68 };
}

export function positionOf(drawing: Drawing, id: string): Point {
  return drawing.positions[id] ?? ORIGIN;
}

export function boxesOf(drawing: Drawing, only?: ReadonlySet<string>): Box[] {
  return drawing.nodes
    .filter(({ id }) => !only || only.has(id))
    .map(({ id, content }) => ({ ...positionOf(drawing, id), ...sizeOf(content) }));
}

export function boundsOf(boxes: readonly Box[]): Box {
  const x = Math.min(...boxes.map((box) => box.x));
  const y = Math.min(...boxes.map((box) => box.y));
  return {
    x,
    y,
    width: Math.max(...boxes.map((box) => box.x + box.width)) - x,
    height: Math.max(...boxes.map((box) => box.y + box.height)) - y,
  };
}

/** The first place at or below `wanted` where something of this size covers no node. */
export function freeSpot(drawing: Drawing, wanted: Point, size: Size): Point {
  const inColumn = boxesOf(drawing)
    .filter((box) => box.x < wanted.x + size.width && wanted.x < box.x + box.width)
    .sort((upper, lower) => upper.y - lower.y);
  let { y } = wanted;
  for (const box of inColumn) {
    if (box.y < y + size.height + GAP.y && y < box.y + box.height + GAP.y) {
      y = box.y + box.height + GAP.y;
    }
  }
  return { x: wanted.x, y };
}

/** Lays a graph out from left to right: inputs in their order, and what is kept above what is excluded. */
export function layOut({ nodes, edges }: Graph, resultAt = ORIGIN): Drawing {
  const graph = new DagreGraph();
  // Dagre orders nodes by a walk from the first rank. Reversed, that is a walk from the result.
  graph.setGraph({
    rankdir: "RL",
    ranksep: GAP.x,
    nodesep: GAP.y,
    edgesep: GAP.y,
    ranker: "tight-tree",
  });
  for (const { id, content } of nodes) {
    graph.setNode(id, sizeOf(content));
  }
  for (const inputs of edgesBy("target", edges).values()) {
    for (const edge of inputs.toSorted((a, b) => Number(!!a.excluded) - Number(!!b.excluded))) {
      graph.setEdge(edge.target, edge.source, {});
    }
  }
  layout(graph, { disableOptimalOrderHeuristic: true });

  function corner(id: string): Point {
    const { x, y, width, height } = graph.node(id);
    return { x: Math.round(x - width / 2), y: Math.round(y - height / 2) };
  }
  const result = corner(RESULT_ID);
  const positions = nodes.map(({ id }) => {
    const { x, y } = corner(id);
    return [id, { x: x - result.x + resultAt.x, y: y - result.y + resultAt.y }];
  });
  return { version: 1, nodes, edges, positions: Object.fromEntries(positions) };
}

export function tidy(drawing: Drawing): Drawing {
  return layOut(drawing, positionOf(drawing, RESULT_ID));
}

/** Keeps a tidy drawing tidy through an edit, and leaves one that was arranged by hand alone. */
export function keepTidy(before: Drawing, after: Drawing): Drawing {
  const tidied = tidy(before);
  const arranged = before.nodes.some(({ id }) => {
    const actual = positionOf(before, id);
    const expected = positionOf(tidied, id);
    return Math.hypot(actual.x - expected.x, actual.y - expected.y) > 1;
  });
  return arranged && before.nodes.length > 2 ? after : tidy(after);
}
