import { Menu } from "@mantine/core";
import {
  IconAlertCircle,
  IconAlertTriangle,
  IconChevronDown,
  IconMinus,
  IconPlus,
} from "@tabler/icons-react";
import { Handle, type Node, type NodeProps, Position } from "@xyflow/react";
import { useTranslations } from "next-intl";
import { memo, type ReactNode } from "react";
import {
  isCondition,
  isOperator,
  type NodeContent,
  OPERATOR_TYPES,
} from "@/server/shared/graph/drawing";
import type { Description } from "../../../fields/rules/use-describe";
import { useFormat } from "../../../ui/use-format";
import { switchOperator } from "../graph/edits";
import { sizeOf } from "../graph/layout";
import type { Joiner } from "../graph/place";
import { LiveCount } from "../parts/live-count";
import { NodeIcon, OperatorIcon } from "../parts/node-icon";
import { useActions } from "../state/editor-state";
import classes from "./flow.module.css";

/** From left to right on a node that a condition is held over. */
export const DROP_ZONES: readonly Joiner[] = ["or", "and", "except"];

/** All that a card shows, in values that compare with `===`, so that an edit redraws only the cards it changes. */
export type CardData = {
  content: NodeContent;
  description: Description;
  drop: Joiner | "whole" | undefined;
  off: boolean;
  used: boolean;
  count: number | undefined;
  everyone: number | undefined;
  problem: string | undefined;
  warning: string | undefined;
};
export type FlowNode = Node<CardData>;

// Memoized, because a card is drawn again for each new count and its menu is the costly part.
const KindMenu = memo(function KindMenu({ id, title }: { id: string; title: string }): ReactNode {
  const t = useTranslations("canvas");
  const tRules = useTranslations("rules");
  const { edit } = useActions();
  return (
    <Menu position="bottom-end">
      <Menu.Target>
        <button
          type="button"
          className={`${classes.kind} nodrag`}
          tabIndex={-1}
          aria-label={t("switchKind", { name: title })}
        >
          <IconChevronDown size={14} />
        </button>
      </Menu.Target>
      <Menu.Dropdown>
        {OPERATOR_TYPES.map((type) => (
          <Menu.Item
            key={type}
            leftSection={<OperatorIcon type={type} />}
            onClick={() => edit((drawing) => switchOperator(drawing, id, type))}
          >
            {tRules(`operators.${type}.name`)}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
});

function ExceptPorts(): ReactNode {
  const t = useTranslations("canvas");
  return (
    <div className={classes.ports}>
      <div className={classes.port} data-side="kept">
        <Handle type="target" position={Position.Left} id="in" />
        <IconPlus size={11} stroke={3} aria-hidden /> {t("keep")}
      </div>
      <div className={classes.port} data-side="excluded">
        <Handle type="target" position={Position.Left} id="excluded" />
        <IconMinus size={11} stroke={3} aria-hidden /> {t("exclude")}
      </div>
    </div>
  );
}

function Footer({ count, everyone, off, problem, warning }: CardData): ReactNode {
  const t = useTranslations("canvas");
  const format = useFormat();
  if (problem) {
    return (
      <div className={classes.problem} title={problem}>
        <IconAlertCircle className={classes.problemIcon} size={13} aria-hidden />
        <span>{problem}</span>
      </div>
    );
  }
  const isKnown = count !== undefined && everyone !== undefined;
  const share = isKnown ? format.share(count, everyone) : "";
  return (
    <div className={classes.footer}>
      <LiveCount count={count} />
      {warning && <IconAlertTriangle size={13} className={classes.warning} title={warning} />}
      <span className={classes.share}>{off ? t("off") : share}</span>
    </div>
  );
}

function DropZones({ active }: { active: Joiner }): ReactNode {
  const t = useTranslations("canvas");
  return (
    <div className={classes.zones}>
      {DROP_ZONES.map((joiner) => (
        <div key={joiner} data-active={joiner === active || undefined} data-joiner={joiner}>
          <OperatorIcon type={joiner} />
          {t(`joiners.${joiner}`)}
        </div>
      ))}
    </div>
  );
}

export const NodeCard = memo(function NodeCard({ id, data }: NodeProps<FlowNode>): ReactNode {
  const { content, drop } = data;
  const { title, detail } = data.description;
  const { width, height } = sizeOf(content);
  return (
    <div
      className={classes.card}
      style={{ width, minHeight: height }}
      data-role={content.type}
      data-wrong={data.problem !== undefined || undefined}
      data-off={data.off || undefined}
      data-unused={!data.used || undefined}
      data-drop={drop}
    >
      <div className={classes.header}>
        <NodeIcon content={content} />
        <span className={classes.title} title={title}>
          {title}
        </span>
        {isOperator(content) && <KindMenu id={id} title={title} />}
      </div>
      {detail && (
        <div className={classes.detail} title={detail}>
          {detail}
        </div>
      )}
      {content.type === "except" && <ExceptPorts />}
      <Footer {...data} />
      {!isCondition(content) && content.type !== "except" && (
        <Handle type="target" position={Position.Left} id="in" />
      )}
      {content.type !== "result" && <Handle type="source" position={Position.Right} id="out" />}
      {drop && drop !== "whole" && <DropZones active={drop} />}
    </div>
  );
});
