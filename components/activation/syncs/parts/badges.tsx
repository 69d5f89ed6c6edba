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

function StateBadge({ state }: Pick<Sync, "state">): ReactNode {
  const t = useTranslations("syncs.states");
  return (
    <Badge color={SYNC_COLORS[state]} miw="max-content">
      {t(state)}
    </Badge>
  );
}

/** How a sync is doing. A pause hides no failure, since opt-outs are sent all the same. */
export function SyncBadges({ sync }: { sync: Sync }): ReactNode {
  const t = useTranslations("syncs.unknownMembers");
  const { state, lastRun, rejected } = sync;
  // Rows may have been rejected since the last run that the log shows.
  const outcome = lastRun?.state === "succeeded" && rejected > 0 ? "partial" : lastRun?.state;
  const isActive = state === "active";
  return (
    <Group gap={4}>
      {(!isActive || !outcome) && <StateBadge state={state} />}
      {outcome && (isActive || outcome !== "succeeded") && <RunBadge state={outcome} />}
      {sync.hasUnknownMembers && (
        <Badge color="red" miw="max-content">
          {t("badge")}
        </Badge>
      )}
    </Group>
  );
}
