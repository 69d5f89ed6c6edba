import { Box, Text } from "@mantine/core";
import type { ReactNode } from "react";

interface FigureProps {
  label: string;
  value: string;
  /** Small text after the number. */
  aside?: string;
  title?: string;
}

/** One large number under its name. */
export function Figure({ label, value, aside, title }: FigureProps): ReactNode {
  return (
    <Box role="group" aria-label={label} miw={0}>
      <Text size="xs" c="dimmed" fw={500}>
        {label}
      </Text>
      <Text fz={24} fw={600} lh={1.3} title={title} truncate>
        {value}
        {aside && (
          <Text span size="sm" c="dimmed" ml={8}>
            {aside}
          </Text>
        )}
      </Text>
    </Box>
  );
}
