"use client";

import { Button, SimpleGrid, TextInput } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { MetricDefinition } from "@/server/shared/metrics";
import { ActionBar } from "../../../ui/action-bar";
import { Link } from "../../../ui/link";
import { Page } from "../../../ui/page";
import { Section } from "../../../ui/section";
import { ErrorState, QueryState } from "../../../ui/states";
import { useTRPC, useTRPCClient } from "../../../ui/trpc";
import { INTERVALS } from "../use-words";
import { QueryCard } from "./query-card";
import { ServingCard } from "./serving-card";
import { TemplateCard } from "./template-card";

const BLANK: MetricDefinition = {
  name: "",
  description: "",
  query: "",
  events: [],
  key: "",
  perUser: false,
  rankBy: null,
  ascending: false,
  cron: INTERVALS.fiveMinutes,
  lateAfterSeconds: 300,
  engagement: null,
  redis: null,
};

function missingIn({
  name,
  query,
  key,
  cron,
  engagement,
  redis,
}: MetricDefinition): "query" | "key" | "name" | "cron" | "engagement" | "redis" | undefined {
  if (!query.trim()) return "query";
  if (!key) return "key";
  if (cron?.trim() === "") return "cron";
  if (engagement && !(engagement.event && engagement.property)) return "engagement";
  if (redis && !(redis.connection && redis.prefix)) return "redis";
  return name.trim() ? undefined : "name";
}

function Editor({ id, saved }: { id?: string; saved: MetricDefinition }): ReactNode {
  const t = useTranslations("metrics.editor");
  const router = useRouter();
  const { metrics } = useTRPCClient();
  const [draft, setDraft] = useState(saved);
  // Counts the templates applied. Each replaces the query, so the old preview has to be discarded.
  const [fillings, setFillings] = useState(0);
  const change = (fields: Partial<MetricDefinition>): void =>
    setDraft((current) => ({ ...current, ...fields }));
  const save = useMutation({
    mutationFn: () =>
      id ? metrics.update.mutate({ metric: id, ...draft }) : metrics.create.mutate(draft),
    onSuccess: (metric) => router.push(`/metrics/${metric.id}`),
  });
  const missing = missingIn(draft);
  return (
    <>
      {!id && (
        <TemplateCard
          onFill={(filled, name) => {
            change({ ...filled, name: draft.name || name });
            setFillings(fillings + 1);
          }}
        />
      )}
      <QueryCard
        key={`query ${fillings}`}
        draft={draft}
        isNew={!id}
        isPreviewWanted={fillings > 0}
        onChange={change}
      />
      <ServingCard key={`serving ${fillings}`} draft={draft} onChange={change} />
      <Section title={t("about")}>
        <SimpleGrid cols={{ base: 1, sm: 2 }}>
          <TextInput
            label={t("name")}
            maxLength={200}
            value={draft.name}
            onChange={({ currentTarget }) => change({ name: currentTarget.value })}
          />
          <TextInput
            label={t("description")}
            maxLength={2000}
            value={draft.description}
            onChange={({ currentTarget }) => change({ description: currentTarget.value })}
          />
        </SimpleGrid>
      </Section>
      <ActionBar error={save.error} hint={missing && t(`needs.${missing}`)}>
        <Button variant="default" component={Link} href={id ? `/metrics/${id}` : "/metrics"}>
          {t("cancel")}
        </Button>
        <Button
          disabled={!!missing}
          loading={save.isPending || save.isSuccess}
          onClick={() => save.mutate()}
        >
          {t("save")}
        </Button>
      </ActionBar>
    </>
  );
}

export function NewMetricPage(): ReactNode {
  const t = useTranslations("metrics");
  const events = useQuery(useTRPC().events.names.queryOptions());
  return (
    <Page title={t("new")} width={1080}>
      {events.error && <ErrorState error={events.error} onRetry={events.refetch} />}
      <Editor saved={BLANK} />
    </Page>
  );
}

export function EditMetricPage({ id }: { id: string }): ReactNode {
  const t = useTranslations("metrics.editor");
  const query = useQuery(
    useTRPC().metrics.get.queryOptions({ metric: id }, { gcTime: 0, staleTime: "static" }),
  );
  return (
    <Page title={t("title")} description={t("hint")} width={1080}>
      <QueryState query={query}>
        {(metric) => <Editor id={metric.id} saved={metric.definition} />}
      </QueryState>
    </Page>
  );
}
