import { Anchor, type ElementProps, Text, type TextProps } from "@mantine/core";
import type { ReactNode } from "react";
import { Link } from "./link";

/** Secondary text in grey, such as a note under a field. */
export function Hint(props: TextProps & ElementProps<"p", "color">): ReactNode {
  return <Text size="xs" c="dimmed" {...props} />;
}

/** A link within a sentence. It is underlined, so that colour alone does not have to mark it. */
export function TextLink(props: {
  href: string;
  children: ReactNode;
  onClick?(): void;
}): ReactNode {
  return <Anchor component={Link} inherit underline="always" {...props} />;
}
