"use client";

import { Alert, Group } from "@mantine/core";
import { useDidUpdate } from "@mantine/hooks";
import { IconPlayerPause, IconTrash } from "@tabler/icons-react";
import { useQuery, useQueryClient } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { Sync } from "@/server/shared/syncs";
import { Page } from "../../../ui/page";
import { ErrorState, LoadingState } from "../../../ui/states";
import { statusOf, useTRPC } from "../../../ui/trpc";
import { useFormat } from "../../../ui/use-format";
import { FormatBadges } from "../../packages/format-badges";
import { useRefreshPackages } from "../../use-refresh";
import { WaitingApprovals } from "../approval/waiting";
import { SyncBadges } from "../parts/badges";
import { pollInterval } from "../parts/use-syncs";
import { Actions } from "./actions";
import { Gone } from "./gone";
import { Overview } from "./overview";
import { RejectedRows } from "./rejected-rows";
import { RemovalAlert } from "./removal-alert";
import { Runs } from "./runs";

function Description({ sync }: { sync: Sync }): ReactNode {
  const t = useTranslations("syncs.page");
  const format = useFormat();
  return (
    <Group gap={6} mt={4}>
      <SyncBadges sync={sync} />
      <FormatBadges format={sync.format} />
      {t("createdBy", { when: format.date(sync.createdAt), author: sync.createdBy })}
    </Group>
  );
}

function StateNotice({ state }: Pick<Sync, "state">): ReactNode {
  const t = useTranslations("syncs.page");
  if (state !== "paused" && state !== "emptying") return null;
  const icon = state === "paused" ? <IconPlayerPause /> : <IconTrash />;
  return (
    <Alert color="orange" role="status" icon={icon}>
      {t(state)}
    </Alert>
  );
}

/** Reads the rest of the page again as soon as the sync has moved on, so that its parts agree. */
function useFollow(sync: Sync | undefined): void {
  const { syncs } = useTRPC();
  const queryClient = useQueryClient();
  useDidUpdate(() => {
    for (const part of [syncs.runs, syncs.rejected, syncs.approvals])
      queryClient.invalidateQueries({ queryKey: part.pathKey() });
  }, [sync?.state, sync?.rejected, sync?.lastRun?.jobId, sync?.lastRun?.state]);
}

export function SyncPage({ id }: { id: string }): ReactNode {
  const t = useTranslations("syncs.page");
  const refresh = useRefreshPackages();
  const [emptyingJobId, setEmptyingJobId] = useState<string | null>();
  const query = useQuery(
    useTRPC().syncs.get.queryOptions(
      { id },
      {
        gcTime: 0,
        refetchInterval: ({ state }) =>
          statusOf(state.error) !== 404 && pollInterval([state.data?.lastRun ?? null]),
      },
    ),
  );
  const { data: sync, error } = query;
  useFollow(sync);

  if (statusOf(error) === 404) {
    const seen = sync?.state === "emptying" ? sync.lastRun?.jobId : undefined;
    return <Gone sync={sync} emptyingJobId={seen ?? emptyingJobId} />;
  }
  const failure = error && <ErrorState error={error} onRetry={query.refetch} />;
  if (!sync) {
    return <Page title={t("title")}>{failure ?? <LoadingState rows={2} height={160} />}</Page>;
  }
  return (
    <Page
      title={`${sync.destinationName} · ${sync.remote.name}`}
      description={<Description sync={sync} />}
      actions={
        <Actions
          sync={sync}
          onDeleted={({ jobId }) => {
            setEmptyingJobId(jobId);
            return refresh();
          }}
        />
      }
    >
      {failure}
      <WaitingApprovals syncId={id} />
      <StateNotice state={sync.state} />
      {sync.hasUnknownMembers && <RemovalAlert sync={sync} cause="unknownMembers" />}
      <Overview sync={sync} />
      {sync.rejected > 0 && <RejectedRows sync={sync} />}
      <Runs syncId={id} />
    </Page>
  );
}
