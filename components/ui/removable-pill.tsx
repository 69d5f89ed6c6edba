import { Pill, type PillProps } from "@mantine/core";
import type { ReactNode } from "react";

type RemovablePillProps = PillProps & { removeLabel: string };

/** Mantine hides a pill's button from the keyboard and from screen readers, so this one restores it. */
export function RemovablePill({ removeLabel, ...props }: RemovablePillProps): ReactNode {
  const button = { "aria-label": removeLabel, "aria-hidden": false, tabIndex: 0 };
  return <Pill bg="var(--hover)" withRemoveButton removeButtonProps={button} {...props} />;
}
