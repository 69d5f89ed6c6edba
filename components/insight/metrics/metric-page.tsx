"use client";

import { Button, Text } from "@mantine/core";
import { IconPencil, IconRefresh, IconTag } from "@tabler/icons-react";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { Metric } from "@/server/shared/metrics";
import { CodeBlock } from "../../ui/copy";
import { DeleteButton } from "../../ui/delete-button";
import { Disclosure } from "../../ui/disclosure";
import { Link } from "../../ui/link";
import { Page } from "../../ui/page";
import { Section } from "../../ui/section";
import { QueryState } from "../../ui/states";
import { useTRPC, useTRPCClient } from "../../ui/trpc";
import { useNotice } from "../../ui/use-notice";
import { useRefresh } from "../../ui/use-refresh";
import { IfCan } from "../../ui/visitor";
import { ResultChart } from "./result-chart";
import { RowsCard } from "./rows-card";
import { StatusCard } from "./status-card";
import { TagDialog } from "./tag-dialog";
import { METRIC_POLL_MS } from "./use-words";

const RUNNING_POLL_MS = 1000;

function UsageCard({ metric: { id, definition } }: { metric: Metric }): ReactNode {
  const t = useTranslations("metrics.usage");
  const { perUser, redis, query } = definition;
  const calls = (perUser ? ["users/USER_ID"] : ["rows?limit=10", "rows/KEY"]).map(
    (path) =>
      `curl -H "Authorization: Bearer $CORRAL_API_KEY" '${location.origin}/api/v1/served-metrics/${id}/${path}'`,
  );
  const keyOf = (part: string): string => JSON.stringify(`${redis?.prefix}:${part}`);
  const commands = perUser
    ? [`HGET ${keyOf("rows")} USER_ID`]
    : [`ZRANGE ${keyOf("ranking")} 0 9`, `HGET ${keyOf("rows")} KEY`];
  return (
    <Section title={t("title")}>
      <Disclosure label={t("query")}>
        <CodeBlock keepLines code={query} />
      </Disclosure>
      <Disclosure label={t("program")}>
        <Text size="sm">{t("rest", { scope: perUser ? "features:read" : "metrics:read" })}</Text>
        <CodeBlock code={calls.join("\n")} />
        {redis && (
          <>
            <Text size="sm">{t("redis")}</Text>
            <CodeBlock code={commands.join("\n")} />
          </>
        )}
      </Disclosure>
    </Section>
  );
}

function Actions({
  metric: { id, name, state },
  onStarted,
}: {
  metric: Metric;
  onStarted(): unknown;
}): ReactNode {
  const t = useTranslations("metrics");
  const router = useRouter();
  const client = useTRPCClient();
  const { showError } = useNotice();
  const refresh = useMutation(
    useTRPC().metrics.refresh.mutationOptions({ onSuccess: onStarted, onError: showError }),
  );
  return (
    <IfCan scope="data:write">
      <Button
        variant="default"
        leftSection={<IconRefresh size={16} />}
        loading={refresh.isPending || state === "running"}
        onClick={() => refresh.mutate({ metric: id })}
      >
        {t("refresh")}
      </Button>
      <Button
        variant="default"
        component={Link}
        href={`/metrics/${id}/edit`}
        leftSection={<IconPencil size={16} />}
      >
        {t("edit")}
      </Button>
      <DeleteButton
        label={t("delete")}
        title={t("deleteTitle", { name })}
        warning={t("deleteWarning")}
        remove={() =>
          client.metrics.delete.mutate({ metric: id }).then(() => router.push("/metrics"))
        }
      />
    </IfCan>
  );
}

function MakeTag({ metric: { id, definition, result } }: { metric: Metric }): ReactNode {
  const t = useTranslations("metrics.tag");
  const [isOpen, setOpen] = useState(false);
  if (!definition.perUser || !result) return null;
  return (
    <IfCan scope="tags:write">
      <Button variant="default" leftSection={<IconTag size={16} />} onClick={() => setOpen(true)}>
        {t("start")}
      </Button>
      {isOpen && <TagDialog metric={id} result={result} onClose={() => setOpen(false)} />}
    </IfCan>
  );
}

export function MetricPage({ id }: { id: string }): ReactNode {
  const t = useTranslations("metrics");
  const query = useQuery(
    useTRPC().metrics.get.queryOptions(
      { metric: id },
      {
        gcTime: 0,
        refetchInterval: ({ state }) =>
          state.data?.state === "running" ? RUNNING_POLL_MS : METRIC_POLL_MS,
      },
    ),
  );
  const reload = useRefresh("metrics");
  return (
    <Page
      title={query.data?.name ?? t("title")}
      description={query.data?.definition.description}
      actions={
        query.data && (
          <>
            <MakeTag metric={query.data} />
            <Actions metric={query.data} onStarted={reload} />
          </>
        )
      }
    >
      <QueryState query={query}>
        {(metric) => (
          <>
            <StatusCard metric={metric} onComputed={reload} />
            {metric.result && !metric.result.rankBy && !metric.definition.perUser && (
              <ResultChart id={metric.id} result={metric.result} />
            )}
            {metric.result && <RowsCard metric={metric} result={metric.result} />}
            <UsageCard metric={metric} />
          </>
        )}
      </QueryState>
    </Page>
  );
}
