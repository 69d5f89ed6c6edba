import { ActionIcon, Tooltip } from "@mantine/core";
import type { TablerIcon } from "@tabler/icons-react";
import type { ReactNode } from "react";

interface ToolProps {
  label: string;
  icon: TablerIcon;
  size?: number;
  disabled?: boolean;
  onClick(): void;
}

/** An icon button with a tooltip. */
export function Tool({ label, icon: Icon, size, disabled, onClick }: ToolProps): ReactNode {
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
      >
        <Icon size={17} stroke={1.7} />
      </ActionIcon>
    </Tooltip>
  );
}
