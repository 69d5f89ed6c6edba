"use client";

import { Anchor, Button, Card, Group } from "@mantine/core";
import { IconMapOff, IconPencil, IconPlayerPlay } from "@tabler/icons-react";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { Delivery } from "@/server/shared/deliveries";
import { useTimingWords } from "../../fields/timing/use-timing-words";
import { DeleteButton } from "../../ui/delete-button";
import { Fact } from "../../ui/fact";
import { Figure } from "../../ui/figure";
import { Link } from "../../ui/link";
import { Page } from "../../ui/page";
import { Section } from "../../ui/section";
import { EmptyState, ErrorState, LoadingState } from "../../ui/states";
import { statusOf, useTRPC, useTRPCClient } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";
import { useNotice } from "../../ui/use-notice";
import { RunStatus, SCHEDULE_POLL_MS, ScheduleFacts } from "../run-status";
import { SnapshotsTable } from "../snapshots/snapshots-table";
import { ApprovalCard } from "../syncs/approval/approval-card";
import { useRefreshPackages } from "../use-refresh";
import { ArmsCard } from "./arms-card";
import { EditDialog } from "./edit-dialog";
import { HeldRun } from "./held-run";
import { Outputs } from "./outputs";
import { useMayManage } from "./use-may-manage";

function Overview({ delivery }: { delivery: Delivery }): ReactNode {
  const t = useTranslations("deliveries");
  const format = useFormat();
  const { moment } = useTimingWords();
  const { snapshot, schedule, limit, excludeDays, seed, hold } = delivery;
  const isHeld = schedule.error?.code === "delivery.held";
  return (
    <Card component="section" aria-label={t("overview")} p="lg" style={{ gap: 16 }}>
      <Group justify="space-between" align="flex-start" gap="16px 48px">
        <Group gap={48}>
          {(["members", "entered", "exited"] as const).map((figure) => (
            <Figure
              key={figure}
              label={t(figure)}
              value={snapshot ? format.count(snapshot[figure] ?? 0) : "–"}
            />
          ))}
        </Group>
        <Group gap="8px 40px" align="flex-start">
          <Fact label={t("audience")}>
            <Anchor component={Link} href={`/audiences/${delivery.audienceId}/details`} size="sm">
              {delivery.audienceName}
            </Anchor>
          </Fact>
          {limit !== null && <Fact label={t("limit")}>{t("limited", { count: limit })}</Fact>}
          {excludeDays !== null && (
            <Fact label={t("exclusion")}>
              {t("excluded", { days: excludeDays, count: snapshot?.excluded ?? 0 })}
            </Fact>
          )}
          {seed !== delivery.id && <Fact label={t("seed")}>{seed}</Fact>}
          <Fact label={t("lastRun")}>{snapshot ? moment(new Date(snapshot.createdAt)) : "–"}</Fact>
          <ScheduleFacts schedule={schedule} />
        </Group>
      </Group>
      {hold && !hold.released && !schedule.running && <HeldRun delivery={delivery} hold={hold} />}
      <RunStatus schedule={isHeld ? { ...schedule, error: null } : schedule} />
    </Card>
  );
}

function Actions({ delivery }: { delivery: Delivery }): ReactNode {
  const t = useTranslations("deliveries");
  const client = useTRPCClient();
  const router = useRouter();
  const [editing, setEditing] = useState(false);
  const run = useMutation(
    useTRPC().deliveries.run.mutationOptions({
      onSuccess: useRefreshPackages(),
      onError: useNotice().showError,
    }),
  );
  const { id, name, schedule } = delivery;
  if (!useMayManage(delivery)) return null;
  return (
    <>
      <Button
        variant="default"
        leftSection={<IconPencil size={16} />}
        onClick={() => setEditing(true)}
      >
        {t("edit")}
      </Button>
      <Button
        leftSection={<IconPlayerPlay size={16} />}
        loading={run.isPending || schedule.running}
        onClick={() => run.mutate({ id })}
      >
        {t("run")}
      </Button>
      <DeleteButton
        label={t("delete")}
        title={t("deleteTitle", { name })}
        warning={t("deleteWarning")}
        remove={() =>
          client.deliveries.delete.mutate({ id }).then(() => router.replace("/deliveries"))
        }
      />
      {editing && <EditDialog delivery={delivery} onClose={() => setEditing(false)} />}
    </>
  );
}

export function DeliveryPage({ id }: { id: string }): ReactNode {
  const t = useTranslations("deliveries");
  const format = useFormat();
  const {
    data: delivery,
    error,
    refetch,
  } = useQuery(
    useTRPC().deliveries.get.queryOptions({ id }, { gcTime: 0, refetchInterval: SCHEDULE_POLL_MS }),
  );
  if (statusOf(error) === 404) {
    return (
      <EmptyState
        wholePage
        icon={<IconMapOff />}
        title={t("missing")}
        description={t("missingHint")}
      >
        <Button component={Link} href="/deliveries">
          {t("back")}
        </Button>
      </EmptyState>
    );
  }
  const failure = error && <ErrorState error={error} onRetry={refetch} />;
  if (!delivery) {
    return <Page title={t("title")}>{failure ?? <LoadingState rows={3} height={160} />}</Page>;
  }
  return (
    <Page
      title={delivery.name}
      description={t("createdBy", {
        when: format.date(delivery.createdAt),
        author: delivery.createdBy,
      })}
      actions={<Actions delivery={delivery} />}
    >
      {failure}
      <Overview delivery={delivery} />
      <ApprovalCard deliveryId={delivery.id} />
      {delivery.arms.length > 0 && <ArmsCard id={id} arms={delivery.arms} />}
      <Outputs delivery={delivery} />
      <Section title={t("runs")} description={t("runsHint")}>
        <SnapshotsTable of={{ delivery: delivery.id }} />
      </Section>
    </Page>
  );
}
