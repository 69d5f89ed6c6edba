import { Box, Text } from "@mantine/core";
import type { ReactNode } from "react";

/** A short value under its label. */
export function Fact({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <Box role="group" aria-label={label} fz="sm" style={{ overflowWrap: "anywhere" }}>
      <Text size="xs" c="dimmed" fw={500}>
        {label}
      </Text>
      {children}
    </Box>
  );
}
