import { Button, Group } from "@mantine/core";
import type { Icon } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { Hint } from "../ui/text";

interface ConsumerButtonProps {
  icon: Icon;
  label: string;
  hint: string;
  disabled: boolean;
  onClick(): void;
}

/** The way to give an output or a package one more consumer: a link or a sync. */
export function ConsumerButton(props: ConsumerButtonProps): ReactNode {
  const { icon: Icon, label, hint, disabled, onClick } = props;
  return (
    <Group gap="sm" wrap="nowrap">
      <Button
        size="xs"
        flex="none"
        variant="light"
        disabled={disabled}
        leftSection={<Icon size={15} />}
        onClick={onClick}
      >
        {label}
      </Button>
      <Hint>{hint}</Hint>
    </Group>
  );
}
