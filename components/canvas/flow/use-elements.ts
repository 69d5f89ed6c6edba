import type { Edge, OnEdgesChange, OnNodesChange } from "@xyflow/react";
import { useTranslations } from "next-intl";
import { useMemo, useState } from "react";
import { type Drawing, edgeId, type GraphNode, type Point } from "@/server/shared/graph/drawing";
import { useActions, useStatus } from "../editor-state";
import { moveNodes } from "../graph/edits";
import { positionOf, type Size } from "../graph/layout";
import { useDescribe } from "../use-describe";
import classes from "./flow.module.css";
import type { FlowNode } from "./node-card";
import type { DropHover } from "./use-drop";

interface Elements {
  nodes: FlowNode[];
  edges: Edge[];
  onNodesChange: OnNodesChange<FlowNode>;
  onEdgesChange: OnEdgesChange;
}

/** React Flow draws a node again whenever its object is new, so unchanged ones are handed back. */
function reuse(cache: WeakMap<GraphNode, FlowNode>, next: FlowNode): FlowNode {
  const last = cache.get(next.data.node);
  if (
    last &&
    last.position === next.position &&
    last.selected === next.selected &&
    last.measured === next.measured &&
    last.ariaLabel === next.ariaLabel &&
    last.data.drop === next.data.drop
  ) {
    return last;
  }
  cache.set(next.data.node, next);
  return next;
}

function useEdges(selected: ReadonlySet<string>, hoveredId: string | undefined): Edge[] {
  const t = useTranslations("canvas");
  const { graph, reading } = useStatus();
  const describe = useDescribe();
  return useMemo(() => {
    const nodes = new Map(graph.nodes.map((node) => [node.id, node.content]));
    const phrases = new Map(graph.nodes.map(({ id, content }) => [id, describe(content).phrase]));
    return graph.edges.map((edge) => {
      const id = edgeId(edge);
      const into = nodes.get(edge.target)?.type;
      const removes = edge.excluded || into === "not";
      const looks = [
        removes ? classes.excludedEdge : into === "except" && classes.keptEdge,
        reading.off.has(edge.source) && classes.offEdge,
        id === hoveredId && classes.dropEdge,
      ];
      return {
        id,
        source: edge.source,
        target: edge.target,
        sourceHandle: "out",
        targetHandle: edge.excluded ? "excluded" : "in",
        selected: selected.has(id),
        interactionWidth: 28,
        className: looks.filter(Boolean).join(" "),
        ariaLabel: t(removes ? "edgeExcluded" : "edge", {
          source: phrases.get(edge.source) ?? "",
          target: phrases.get(edge.target) ?? "",
        }),
      };
    });
  }, [graph, reading, describe, selected, hoveredId, t]);
}

/** The drawing as React Flow's nodes and edges, and React Flow's changes as edits of the drawing. */
export function useElements(
  drawing: Drawing,
  selection: string[],
  hover: DropHover | undefined,
): Elements {
  const { dispatch, edit } = useActions();
  const describe = useDescribe();
  const [cache] = useState(() => new WeakMap<GraphNode, FlowNode>());
  const [measured, setMeasured] = useState<Record<string, Size>>({});
  // A drag stays here until it ends, so that it redraws the flow alone and is undone in one step.
  const [dragged, setDragged] = useState<Record<string, Point>>({});
  const selected = useMemo(() => new Set(selection), [selection]);
  const labels = useMemo(
    () => drawing.nodes.map(({ content }) => describe(content).phrase),
    [drawing.nodes, describe],
  );

  const nodes = useMemo(
    () =>
      drawing.nodes.map((node, index) =>
        reuse(cache, {
          id: node.id,
          // A change of type makes React Flow look for the handles again.
          type: node.content.type === "except" ? "twoInputs" : "card",
          position: dragged[node.id] ?? positionOf(drawing, node.id),
          measured: measured[node.id],
          selected: selected.has(node.id),
          ariaLabel: labels[index],
          data: { node, drop: hover?.id === node.id ? hover.zone : undefined },
        }),
      ),
    [drawing, dragged, measured, selected, labels, hover, cache],
  );

  function applySelection(changes: { id: string; selected: boolean }[]): void {
    if (changes.length === 0) {
      return;
    }
    const changed = new Set(changes.map(({ id }) => id));
    const gained = changes.filter((change) => change.selected).map(({ id }) => id);
    dispatch({
      type: "select",
      select: (ids) => [...ids.filter((id) => !changed.has(id)), ...gained],
    });
  }

  const onNodesChange: OnNodesChange<FlowNode> = (changes) => {
    applySelection(changes.getByType("select"));
    const sizes = changes
      .getByType("dimensions")
      .flatMap(({ id, dimensions }) => (dimensions ? [[id, dimensions]] : []));
    if (sizes.length > 0) {
      setMeasured((known) => ({ ...known, ...Object.fromEntries(sizes) }));
    }

    const moves = changes.getByType("position");
    if (moves.length === 0) {
      return;
    }
    const positions = Object.fromEntries(
      moves.flatMap(({ id, position }) => (position ? [[id, position]] : [])),
    );
    if (moves.some(({ dragging }) => dragging)) {
      setDragged(positions);
    } else {
      const byKeyboard = Object.keys(dragged).length === 0;
      setDragged({});
      edit((current) => moveNodes(current, positions), byKeyboard ? "nudge" : undefined);
    }
  };

  return {
    nodes,
    edges: useEdges(selected, hover?.id),
    onNodesChange,
    onEdgesChange: (changes) => applySelection(changes.getByType("select")),
  };
}
