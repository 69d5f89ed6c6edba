import { Text, UnstyledButton } from "@mantine/core";
import type { ComponentProps, ReactNode } from "react";
import type { TgiValue } from "@/server/shared/reports";
import classes from "../../sheet/sheet.module.css";
import { useReport } from "./report-context";

/** Opens the menu of what can be done with the values. */
export function PickButton({
  values,
  ...props
}: { values: TgiValue[] } & ComponentProps<"button">): ReactNode {
  const { pick } = useReport();
  return (
    <UnstyledButton
      aria-haspopup="menu"
      onClick={({ currentTarget, clientX, detail }) => {
        const { left, bottom } = currentTarget.getBoundingClientRect();
        // A click from the keyboard has no pointer position, so the button's edge is used.
        const x = detail === 0 ? left : clientX;
        // A menu that hangs from a point outside the window is not shown.
        pick({ values, x, y: Math.min(bottom, window.innerHeight - 1) });
      }}
      {...props}
    />
  );
}

export function ValueButton({ value, withTag }: { value: TgiValue; withTag?: boolean }): ReactNode {
  const { labels } = useReport();
  return (
    <PickButton values={[value]} className={classes.value} title={labels.trait(value)}>
      {withTag && (
        <Text span inherit c="dimmed">
          {labels.tag(value.tag)}{" "}
        </Text>
      )}
      {labels.value(value)}
    </PickButton>
  );
}
