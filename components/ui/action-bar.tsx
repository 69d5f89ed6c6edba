import { Card, Group, Stack } from "@mantine/core";
import type { ReactNode } from "react";
import { ErrorState } from "./states";
import { Hint } from "./text";

interface ActionBarProps {
  error: unknown;
  /** Text beside the buttons, such as what has yet to be filled in. */
  hint: ReactNode;
  children: ReactNode;
}

/** The buttons of a long form, which stay at the bottom of the window as it scrolls. */
export function ActionBar({ error, hint, children }: ActionBarProps): ReactNode {
  return (
    <Card
      pos="sticky"
      bottom="var(--mantine-spacing-md)"
      shadow="md"
      px="lg"
      py="sm"
      style={{ zIndex: 5 }}
    >
      <Stack gap="sm">
        {error ? <ErrorState error={error} /> : null}
        <Group gap="xs">
          <Hint size="sm" flex={1}>
            {hint}
          </Hint>
          {children}
        </Group>
      </Stack>
    </Card>
  );
}
