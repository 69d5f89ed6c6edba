import { Box, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { Hint } from "./text";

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
      <Hint fw={500}>{label}</Hint>
      <Text fz={24} fw={600} lh={1.3} title={title} truncate>
        {value}
        {aside && (
          <Hint span size="sm" ml={8}>
            {aside}
          </Hint>
        )}
      </Text>
    </Box>
  );
}
