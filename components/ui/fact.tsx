import { Box } from "@mantine/core";
import type { ReactNode } from "react";
import { Hint } from "./text";

/** A short value under its label. */
export function Fact({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <Box role="group" aria-label={label} fz="sm" style={{ overflowWrap: "anywhere" }}>
      <Hint fw={500}>{label}</Hint>
      {children}
    </Box>
  );
}
