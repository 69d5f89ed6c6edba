import { shallowEqual } from "@mantine/hooks";
import type { Edge, OnEdgesChange, OnNodesChange } from "@xyflow/react";
import { useTranslations } from "next-intl";
import { useMemo, useState } from "react";
import { type Drawing, edgeId, type NodeContent, type Point } from "@/server/shared/graph/drawing";
import { type Description, useDescribe } from "../../../fields/rules/use-describe";
import { useNotice } from "../../../ui/use-notice";
import { moveNodes } from "../graph/edits";
import { positionOf, type Size } from "../graph/layout";
import { useActions, useStatus } from "../state/editor-state";
import classes from "./flow.module.css";
import type { CardData, FlowNode } from "./node-card";
import type { DropHover } from "./use-drop";

type Describe = (content: NodeContent) => Description;

interface Elements {
  nodes: FlowNode[];
  edges: Edge[];
  onNodesChange: OnNodesChange<FlowNode>;
  onEdgesChange: OnEdgesChange;
}

/**
 * React Flow draws a node or an edge again whenever its object is new, so unchanged ones are handed
 * back. `owners` holds each item's ID.
 */
function reuser<Item extends object>(): (
  items: Item[],
  owners: readonly { id: string }[],
) => Item[] {
  let known = new Map<string | undefined, Item>();
  return (items, owners) => {
    const kept = items.map((item, index) => {
      const last = known.get(owners[index]?.id);
      return last && shallowEqual(last, item) ? last : item;
    });
    known = new Map(kept.map((item, index) => [owners[index]?.id, item]));
    return kept;
  };
}

/** Wording is the slow part of a card, and an edit leaves nearly every node as it was. */
function useDescriptions(): Describe {
  const describe = useDescribe();
  return useMemo(() => {
    const known = new WeakMap<NodeContent, Description>();
    return (content) => {
      const description = known.get(content) ?? describe(content);
      known.set(content, description);
      return description;
    };
  }, [describe]);
}

function useCards(describe: Describe, hover: DropHover | undefined): CardData[] {
  const { text } = useNotice();
  const { graph, reading, problems, answer, countOf, warningsOf } = useStatus();
  const [reuse] = useState(reuser<CardData>);
  return useMemo(() => {
    const cards = graph.nodes.map(({ id, content }): CardData => {
      const problem = problems.get(id);
      const warning = warningsOf(id)[0];
      return {
        content,
        description: describe(content),
        drop: hover?.id === id ? hover.zone : undefined,
        off: reading.off.has(id),
        used: reading.used.has(id),
        count: countOf(id),
        everyone: answer?.everyone,
        problem: problem && text(problem),
        warning: warning && text(warning),
      };
    });
    return reuse(cards, graph.nodes);
  }, [graph, reading, problems, answer, countOf, warningsOf, describe, hover, text, reuse]);
}

function useEdges(
  describe: Describe,
  selected: ReadonlySet<string>,
  hoveredId: string | undefined,
): Edge[] {
  const t = useTranslations("canvas");
  const { graph, reading } = useStatus();
  const [reuse] = useState(reuser<Edge>);
  return useMemo(() => {
    const nodes = new Map(graph.nodes.map((node) => [node.id, node.content]));
    const phrases = new Map(graph.nodes.map(({ id, content }) => [id, describe(content).phrase]));
    const edges = graph.edges.map((edge) => {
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
    return reuse(edges, edges);
  }, [graph, reading, describe, selected, hoveredId, t, reuse]);
}

/** The drawing as React Flow's nodes and edges, and React Flow's changes as edits of the drawing. */
export function useElements(
  drawing: Drawing,
  selection: string[],
  hover: DropHover | undefined,
): Elements {
  const { dispatch, edit } = useActions();
  const describe = useDescriptions();
  const cards = useCards(describe, hover);
  const [reuse] = useState(reuser<FlowNode>);
  const [measured, setMeasured] = useState<Record<string, Size>>({});
  // A drag stays here until it ends, so that it redraws the flow alone and is undone in one step.
  const [dragged, setDragged] = useState<Record<string, Point>>({});
  const selected = useMemo(() => new Set(selection), [selection]);

  const nodes = useMemo(() => {
    const all = drawing.nodes.map(
      ({ id, content }, index): FlowNode => ({
        id,
        // A change of type makes React Flow look for the handles again.
        type: content.type === "except" ? "twoInputs" : "card",
        position: dragged[id] ?? positionOf(drawing, id),
        measured: measured[id],
        selected: selected.has(id),
        ariaLabel: describe(content).phrase,
        data: cards[index] as CardData,
      }),
    );
    return reuse(all, all);
  }, [drawing, dragged, measured, selected, describe, cards, reuse]);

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
    edges: useEdges(describe, selected, hover?.id),
    onNodesChange,
    onEdgesChange: (changes) => applySelection(changes.getByType("select")),
  };
}
