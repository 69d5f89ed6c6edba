import "@xyflow/react/dist/base.css";
import { Text, UnstyledButton } from "@mantine/core";
import { Handle, type Node, type NodeProps, Position, ReactFlow } from "@xyflow/react";
import { useTranslations } from "next-intl";
import { type ReactNode, useMemo } from "react";
import type { Health, LineageNode } from "@/server/shared/tasks";
import classes from "./lineage.module.css";
import { layOut, NODE_SIZE, type Shown } from "./view";

type CardNode = Node<{ node: Shown; isFocus: boolean; onFocus(id: string): void }>;

export function healthOf({ health, affectedBy }: LineageNode): Health | "affected" {
  return health !== "broken" && affectedBy.length > 0 ? "affected" : health;
}

function NodeCard({ data: { node, isFocus, onFocus } }: NodeProps<CardNode>): ReactNode {
  const t = useTranslations("lineage");
  const { id, kind, name, folded, inputs } = node;
  const health = healthOf(node);
  const title = folded ? t("folded", { count: folded }) : name;
  return (
    <>
      <Handle type="target" position={Position.Left} isConnectable={false} />
      <UnstyledButton
        className={classes.node}
        data-health={health}
        aria-pressed={isFocus}
        title={title}
        onClick={() => onFocus(folded ? (inputs[0] ?? id) : id)}
      >
        <Text size="sm" fw={600} truncate>
          {title}
        </Text>
        <Text size="xs" truncate c={health === "ok" ? "dimmed" : undefined}>
          {t(`kinds.${kind}`)}
          {health !== "ok" && ` · ${t(`health.${health}`)}`}
        </Text>
      </UnstyledButton>
      <Handle type="source" position={Position.Right} isConnectable={false} />
    </>
  );
}

const NODE_TYPES = { card: NodeCard };

interface LineageGraphProps {
  shown: Shown[];
  focus: string | null;
  onFocus(id: string): void;
}

export function LineageGraph({ shown, focus, onFocus }: LineageGraphProps): ReactNode {
  const t = useTranslations("lineage");
  // The layout depends only on the graph's shape, so that a change of health moves no node.
  const shape = JSON.stringify(shown.map(({ id, inputs }) => ({ id, inputs })));
  const positions = useMemo(() => layOut(JSON.parse(shape)), [shape]);
  const unwell = new Set(
    shown.filter((node) => ["broken", "affected"].includes(healthOf(node))).map(({ id }) => id),
  );
  const nodes = shown.map(
    (node): CardNode => ({
      ...NODE_SIZE,
      id: node.id,
      type: "card",
      measured: NODE_SIZE,
      position: positions.get(node.id) ?? { x: 0, y: 0 },
      data: { node, isFocus: node.id === focus, onFocus },
    }),
  );
  const edges = shown.flatMap(({ id, inputs }) =>
    inputs.map((source) => ({
      id: `${source} ${id}`,
      source,
      target: id,
      className: unwell.has(source) ? classes.affectedEdge : undefined,
    })),
  );
  return (
    <section className={classes.frame} aria-label={t("graph")}>
      <ReactFlow
        key={`${focus} ${shape}`}
        nodes={nodes}
        edges={edges}
        nodeTypes={NODE_TYPES}
        fitView
        fitViewOptions={{ maxZoom: 1, padding: "24px" }}
        minZoom={0.1}
        nodesDraggable={false}
        nodesFocusable={false}
        edgesFocusable={false}
        elementsSelectable={false}
      />
    </section>
  );
}
