// A node that is loose or switched off may name a restricted tag though the rule does not. Whoever may
// not see it edits the drawing without it, and their save puts it back.
import { isDeepStrictEqual } from "node:util";
import type { Catalog } from "#kernel/catalog/catalog";
import { namesHidden } from "#kernel/catalog/view";
import { type Drawing, isOperator, RESULT_ID } from "#shared/graph/drawing";
import { readGraph } from "#shared/graph/read-graph";
import { findRule } from "#shared/graph/to-rule";

function hiddenIds(catalog: Catalog, { nodes }: Drawing): Set<string> {
  return new Set(nodes.flatMap(({ id, content }) => (namesHidden(catalog, [content]) ? id : [])));
}

function haveSameRule(left: Drawing, right: Drawing): boolean {
  return isDeepStrictEqual(findRule(readGraph(left)), findRule(readGraph(right)));
}

/** Null if what is left would not show the rule, which is then laid out afresh. */
export function withoutHiddenNodes(catalog: Catalog, drawing: Drawing): Drawing | null {
  const hidden = catalog.hidden && hiddenIds(catalog, drawing);
  if (!hidden?.size) return drawing;
  const shown = {
    ...drawing,
    nodes: drawing.nodes.filter(({ id }) => !hidden.has(id)),
    edges: drawing.edges.filter(({ source, target }) => !hidden.has(source) && !hidden.has(target)),
    positions: Object.fromEntries(
      Object.entries(drawing.positions).filter(([id]) => !hidden.has(id)),
    ),
  };
  return haveSameRule(shown, drawing) ? shown : null;
}

/** The edited drawing with the `stored` one's hidden nodes, wired as they were unless that would change the rule. */
export function withHiddenNodes(catalog: Catalog, edited: Drawing, stored: Drawing): Drawing {
  const hidden = catalog.hidden && hiddenIds(catalog, stored);
  if (!hidden?.size) return edited;
  // The editor did not see the hidden nodes and may have used their IDs, so they get new ones.
  const highest = Math.max(0, ...edited.nodes.map(({ id }) => Number(id.slice(1)) || 0));
  const newIds = new Map([...hidden].map((id, index) => [id, `n${highest + index + 1}`]));
  const nodes = [...edited.nodes];
  const positions = { ...edited.positions };
  for (const node of stored.nodes) {
    const id = newIds.get(node.id);
    if (id === undefined) continue;
    nodes.push({ ...node, id });
    positions[id] = stored.positions[node.id] ?? { x: 0, y: 0 };
  }

  const operators = new Map(
    edited.nodes.flatMap(({ id, content }) => (isOperator(content) ? [[id, content.type]] : [])),
  );
  const shown = new Set(edited.nodes.flatMap(({ id }) => (id === RESULT_ID ? [] : id)));
  const edges = stored.edges.flatMap((edge) => {
    const [source, target] = [newIds.get(edge.source), newIds.get(edge.target)];
    if (target)
      return source || shown.has(edge.source) ? { source: source ?? edge.source, target } : [];
    const type = operators.get(edge.target);
    return source && type && (!edge.excluded || type === "except") ? { ...edge, source } : [];
  });
  const loose = { ...edited, nodes, positions };
  const wired = { ...loose, edges: [...edited.edges, ...edges] };
  return haveSameRule(wired, edited) ? wired : loose;
}
