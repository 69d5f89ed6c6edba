import { Button, Group } from "@mantine/core";
import { IconCamera, IconClock } from "@tabler/icons-react";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { useTRPCClient } from "@/components/ui/trpc";
import type { Schedule } from "@/server/shared/snapshots";
import { toTiming, toTimingDraft } from "../../fields/timing/timing-draft";
import { TimingFields } from "../../fields/timing/timing-fields";
import { FormDialog } from "../../ui/form-dialog";
import { Section } from "../../ui/section";
import { LoadingState, QueryState } from "../../ui/states";
import { useTRPC } from "../../ui/trpc";
import { useNotice } from "../../ui/use-notice";
import { IfCan } from "../../ui/visitor";
import { RunStatus, SCHEDULE_POLL_MS, ScheduleFacts } from "../run-status";
import { useRefreshPackages } from "../use-refresh";
import { SnapshotsTable } from "./snapshots-table";

interface ScheduleDialogProps {
  audience: string;
  schedule: Schedule;
  onClose(): void;
}

function ScheduleDialog({ audience, schedule, onClose }: ScheduleDialogProps): ReactNode {
  const t = useTranslations("snapshots");
  const refresh = useRefreshPackages();
  const [draft, setDraft] = useState(() => toTimingDraft(schedule));
  const timing = toTiming(draft);
  const client = useTRPCClient();
  return (
    <FormDialog
      size={560}
      title={t("scheduleTitle")}
      submitLabel={t("save")}
      disabled={!timing}
      onSubmit={() =>
        timing &&
        client.snapshots.setSchedule
          .mutate({ audience, ...timing })
          .then(refresh)
          .then(onClose)
      }
      onClose={onClose}
    >
      <TimingFields value={draft} onChange={setDraft} />
    </FormDialog>
  );
}

export function AudienceSnapshots({ audience }: { audience: string }): ReactNode {
  const t = useTranslations("snapshots");
  const trpc = useTRPC();
  const [scheduling, setScheduling] = useState(false);
  const query = useQuery(
    trpc.snapshots.schedule.queryOptions({ audience }, { refetchInterval: SCHEDULE_POLL_MS }),
  );
  const take = useMutation(
    trpc.snapshots.take.mutationOptions({
      onSuccess: useRefreshPackages(),
      onError: useNotice().showError,
    }),
  );
  return (
    <Section
      title={t("title")}
      description={t("description")}
      actions={
        <IfCan scope="audiences:write">
          <Button
            size="xs"
            variant="default"
            leftSection={<IconClock size={15} />}
            onClick={() => setScheduling(true)}
          >
            {t("schedule")}
          </Button>
          <Button
            size="xs"
            variant="light"
            leftSection={<IconCamera size={15} />}
            loading={take.isPending || query.data?.running}
            onClick={() => take.mutate({ audience })}
          >
            {t("take")}
          </Button>
        </IfCan>
      }
    >
      <QueryState query={query} loading={<LoadingState rows={1} />}>
        {(schedule) => (
          <>
            <Group gap="8px 48px">
              <ScheduleFacts schedule={schedule} />
            </Group>
            <RunStatus schedule={schedule} />
          </>
        )}
      </QueryState>
      <SnapshotsTable of={{ audience }} />
      {scheduling && query.data && (
        <ScheduleDialog
          audience={audience}
          schedule={query.data}
          onClose={() => setScheduling(false)}
        />
      )}
    </Section>
  );
}
