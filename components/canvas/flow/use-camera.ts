import { getViewportForBounds, useReactFlow } from "@xyflow/react";
import type { RefObject } from "react";
import type { Drawing } from "@/server/shared/graph/drawing";
import { type Box, boundsOf, boxesOf } from "../graph/layout";

export const MIN_ZOOM = 0.05;
const READABLE_ZOOM = 0.55;
const MARGIN = { x: "24px", y: "56px" } as const;
/** The room that an empty canvas leaves to the left of its result, for the first conditions. */
const FIRST_ROOM = 480;

export interface Camera {
  fit(drawing: Drawing): void;
  /** Moves only if it has to: to the whole graph while that stays readable, else to these nodes. */
  reveal(drawing: Drawing, ids: readonly string[]): void;
}

export function useCamera(frame: RefObject<HTMLElement | null>): Camera {
  const { setViewport, getViewport } = useReactFlow();
  const size = (): [number, number] => [
    frame.current?.clientWidth ?? 0,
    frame.current?.clientHeight ?? 0,
  ];
  const framing = (box: Box, maxZoom = 1): ReturnType<typeof getViewport> =>
    getViewportForBounds(box, ...size(), MIN_ZOOM, maxZoom, MARGIN);

  function isVisible(box: Box): boolean {
    const { x, y, zoom } = getViewport();
    const [width, height] = size();
    const [left, top] = [box.x * zoom + x, box.y * zoom + y];
    return (
      left >= 0 && top >= 0 && left + box.width * zoom <= width && top + box.height * zoom <= height
    );
  }

  return {
    fit(drawing) {
      const box = boundsOf(boxesOf(drawing));
      const room = drawing.nodes.length === 1 ? FIRST_ROOM : 0;
      setViewport(framing({ ...box, x: box.x - room, width: box.width + room }));
    },
    reveal(drawing, ids) {
      const whole = boundsOf(boxesOf(drawing));
      const boxes = boxesOf(drawing, new Set(ids));
      if (isVisible(whole) || boxes.length === 0) {
        return;
      }
      if (framing(whole).zoom >= READABLE_ZOOM) {
        setViewport(framing(whole));
      } else if (!isVisible(boundsOf(boxes))) {
        setViewport(framing(boundsOf(boxes), Math.max(getViewport().zoom, READABLE_ZOOM)));
      }
    },
  };
}
