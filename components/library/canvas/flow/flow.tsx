import "@xyflow/react/dist/base.css";
import { Text } from "@mantine/core";
import { IconDragDrop } from "@tabler/icons-react";
import { Background, type Connection, MiniMap, ReactFlow } from "@xyflow/react";
import { useTranslations } from "next-intl";
import {
  type KeyboardEvent,
  memo,
  type ReactNode,
  useEffect,
  useEffectEvent,
  useMemo,
  useRef,
} from "react";
import { connect } from "../graph/edits";
import type { History } from "../graph/history";
import { useActions } from "../state/editor-state";
import { focusInspector } from "../state/focus";
import classes from "./flow.module.css";
import { NodeCard } from "./node-card";
import overlays from "./overlays.module.css";
import { Tools } from "./tools";
import { MIN_ZOOM, useCamera } from "./use-camera";
import { useDrop } from "./use-drop";
import { useElements } from "./use-elements";

const NODE_TYPES = { card: NodeCard, twoInputs: NodeCard };
const MULTI_SELECT_KEYS = ["Meta", "Control", "Shift"];
const MINIMAP_FROM_NODES = 10;
const MINIMAP_SIZE = { width: 150, height: 100 };

export const Flow = memo(function Flow({ history }: { history: History }): ReactNode {
  const t = useTranslations("canvas");
  const { drawing, selection, added } = history;
  const { edit, select } = useActions();
  const frame = useRef<HTMLElement>(null);
  const camera = useCamera(frame);
  const { hover, handlers } = useDrop();
  const elements = useElements(drawing, selection, hover);

  const reveal = useEffectEvent((ids: string[]) => camera.reveal(drawing, ids));
  useEffect(() => reveal(added), [added]);

  const ariaLabels = useMemo(
    () => ({
      "node.a11yDescription.default": t("nodeHelp"),
      "node.a11yDescription.keyboardDisabled": t("nodeHelp"),
      "node.a11yDescription.ariaLiveMessage": ({ x, y }: { x: number; y: number }) =>
        t("moved", { x, y }),
      "minimap.ariaLabel": t("minimap"),
      "handle.ariaLabel": t("handle"),
    }),
    [t],
  );

  function onConnect({ source, target, targetHandle }: Connection): void {
    edit((current) => connect(current, source, target, targetHandle === "excluded"));
  }

  function onKeyDown(event: KeyboardEvent): void {
    const id = (event.target as HTMLElement).dataset.id;
    if (event.key === "Enter" && id && !event.shiftKey && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      select([id]);
      focusInspector();
    }
  }

  return (
    <section
      ref={frame}
      className={classes.frame}
      aria-label={t("canvas")}
      data-canvas
      tabIndex={-1}
      {...handlers}
    >
      <ReactFlow
        {...elements}
        nodeTypes={NODE_TYPES}
        onConnect={onConnect}
        onInit={() => camera.open(drawing)}
        onKeyDown={onKeyDown}
        minZoom={MIN_ZOOM}
        maxZoom={1.5}
        connectionRadius={36}
        deleteKeyCode={null}
        multiSelectionKeyCode={MULTI_SELECT_KEYS}
        edgesFocusable={false}
        zoomOnDoubleClick={false}
        ariaLabelConfig={ariaLabels}
      >
        <Background gap={20} size={1.6} />
        {drawing.nodes.length >= MINIMAP_FROM_NODES && (
          <MiniMap pannable zoomable position="bottom-left" style={MINIMAP_SIZE} />
        )}
      </ReactFlow>
      <Tools history={history} camera={camera} />
      {drawing.nodes.length === 1 && (
        <div className={overlays.hint}>
          <IconDragDrop size={28} stroke={1.4} aria-hidden />
          <Text fw={600} size="sm" c="var(--mantine-color-text)">
            {t("start.title")}
          </Text>
          <Text size="xs">{t("start.description")}</Text>
        </div>
      )}
    </section>
  );
});
