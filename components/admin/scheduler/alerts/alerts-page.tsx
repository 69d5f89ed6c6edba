"use client";

import { Anchor, Badge } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { type Alert, kindOfNode } from "@/server/shared/tasks";
import { Link } from "../../../ui/link";
import { type Column, Rows } from "../../../ui/rows";
import { Section } from "../../../ui/section";
import { QueryState } from "../../../ui/states";
import { TabFrame } from "../../../ui/tabs/tab-frame";
import { useTRPC } from "../../../ui/trpc";
import { useFormat } from "../../../ui/use-format";
import { useNotice } from "../../../ui/use-notice";
import { NodeLink } from "../lineage/node-link";

function Alerts({ alerts }: { alerts: Alert[] }): ReactNode {
  const t = useTranslations();
  const format = useFormat();
  const { text } = useNotice();
  const over = alerts.filter(({ resolvedAt }) => resolvedAt !== null);
  const shared: Column<Alert>[] = [
    {
      heading: t("alerts.severity"),
      width: 110,
      cell: ({ severity, resolvedAt }) => (
        <Badge color={resolvedAt ? "gray" : severity === "broken" ? "red" : "yellow"}>
          {t(`lineage.health.${severity}`)}
        </Badge>
      ),
    },
    {
      heading: t("alerts.subject"),
      width: 220,
      cell: ({ subject, name }) => <NodeLink id={subject} kind={kindOfNode(subject)} name={name} />,
    },
    { heading: t("alerts.reason"), cell: ({ reason }) => text(reason) },
    { heading: t("alerts.since"), width: 180, cell: ({ openedAt }) => format.dateTime(openedAt) },
  ];
  const affected = ({ subject }: Alert): ReactNode => (
    <Anchor
      component={Link}
      size="sm"
      href={`/data/lineage?${new URLSearchParams({ node: subject })}`}
    >
      {t("sources.card.lineage")}
    </Anchor>
  );
  const lasted = ({ openedAt, resolvedAt }: Alert): string =>
    format.duration((Date.parse(resolvedAt ?? openedAt) - Date.parse(openedAt)) / 1000);
  return (
    <>
      <Section title={t("alerts.open")}>
        <Rows
          rows={alerts.filter(({ resolvedAt }) => resolvedAt === null)}
          keyOf={({ id }) => id}
          empty={t("alerts.allWell")}
          columns={[
            ...shared,
            { heading: t("tasks.actions"), kind: "actions", width: 160, cell: affected },
          ]}
        />
      </Section>
      {over.length > 0 && (
        <Section title={t("alerts.over")}>
          <Rows
            rows={over}
            keyOf={({ id }) => id}
            columns={[
              ...shared,
              { heading: t("alerts.lasted"), kind: "number", width: 160, cell: lasted },
            ]}
          />
        </Section>
      )}
    </>
  );
}

/** This page does not poll: the badge in the tab bar already keeps the same query fresh. */
export function AlertsPage(): ReactNode {
  const t = useTranslations("alerts");
  const list = useQuery(useTRPC().tasks.alerts.queryOptions());
  return (
    <TabFrame tab="data.alerts" description={t("description")}>
      <QueryState query={list}>{(data) => <Alerts {...data} />}</QueryState>
    </TabFrame>
  );
}
