import { ActionIcon, Tooltip } from "@mantine/core";
import type { TablerIcon } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { Link } from "./link";

interface ToolProps {
  label: string;
  icon: TablerIcon;
  size?: number;
  disabled?: boolean;
  /** The page that it leads to, if it is a link. */
  href?: string;
  onClick?(): void;
}

/** An icon button with a tooltip. */
export function Tool({ label, icon: Icon, size, disabled, href, onClick }: ToolProps): ReactNode {
  return (
    <Tooltip label={label}>
      <ActionIcon
        variant="subtle"
        color="gray"
        size={size}
        bg={disabled ? "transparent" : undefined}
        aria-label={label}
        disabled={disabled}
        onClick={onClick}
        // Mantine gives every root `type="button"`, which is wrong for a link.
        renderRoot={href ? (root) => <Link {...root} type={undefined} href={href} /> : undefined}
      >
        <Icon size={17} stroke={1.7} />
      </ActionIcon>
    </Tooltip>
  );
}
