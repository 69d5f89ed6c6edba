import {
  IconArrowsRight,
  IconAt,
  IconBolt,
  IconCalendar,
  IconCirclesRelation,
  IconHash,
  IconTag,
  IconTags,
  IconTarget,
  IconToggleRight,
  IconUsers,
  type TablerIcon,
} from "@tabler/icons-react";
import type { ReactNode } from "react";
import {
  isOperator,
  type NodeContent,
  type OperatorContent,
  type OperatorType,
} from "@/server/shared/graph/drawing";
import type { Tag } from "@/server/shared/tags";
import { useLibrary } from "../../../fields/library";

/** The part of a Venn diagram that each operator keeps. The circles cross at (12, 6) and (12, 18). */
const SHADED: Record<OperatorType, string> = {
  and: "M12 6A7.2 7.2 0 0 1 12 18A7.2 7.2 0 0 1 12 6",
  or: "M12 6A7.2 7.2 0 1 1 12 18A7.2 7.2 0 1 1 12 6",
  except: "M12 6A7.2 7.2 0 1 0 12 18A7.2 7.2 0 0 1 12 6",
  not: "M2 3H22V21H2ZM12 6.5A5.5 5.5 0 0 0 12 17.5A5.5 5.5 0 0 0 12 6.5",
  atLeast: "M2 13H7V20H2ZM9.5 8H14.5V20H9.5Z",
  top: "M12 3L17 12H7Z",
  draw: "M6 7H9V10H6ZM10.5 10.5H13.5V13.5H10.5ZM15 14H18V17H15Z",
  sharing: "M7 13H11V21H7Z",
};
const OUTLINES: Partial<Record<OperatorType, string>> = {
  not: SHADED.not,
  atLeast: `${SHADED.atLeast}M17 3H22V20H17Z`,
  top: "M12 3L22 21H2Z",
  draw: `M3 3H21V21H3Z${SHADED.draw}`,
  sharing: `M3 10L12 3L21 10V21H3Z${SHADED.sharing}M13 13H17V21H13Z`,
};
const CIRCLES = `${SHADED.or}${SHADED.and}`;

export function OperatorIcon({
  type,
  size = 18,
}: {
  type: OperatorType;
  size?: number;
}): ReactNode {
  return (
    <svg
      viewBox="0 0 24 24"
      width={size}
      height={size}
      aria-hidden="true"
      style={{ flex: "none", overflow: "visible" }}
    >
      <path d={SHADED[type]} fill="currentColor" fillOpacity={0.55} fillRule="evenodd" />
      <path
        d={OUTLINES[type] ?? CIRCLES}
        fill="none"
        stroke="currentColor"
        strokeWidth={1.5}
        strokeLinejoin="round"
      />
    </svg>
  );
}

const ICONS = {
  result: IconTarget,
  all: IconUsers,
  audience: IconCirclesRelation,
  identifier: IconAt,
  event: IconBolt,
  sequence: IconArrowsRight,
};

function iconOf(content: Exclude<NodeContent, OperatorContent>, tag: Tag | undefined): TablerIcon {
  if (!("tag" in content)) return ICONS[content.type];
  const choice = tag?.multiple ? IconTags : IconTag;
  return { choice, number: IconHash, date: IconCalendar, boolean: IconToggleRight }[
    tag?.kind ?? "choice"
  ];
}

export function NodeIcon({ content }: { content: NodeContent }): ReactNode {
  const { findTag } = useLibrary();
  if (isOperator(content)) {
    return <OperatorIcon type={content.type} />;
  }
  const Icon = iconOf(content, "tag" in content ? findTag(content.tag) : undefined);
  return <Icon size={15} stroke={1.8} aria-hidden style={{ flex: "none" }} />;
}
