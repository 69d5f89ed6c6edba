import { Box, Card, Group, Title } from "@mantine/core";
import type { ReactNode } from "react";
import { Hint } from "./text";

interface SectionProps {
  title: string;
  description?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

/** A card with a heading. */
export function Section({ title, description, actions, children }: SectionProps): ReactNode {
  return (
    <Card component="section" aria-label={title} p="lg" style={{ gap: 14 }}>
      <Group align="flex-start" gap="lg">
        <Box flex={1} miw={240}>
          <Title order={2}>{title}</Title>
          {description && (
            <Hint size="sm" mt={2} maw={760}>
              {description}
            </Hint>
          )}
        </Box>
        {actions && <Group gap="xs">{actions}</Group>}
      </Group>
      {children}
    </Card>
  );
}
