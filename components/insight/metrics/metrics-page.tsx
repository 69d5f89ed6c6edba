"use client";

import { Anchor, Button, Card } from "@mantine/core";
import { IconPlus, IconTrendingUp } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Hint } from "@/components/ui/text";
import type { Metric } from "@/server/shared/metrics";
import { Link } from "../../ui/link";
import { Page } from "../../ui/page";
import { Rows } from "../../ui/rows";
import { EmptyState, QueryState } from "../../ui/states";
import { useTRPC } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";
import { IfCan } from "../../ui/visitor";
import { MetricStatus } from "./status-card";
import { METRIC_POLL_MS, useMetricWords } from "./use-words";

function MetricsTable({ metrics }: { metrics: Metric[] }): ReactNode {
  const t = useTranslations("metrics");
  const format = useFormat();
  const words = useMetricWords();
  return (
    <Card p="lg">
      <Rows
        rows={metrics}
        keyOf={({ id }) => id}
        columns={[
          {
            heading: t("name"),
            cell: ({ id, name, definition }) => (
              <>
                <Anchor component={Link} href={`/metrics/${id}`} size="sm" fw={500}>
                  {name}
                </Anchor>
                <Hint lineClamp={2}>{definition.description}</Hint>
              </>
            ),
          },
          { heading: t("kind"), width: 110, cell: ({ definition }) => words.kind(definition) },
          {
            heading: t("interval"),
            width: 150,
            cell: ({ definition }) => words.interval(definition.cron),
          },
          { heading: t("state"), width: 240, cell: (metric) => <MetricStatus metric={metric} /> },
          {
            heading: t("rows"),
            kind: "number",
            cell: ({ result }) => format.count(result?.rows),
          },
          {
            heading: t("age"),
            kind: "number",
            cell: ({ delays }) => words.delay(delays.ageSeconds),
          },
        ]}
      />
    </Card>
  );
}

export function MetricsPage(): ReactNode {
  const t = useTranslations("metrics");
  const list = useQuery(
    useTRPC().metrics.list.queryOptions(undefined, { refetchInterval: METRIC_POLL_MS, gcTime: 0 }),
  );
  return (
    <Page
      title={t("title")}
      description={t("description")}
      actions={
        <IfCan scope="data:write">
          <Button component={Link} href="/metrics/new" leftSection={<IconPlus size={16} />}>
            {t("new")}
          </Button>
        </IfCan>
      }
    >
      <QueryState query={list}>
        {({ metrics }) =>
          metrics.length > 0 ? (
            <MetricsTable metrics={metrics} />
          ) : (
            <Card>
              <EmptyState icon={<IconTrendingUp />} title={t("none")} description={t("noneHint")} />
            </Card>
          )
        }
      </QueryState>
    </Page>
  );
}
