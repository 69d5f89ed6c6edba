import { getViewportForBounds, useReactFlow, type Viewport } from "@xyflow/react";
import type { RefObject } from "react";
import { type Drawing, RESULT_ID } from "@/server/shared/graph/drawing";
import { type Box, boundsOf, boxesOf } from "../graph/layout";

export const MIN_ZOOM = 0.05;
const READABLE_ZOOM = 0.45;
const NEAR_ZOOM = 0.8;
const MARGIN = { x: "24px", y: "56px" } as const;
/** The room that an empty canvas leaves to the left of its result, for the first conditions. */
const FIRST_ROOM = 480;

export interface Camera {
  /** Shows the whole graph if that is readable, or else the part next to the result. */
  open(drawing: Drawing): void;
  fit(drawing: Drawing): void;
  /** Brings nodes into view if they are not: shows the whole graph if that is readable, or else just them. */
  reveal(drawing: Drawing, ids: readonly string[]): void;
}

export function useCamera(frame: RefObject<HTMLElement | null>): Camera {
  const { setViewport, getViewport } = useReactFlow();
  const size = (): [number, number] => [
    frame.current?.clientWidth ?? 0,
    frame.current?.clientHeight ?? 0,
  ];
  const framing = (box: Box, maxZoom = 1): Viewport =>
    getViewportForBounds(box, ...size(), MIN_ZOOM, maxZoom, MARGIN);

  function isVisible(box: Box): boolean {
    const { x, y, zoom } = getViewport();
    const [width, height] = size();
    const left = box.x * zoom + x;
    const top = box.y * zoom + y;
    return (
      left >= 0 && top >= 0 && left + box.width * zoom <= width && top + box.height * zoom <= height
    );
  }

  function overview(drawing: Drawing): Viewport {
    const box = boundsOf(boxesOf(drawing));
    const room = drawing.nodes.length === 1 ? FIRST_ROOM : 0;
    return framing({ ...box, x: box.x - room, width: box.width + room });
  }

  return {
    fit: (drawing) => setViewport(overview(drawing)),
    open(drawing) {
      const whole = overview(drawing);
      const result = boundsOf(boxesOf(drawing, new Set([RESULT_ID])));
      const width = size()[0] / NEAR_ZOOM;
      const nearResult = { ...result, x: result.x + result.width - width, width };
      setViewport(whole.zoom >= READABLE_ZOOM ? whole : framing(nearResult));
    },
    reveal(drawing, ids) {
      const whole = boundsOf(boxesOf(drawing));
      const boxes = boxesOf(drawing, new Set(ids));
      const isReadable = getViewport().zoom >= READABLE_ZOOM;
      if ((isReadable && isVisible(whole)) || boxes.length === 0) {
        return;
      }
      if (framing(whole).zoom >= READABLE_ZOOM) {
        setViewport(framing(whole));
      } else if (!isReadable || !isVisible(boundsOf(boxes))) {
        setViewport(framing(boundsOf(boxes), isReadable ? getViewport().zoom : NEAR_ZOOM));
      }
    },
  };
}
