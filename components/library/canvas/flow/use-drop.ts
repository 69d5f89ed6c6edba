import { useReactFlow } from "@xyflow/react";
import { type DragEvent, type HTMLAttributes, useState } from "react";
import { isOperator, type NodeContent } from "@/server/shared/graph/drawing";
import { findNode } from "../graph/edits";
import { type DropTarget, type Joiner, place } from "../graph/place";
import { useActions, useStatus } from "../state/editor-state";
import { DROP_ZONES } from "./node-card";

const NODE_TYPE = "application/x-corral-node";
/** A drag's data cannot be read before the drop, but its types can. */
const OPERATOR_TYPE = "application/x-corral-operator";

export function startDrag(event: DragEvent, content: NodeContent): void {
  event.dataTransfer.effectAllowed = "copy";
  event.dataTransfer.setData(NODE_TYPE, JSON.stringify(content));
  if (isOperator(content)) {
    event.dataTransfer.setData(OPERATOR_TYPE, content.type);
  }
}

/** The node or edge that something from the palette is held over. */
export interface DropHover {
  id: string;
  zone: Joiner | "whole";
}

export function useDrop(): { hover: DropHover | undefined; handlers: HTMLAttributes<HTMLElement> } {
  const { screenToFlowPosition } = useReactFlow();
  const { edit } = useActions();
  const { graph } = useStatus();
  const [hover, setHover] = useState<DropHover>();

  function locate(event: DragEvent): { target: DropTarget; over?: DropHover } {
    const element = (event.target as Element).closest(".react-flow__node, .react-flow__edge");
    const id = element?.getAttribute("data-id");
    if (!element || !id) {
      return {
        target: {
          kind: "canvas",
          point: screenToFlowPosition({ x: event.clientX, y: event.clientY }),
        },
      };
    }
    const content = findNode(graph, id)?.content;
    if (!content) {
      return { target: { kind: "edge", id }, over: { id, zone: "whole" } };
    }
    if (isOperator(content) || event.dataTransfer.types.includes(OPERATOR_TYPE)) {
      return { target: { kind: "node", id, joiner: "and" }, over: { id, zone: "whole" } };
    }
    const { left, width } = element.getBoundingClientRect();
    const joiner =
      DROP_ZONES[Math.floor(((event.clientX - left) / width) * DROP_ZONES.length)] ?? "and";
    return { target: { kind: "node", id, joiner }, over: { id, zone: joiner } };
  }

  function onDragOver(event: DragEvent): void {
    if (!event.dataTransfer.types.includes(NODE_TYPE)) {
      return;
    }
    event.preventDefault();
    const { over } = locate(event);
    if (over?.id !== hover?.id || over?.zone !== hover?.zone) {
      setHover(over);
    }
  }

  function onDrop(event: DragEvent): void {
    const dragged = event.dataTransfer.getData(NODE_TYPE);
    if (!dragged) {
      return;
    }
    event.preventDefault();
    setHover(undefined);
    const { target } = locate(event);
    edit((drawing) => place(drawing, JSON.parse(dragged), target));
  }

  function onDragLeave(event: DragEvent): void {
    if (!event.currentTarget.contains(event.relatedTarget as Element | null)) {
      setHover(undefined);
    }
  }

  return { hover, handlers: { onDragEnter: onDragOver, onDragOver, onDrop, onDragLeave } };
}
