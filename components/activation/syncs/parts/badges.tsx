import { Badge, Group } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { Sync, SyncRun } from "@/server/shared/syncs";

const RUN_COLORS: Record<SyncRun["state"], string> = {
  queued: "gray",
  running: "brand",
  processing: "brand",
  succeeded: "teal",
  partial: "orange",
  failed: "red",
  cancelled: "gray",
};

const SYNC_COLORS: Record<Sync["state"], string> = {
  active: "brand",
  paused: "gray",
  awaitingApproval: "yellow",
  emptying: "red",
};

export function RunBadge({ state }: Pick<SyncRun, "state">): ReactNode {
  const t = useTranslations("syncs.runStates");
  return (
    <Badge color={RUN_COLORS[state]} miw="max-content">
      {t(state)}
    </Badge>
  );
}

export function StateBadge({ state }: Pick<Sync, "state">): ReactNode {
  const t = useTranslations("syncs.states");
  return (
    <Badge color={SYNC_COLORS[state]} miw="max-content">
      {t(state)}
    </Badge>
  );
}

/** How a sync is doing. A pause hides no failure, since opt-outs are sent all the same. */
export function SyncBadges({ sync: { state, lastRun } }: { sync: Sync }): ReactNode {
  const isOrdinary = state === "active" && lastRun !== null;
  return (
    <Group gap={4}>
      {!isOrdinary && <StateBadge state={state} />}
      {lastRun && (isOrdinary || lastRun.state !== "succeeded") && (
        <RunBadge state={lastRun.state} />
      )}
    </Group>
  );
}
