import { ColorSwatch, Progress } from "@mantine/core";
import type { ReactNode } from "react";
import type { ArmRequest } from "@/server/shared/deliveries";

const COLORS = [
  "brand",
  "teal",
  "orange",
  "grape",
  "cyan",
  "pink",
  "lime",
  "yellow",
  "blue",
  "red",
];

function colorOf(holdout: boolean, position: number): string {
  return `var(--mantine-color-${holdout ? "gray" : COLORS[position % COLORS.length]}-5)`;
}

export function ArmSwatch({
  holdout,
  position,
}: {
  holdout: boolean;
  position: number;
}): ReactNode {
  return (
    <ColorSwatch size={10} flex="none" withShadow={false} color={colorOf(holdout, position)} />
  );
}

/** The arms' shares as a bar. It is decoration: the figures are always written beside it. */
export function SharesBar({ arms }: { arms: readonly ArmRequest[] }): ReactNode {
  return (
    <Progress.Root aria-hidden>
      {[...arms.entries()].map(([position, { percent, holdout }]) => (
        <Progress.Section
          key={position}
          withAria={false}
          value={percent}
          color={colorOf(holdout, position)}
        />
      ))}
    </Progress.Root>
  );
}
