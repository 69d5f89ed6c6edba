import { Anchor, Text } from "@mantine/core";
import Link from "next/link";
import type { ReactNode } from "react";

interface HintProps {
  size?: "xs" | "sm";
  /** Keeps it to one line. */
  truncate?: boolean;
  children: ReactNode;
}

/** Secondary text in grey, such as a note under a field. */
export function Hint({ size = "xs", truncate, children }: HintProps): ReactNode {
  return (
    <Text size={size} c="dimmed" truncate={truncate}>
      {children}
    </Text>
  );
}

/** A link within a sentence. It is underlined, so that colour alone does not have to mark it. */
export function TextLink({ href, children }: { href: string; children: ReactNode }): ReactNode {
  return (
    <Anchor component={Link} href={href} inherit underline="always">
      {children}
    </Anchor>
  );
}
