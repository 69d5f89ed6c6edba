import { Badge, Group } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Hint } from "@/components/ui/text";
import type { Notice } from "@/server/shared/notices";
import { useNotice } from "../../../ui/use-notice";

export const TASK_POLL_MS = 3000;

const COLORS = {
  idle: "gray",
  waiting: "indigo",
  running: "indigo",
  succeeded: "teal",
  skipped: "gray",
  cancelled: "gray",
  paused: "yellow",
  late: "yellow",
  failed: "red",
};

interface StatusProps {
  state: keyof typeof COLORS;
  reason: Notice | null;
  children?: ReactNode;
}

/** The state of a task or a run, with what it waits for or why it failed. */
export function Status({ state, reason, children }: StatusProps): ReactNode {
  const t = useTranslations("tasks.states");
  const { text } = useNotice();
  return (
    <>
      <Group gap="xs" fz="xs">
        <Badge color={COLORS[state]}>{t(state)}</Badge>
        {children}
      </Group>
      {reason && <Hint mt={4}>{text(reason)}</Hint>}
    </>
  );
}
