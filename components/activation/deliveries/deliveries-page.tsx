"use client";

import { Anchor, Badge, Button, Card, Group } from "@mantine/core";
import { IconPlus, IconSend } from "@tabler/icons-react";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { DeliveryList } from "@/server/shared/deliveries";
import { useTimingWords } from "../../fields/timing/use-timing-words";
import { Link } from "../../ui/link";
import { Pager, usePaging } from "../../ui/paging";
import { Rows } from "../../ui/rows";
import { EmptyState, QueryState } from "../../ui/states";
import { TabFrame } from "../../ui/tabs/tab-frame";
import { Hint } from "../../ui/text";
import { useTRPC } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";
import { IfCan } from "../../ui/visitor";
import { usePresetName } from "../presets/use-presets";
import { SCHEDULE_POLL_MS } from "../run-status";
import { WaitingApprovals } from "../syncs/approval/waiting";

type Listed = DeliveryList["deliveries"][number];

function LastRun({ delivery: { schedule, snapshot, hold } }: { delivery: Listed }): ReactNode {
  const t = useTranslations("ui.job");
  const held = useTranslations("deliveries.held");
  const format = useFormat();
  if (schedule.running) return <Badge>{t("running")}</Badge>;
  if (hold && !hold.released) return <Badge color="orange">{held("badge")}</Badge>;
  if (schedule.error) return <Badge color="red">{t("failed")}</Badge>;
  return format.relative(snapshot?.createdAt);
}

function DeliveriesTable({ deliveries }: Pick<DeliveryList, "deliveries">): ReactNode {
  const t = useTranslations("deliveries");
  const format = useFormat();
  const presetName = usePresetName();
  const { describe } = useTimingWords();
  return (
    <Rows
      rows={deliveries}
      keyOf={({ id }) => id}
      columns={[
        {
          heading: t("name"),
          cell: ({ id, name, audienceName }) => (
            <>
              <Anchor component={Link} href={`/deliveries/${id}`} size="sm" fw={500}>
                {name}
              </Anchor>
              <Hint>{audienceName}</Hint>
            </>
          ),
        },
        {
          heading: t("arms.title"),
          cell: ({ arms }) =>
            arms.map(({ name, percent }) => `${name} ${percent}%`).join(" · ") || "–",
        },
        {
          heading: t("outputs.title"),
          cell: ({ outputs }) => (
            <Group gap={4}>
              {[...new Set(outputs.map(({ preset }) => preset))].map((preset) => (
                <Badge key={preset} color="gray">
                  {presetName(preset)}
                </Badge>
              ))}
              {outputs.length === 0 && "–"}
            </Group>
          ),
        },
        { heading: t("schedule"), cell: ({ schedule }) => describe(schedule) },
        {
          heading: t("members"),
          kind: "number",
          cell: ({ snapshot }) => format.count(snapshot?.members),
        },
        {
          heading: t("lastRun"),
          kind: "number",
          cell: (delivery) => <LastRun delivery={delivery} />,
        },
      ]}
    />
  );
}

export function DeliveriesPage(): ReactNode {
  const t = useTranslations("deliveries");
  const paging = usePaging(20);
  const query = useQuery(
    useTRPC().deliveries.list.queryOptions(paging.range, {
      placeholderData: keepPreviousData,
      refetchInterval: SCHEDULE_POLL_MS,
    }),
  );
  return (
    <TabFrame
      tab="deliveries.list"
      description={t("description")}
      actions={
        <IfCan scope="packages:write">
          <Button component={Link} href="/deliveries/new" leftSection={<IconPlus size={16} />}>
            {t("new")}
          </Button>
        </IfCan>
      }
    >
      <WaitingApprovals />
      <QueryState query={query}>
        {({ deliveries, total }) => (
          <>
            <Card py="xs">
              {total === 0 ? (
                <EmptyState
                  icon={<IconSend />}
                  title={t("emptyTitle")}
                  description={t("emptyDescription")}
                />
              ) : (
                <DeliveriesTable deliveries={deliveries} />
              )}
            </Card>
            <Pager paging={paging} total={total} />
          </>
        )}
      </QueryState>
    </TabFrame>
  );
}
