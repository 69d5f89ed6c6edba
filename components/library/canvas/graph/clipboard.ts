import {
  type Drawing,
  drawingSchema,
  type GraphNode,
  RESULT_ID,
} from "@/server/shared/graph/drawing";
import { graphFromRule } from "@/server/shared/graph/from-rule";
import { ruleContentSchema } from "@/server/shared/rule";
import { connect, EMPTY_DRAWING, nextNodeNumber } from "./edits";
import type { Addition } from "./history";
import { boundsOf, boxesOf, freeSpot, layOut, positionOf, tidy } from "./layout";

/** The chosen nodes and the edges between them, as a drawing of their own. */
export function extract(drawing: Drawing, ids: readonly string[]): Drawing | undefined {
  const nodes = drawing.nodes.filter(({ id }) => id !== RESULT_ID && ids.includes(id));
  if (nodes.length === 0) {
    return undefined;
  }
  const chosen = new Set(nodes.map(({ id }) => id));
  return {
    version: 1,
    nodes: [...EMPTY_DRAWING.nodes, ...nodes],
    edges: drawing.edges.filter(({ source, target }) => chosen.has(source) && chosen.has(target)),
    positions: Object.fromEntries(nodes.map(({ id }) => [id, positionOf(drawing, id)])),
  };
}

/** Reads copied nodes or a rule's JSON from the clipboard, and ignores any other text. */
export function readClipboard(text: string): Drawing | undefined {
  try {
    const json: unknown = JSON.parse(text);
    const rule = ruleContentSchema.safeParse(json).data;
    return drawingSchema.safeParse(rule ? layOut(graphFromRule(rule)) : json).data;
  } catch {
    return undefined;
  }
}

/** Adds a copy of `piece` where it covers nothing. A whole rule becomes the result of an empty canvas. */
export function paste(drawing: Drawing, piece: Drawing): Addition | Drawing {
  const originals = piece.nodes.filter(({ id }) => id !== RESULT_ID);
  if (originals.length === 0) {
    return drawing;
  }
  const firstNumber = nextNodeNumber(drawing);
  const copies = new Map(originals.map(({ id }, index) => [id, `n${firstNumber + index}`]));
  const copyOf = (id: string): string => copies.get(id) as string;

  const bounds = boundsOf(boxesOf(piece, new Set(copies.keys())));
  const drop = freeSpot(drawing, bounds, bounds).y - bounds.y;
  const positions = originals.map(({ id }) => {
    const { x, y } = positionOf(piece, id);
    return [copyOf(id), { x, y: y + drop }];
  });
  const nodes = originals.map((node): GraphNode => {
    // A node's `id` must be unique within a rule, so a copy does not keep it.
    const content = { ...node.content };
    if ("id" in content) {
      delete content.id;
    }
    return { ...node, id: copyOf(node.id), content };
  });
  const edges = piece.edges
    .filter(({ target }) => target !== RESULT_ID)
    .map((edge) => ({ ...edge, source: copyOf(edge.source), target: copyOf(edge.target) }));

  const pasted: Drawing = {
    ...drawing,
    nodes: [...drawing.nodes, ...nodes],
    edges: [...drawing.edges, ...edges],
    positions: { ...drawing.positions, ...Object.fromEntries(positions) },
  };
  const root = drawing.nodes.length === 1 && piece.edges.find(({ target }) => target === RESULT_ID);
  return {
    drawing: root ? tidy(connect(pasted, copyOf(root.source), RESULT_ID)) : pasted,
    added: [...copies.values()],
  };
}

export function duplicate(drawing: Drawing, ids: readonly string[]): Addition | Drawing {
  const piece = extract(drawing, ids);
  return piece ? paste(drawing, piece) : drawing;
}
