import {
  type Drawing,
  edgeId,
  type GraphEdge,
  type GraphNode,
  isCondition,
  isOperator,
  type NodeContent,
  type OperatorContent,
  type OperatorType,
  type Point,
  RESULT_ID,
} from "@/server/shared/graph/drawing";

export const EMPTY_DRAWING: Drawing = {
  version: 1,
  nodes: [{ id: RESULT_ID, content: { type: "result" } }],
  edges: [],
  positions: { [RESULT_ID]: { x: 0, y: 0 } },
};

export function findNode(drawing: Pick<Drawing, "nodes">, id: string): GraphNode | undefined {
  return drawing.nodes.find((node) => node.id === id);
}

export function nextNodeNumber(drawing: Drawing): number {
  return Math.max(0, ...drawing.nodes.map(({ id }) => Number(id.slice(1)) || 0)) + 1;
}

export function operatorContent(type: OperatorType): OperatorContent {
  if (type === "top" || type === "draw") return { type, percent: 10 };
  return type === "atLeast" ? { type, count: 2 } : { type };
}

function link(source: string, target: string, excluded: boolean): GraphEdge {
  return excluded ? { source, target, excluded } : { source, target };
}

export function withEdges(drawing: Drawing, edges: GraphEdge[]): Drawing {
  const distinct = new Map(edges.map((edge) => [edgeId(edge), edge]));
  return {
    ...drawing,
    edges: [...distinct.values()].filter(({ source, target }) => source !== target),
  };
}

export function addNode(
  drawing: Drawing,
  content: NodeContent,
  position: Point,
): [Drawing, id: string] {
  const id = `n${nextNodeNumber(drawing)}`;
  const nodes = [...drawing.nodes, { id, content }];
  return [{ ...drawing, nodes, positions: { ...drawing.positions, [id]: position } }, id];
}

export function moveNodes(drawing: Drawing, positions: Record<string, Point>): Drawing {
  return { ...drawing, positions: { ...drawing.positions, ...positions } };
}

export function setContent(drawing: Drawing, id: string, content: NodeContent): Drawing {
  return {
    ...drawing,
    nodes: drawing.nodes.map((node) => (node.id === id ? { ...node, content } : node)),
  };
}

/** The result and the kept side of an exclusion take one input, so there a new one replaces the old. */
export function connect(
  drawing: Drawing,
  source: string,
  target: string,
  excluded = false,
): Drawing {
  const content = findNode(drawing, target)?.content;
  if (!content || isCondition(content) || source === target || source === RESULT_ID) {
    return drawing;
  }
  const edge = link(source, target, excluded && content.type === "except");
  const replaces = !edge.excluded && (content.type === "result" || content.type === "except");
  const others = drawing.edges.filter(
    (other) => !replaces || other.target !== target || other.excluded,
  );
  return withEdges(drawing, [...others, edge]);
}

/** Adds an input without replacing one: an exclusion keeps its first and excludes the rest. */
export function addInput(drawing: Drawing, source: string, target: string): Drawing {
  return connect(
    drawing,
    source,
    target,
    drawing.edges.some((edge) => edge.target === target && !edge.excluded),
  );
}

/** Makes one input of an exclusion the kept one, and excludes the others. */
export function keepInput(drawing: Drawing, source: string, target: string): Drawing {
  return withEdges(
    drawing,
    drawing.edges.map((edge) =>
      edge.target === target ? link(edge.source, target, edge.source !== source) : edge,
    ),
  );
}

/** Changes an operator's kind and keeps its inputs. An exclusion keeps the first of them. */
export function switchOperator(drawing: Drawing, id: string, type: OperatorType): Drawing {
  const content = findNode(drawing, id)?.content;
  if (!content || !isOperator(content) || content.type === type) {
    return drawing;
  }
  const inputs = drawing.edges.filter((edge) => edge.target === id);
  const first = inputs.find((edge) => !edge.excluded);
  const rewired = inputs
    .toSorted((a, b) => Number(b === first) - Number(a === first))
    .map((edge) => link(edge.source, id, type === "except" && edge !== first));
  const identity = content.id === undefined ? {} : { id: content.id };
  const switched = setContent(drawing, id, { ...operatorContent(type), ...identity });
  return withEdges(switched, [...drawing.edges.filter((edge) => edge.target !== id), ...rewired]);
}

/** Switches the nodes off, or on again if they all are off. */
export function toggleOff(drawing: Drawing, ids: readonly string[]): Drawing {
  const chosen = new Set(drawing.nodes.filter(({ id }) => id !== RESULT_ID && ids.includes(id)));
  if (chosen.size === 0) {
    return drawing;
  }
  const allOff = [...chosen].every((node) => node.off);
  const nodes = drawing.nodes.map((node): GraphNode => {
    if (!chosen.has(node)) {
      return node;
    }
    return allOff ? { id: node.id, content: node.content } : { ...node, off: true };
  });
  return { ...drawing, nodes };
}

/** Removes nodes and edges by ID. An operator left with one kept input hands it on to its outputs. */
export function remove(drawing: Drawing, ids: readonly string[]): Drawing {
  const gone = new Set(ids.filter((id) => id !== RESULT_ID));
  if (gone.size === 0) {
    return drawing;
  }

  function heirOf(id: string): string | undefined {
    const [only, ...others] = drawing.edges.filter(
      (edge) => edge.target === id && !gone.has(edge.source),
    );
    return only && others.length === 0 && !only.excluded ? only.source : undefined;
  }

  const edges = drawing.edges.flatMap((edge) => {
    if (gone.has(edge.target)) {
      return [];
    }
    if (!gone.has(edge.source)) {
      return gone.has(edgeId(edge)) ? [] : [edge];
    }
    const source = heirOf(edge.source);
    return source ? [{ ...edge, source }] : [];
  });
  const nodes = drawing.nodes.filter(({ id }) => !gone.has(id));
  const positions = Object.fromEntries(
    Object.entries(drawing.positions).filter(([id]) => !gone.has(id)),
  );
  return withEdges({ ...drawing, nodes, positions }, edges);
}
