"use client";

import { Alert, Button, Card, ColorSwatch, Group, MultiSelect, Select, Text } from "@mantine/core";
import { IconChartBar, IconInfoCircle } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import Link from "next/link";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { TgiReport } from "@/server/shared/reports";
import { useChartColors } from "../charts/chart";
import { Page } from "../ui/page";
import { EmptyState, ErrorState, LoadingState, QueryState, Warnings } from "../ui/states";
import { useTRPC } from "../ui/trpc";
import { useFormat } from "../ui/use-format";
import { IfCan } from "../ui/visitor";
import { Distinctive } from "./distinctive";
import { REPORT_QUERY, TagProfile } from "./tag-profile";
import { MOST_AUDIENCES, useChoices } from "./use-choices";

/** The key to the colours of every chart below it. */
function Legend({ report }: { report: TgiReport }): ReactNode {
  const t = useTranslations("reports");
  const format = useFormat();
  const colors = useChartColors();
  const entries = [
    ...report.audiences.map((audience, index) => ({ ...audience, color: colors.series[index] })),
    {
      id: "baseline",
      name: t("baselineNamed", { name: report.baseline.name ?? t("everyone") }),
      count: report.baseline.count,
      color: colors.neutral,
    },
  ];
  return (
    <Group gap="6px 24px" mt="md">
      {entries.map(({ id, name, count, color }) => (
        <Group key={id} gap={6} wrap="nowrap" maw="100%">
          <ColorSwatch color={color ?? colors.neutral} size={10} radius={2} withShadow={false} />
          <Text size="sm" truncate>
            {name}
          </Text>
          <Text size="sm" fw={600}>
            {format.count(count)}
          </Text>
        </Group>
      ))}
    </Group>
  );
}

function Findings({ report }: { report: TgiReport }): ReactNode {
  const t = useTranslations("reports");
  const [choices, choose] = useChoices();
  const empty = report.audiences.filter(({ count }) => count === 0);
  const reasons =
    report.baseline.count === 0
      ? [t("emptyBaseline")]
      : empty.map(({ name }) => t("emptyAudience", { name }));
  const comparable = report.baseline.count > 0 && empty.length < report.audiences.length;
  const suggested = report.rows.find(({ defining }) => !defining) ?? report.rows[0];

  function showTag(tag: string): void {
    choose({ tag });
    document.getElementById("tag-profile")?.scrollIntoView();
  }

  return (
    <>
      {reasons.map((reason) => (
        <Alert key={reason} color="yellow" icon={<IconInfoCircle />} role="status">
          {reason}
        </Alert>
      ))}
      {reasons.length === 0 && <Warnings notices={report.warnings} />}
      {comparable && <Distinctive report={report} onShowTag={showTag} />}
      {comparable && (
        <TagProfile
          suggestedTag={suggested?.tag}
          choices={choices}
          onChoose={(tag) => choose({ tag })}
        />
      )}
    </>
  );
}

export function ReportsPage(): ReactNode {
  const t = useTranslations("reports");
  const trpc = useTRPC();
  const [{ audiences, baseline }, choose] = useChoices();
  const saved = useQuery(trpc.audiences.summaries.queryOptions());
  const report = useQuery(
    trpc.reports.tgi.queryOptions(
      { audiences, baseline },
      { ...REPORT_QUERY, enabled: audiences.length > 0 },
    ),
  );
  const options =
    saved.data
      ?.filter(({ id, archivedAt }) => !archivedAt || id === baseline || audiences.includes(id))
      .map(({ id, name }) => ({ value: id, label: name })) ?? [];
  const noneSaved = saved.data?.length === 0;

  return (
    <Page title={t("title")} description={t("description")}>
      {saved.error && <ErrorState error={saved.error} onRetry={saved.refetch} />}
      <Card>
        <Group align="flex-start">
          <MultiSelect
            flex={3}
            label={t("audiences")}
            placeholder={
              audiences.length < MOST_AUDIENCES
                ? t("chooseAudiences", { count: MOST_AUDIENCES })
                : undefined
            }
            searchable
            hidePickedOptions
            maxValues={MOST_AUDIENCES}
            nothingFoundMessage={t("noMatch")}
            data={options}
            value={saved.data ? audiences : []}
            onChange={(chosen) => choose({ audiences: chosen })}
          />
          <Select
            flex={1}
            label={t("baseline")}
            searchable
            allowDeselect={false}
            data={[{ value: "everyone", label: t("everyone") }, ...options]}
            value={baseline ?? "everyone"}
            onChange={(chosen) =>
              choose({ baseline: chosen && chosen !== "everyone" ? chosen : undefined })
            }
          />
        </Group>
        {report.data && <Legend report={report.data} />}
      </Card>
      {audiences.length === 0 ? (
        <EmptyState
          icon={<IconChartBar />}
          title={t(noneSaved ? "noAudiences" : "emptyTitle")}
          description={t("explanation")}
        >
          {noneSaved && (
            <IfCan scope="audiences:write">
              <Button component={Link} href="/audiences/new">
                {t("create")}
              </Button>
            </IfCan>
          )}
        </EmptyState>
      ) : (
        <QueryState query={report} loading={<LoadingState rows={2} height={280} />}>
          {(data) => <Findings report={data} />}
        </QueryState>
      )}
    </Page>
  );
}
