"use client";

import { Button, Card, Code, Group, Text } from "@mantine/core";
import { IconDatabase, IconPlugConnected, IconPlus } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { isWarehouseSource, type SourceList } from "@/server/shared/sources";
import { ImportFrame } from "../imports/import-frame";
import { EmptyState, QueryState } from "../ui/states";
import { useTRPC } from "../ui/trpc";
import { useSearchParameter } from "../ui/use-search-parameter";
import { SourceCard } from "./source-card";
import { SourceEditor } from "./source-editor";

const NEW = "new";
const EXAMPLE =
  "CLICKHOUSE_URL=http://USER:PASSWORD@HOST:8123/corral \\\n  npm start -- --data ./warehouse-data";

/** Loads may also be started through the API, or by someone else. */
const IDLE_POLL_MS = 10_000;

function Sources({ sources: all, hasWarehouse }: SourceList): ReactNode {
  const sources = all.filter(isWarehouseSource);
  const t = useTranslations("sources");
  const [editing, setEditing] = useSearchParameter("edit");
  if (!hasWarehouse) {
    return (
      <Card>
        <EmptyState
          icon={<IconPlugConnected />}
          title={t("embedded.title")}
          description={t("embedded.description")}
        >
          <Code block ta="left">
            {EXAMPLE}
          </Code>
        </EmptyState>
      </Card>
    );
  }

  const edited = sources.find(({ id }) => id === editing);
  if (edited || editing === NEW) {
    return <SourceEditor key={editing} source={edited} onClose={() => setEditing(null)} />;
  }
  const add = (
    <Button leftSection={<IconPlus size={16} />} onClick={() => setEditing(NEW)}>
      {t("add")}
    </Button>
  );
  if (sources.length === 0) {
    return (
      <Card>
        <EmptyState
          icon={<IconDatabase />}
          title={t("empty.title")}
          description={t("empty.description")}
        >
          {add}
        </EmptyState>
      </Card>
    );
  }
  return (
    <>
      <Group justify="space-between">
        <Text size="sm" c="dimmed">
          {t("intro")}
        </Text>
        {add}
      </Group>
      {sources.map((source) => (
        <SourceCard key={source.id} source={source} onEdit={() => setEditing(source.id)} />
      ))}
    </>
  );
}

export function SourcesPage(): ReactNode {
  const list = useQuery(
    useTRPC().sources.list.queryOptions(undefined, { refetchInterval: IDLE_POLL_MS }),
  );
  return (
    <ImportFrame tab="tables">
      {/* A poll that fails must not take an open editor with it. */}
      <QueryState query={{ ...list, error: list.data ? null : list.error }}>
        {(data) => <Sources {...data} />}
      </QueryState>
    </ImportFrame>
  );
}
