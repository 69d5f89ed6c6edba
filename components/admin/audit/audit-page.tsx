"use client";

import { Anchor, Badge, Button, Card, Group, Select, Text, TextInput } from "@mantine/core";
import { useDebouncedValue, useSetState } from "@mantine/hooks";
import { IconHistory, IconSearch } from "@tabler/icons-react";
import { keepPreviousData, useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { Rows } from "@/components/ui/rows";
import { type AuditSummary, EXPORT_ACTIONS } from "@/server/shared/audit";
import { EmptyState, QueryState } from "../../ui/states";
import { TabFrame } from "../../ui/tabs/tab-frame";
import { useTRPC, useTRPCClient } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";
import { EntryDrawer, useActionName } from "./entry-drawer";

const EXPORTS = "exports";
const LAST_DAY = "9999-12-30";

/** The reader's midnight, `days` after the start of a calendar day. */
function midnight(day: string, days = 0): string | undefined {
  const date = new Date(`${day}T00:00`);
  date.setDate(date.getDate() + days);
  return Number.isNaN(date.getTime()) ? undefined : date.toISOString();
}

function EntryTable({ entries }: { entries: AuditSummary[] }): ReactNode {
  const t = useTranslations("audit");
  const format = useFormat();
  const actionName = useActionName();
  const [open, setOpen] = useState<AuditSummary>();
  const who = ({ actor: { kind, name } }: AuditSummary): ReactNode => (
    <Group gap={6} wrap="nowrap">
      <Text size="sm" truncate>
        {name}
      </Text>
      {(kind === "key" || kind === "link") && (
        <Badge color="gray" flex="none">
          {t(`kinds.${kind}`)}
        </Badge>
      )}
    </Group>
  );
  const what = (entry: AuditSummary): ReactNode => (
    <Anchor component="button" size="sm" ta="left" onClick={() => setOpen(entry)}>
      {actionName(entry.action)}
    </Anchor>
  );
  return (
    <>
      <Rows
        fixed
        rows={entries}
        keyOf={({ id }) => id}
        columns={[
          { heading: t("when"), width: 220, cell: ({ at }) => format.dateTime(at) },
          { heading: t("who"), width: "22%", cell: who },
          { heading: t("what"), width: "26%", cell: what },
          { heading: t("subject"), cell: ({ subjectName }) => subjectName || "–" },
        ]}
      />
      {open && <EntryDrawer entry={open} onClose={() => setOpen(undefined)} />}
    </>
  );
}

export function AuditPage(): ReactNode {
  const t = useTranslations("audit");
  const trpc = useTRPC();
  const actionName = useActionName();
  const [{ search, action, actorId, from, to }, filter] = useSetState({
    search: "",
    action: "",
    actorId: "",
    from: "",
    to: "",
  });
  const [settledSearch] = useDebouncedValue(search, 250);
  const { actions = [], actors = [] } = useQuery(trpc.audit.filters.queryOptions()).data ?? {};
  const client = useTRPCClient();
  const input = {
    search: settledSearch,
    actions: action === EXPORTS ? EXPORT_ACTIONS : action ? [action] : [],
    actorId,
    from: midnight(from),
    to: midnight(to, 1),
  };
  const query = useInfiniteQuery({
    queryKey: ["audit", input],
    queryFn: ({ pageParam, signal }) =>
      client.audit.list.query({ ...input, cursor: pageParam }, { signal }),
    initialPageParam: undefined as number | undefined,
    getNextPageParam: ({ next }) => next,
    placeholderData: keepPreviousData,
  });

  return (
    <TabFrame tab="settings.audit">
      <Group gap="xs" align="flex-end">
        <TextInput
          flex={1}
          type="search"
          maxLength={200}
          label={t("search")}
          placeholder={t("searchHint")}
          leftSection={<IconSearch size={16} />}
          value={search}
          onChange={(event) => filter({ search: event.target.value })}
        />
        <Select
          w={250}
          label={t("what")}
          data={[
            { value: "", label: t("anything") },
            { value: EXPORTS, label: t("exports") },
            ...actions.map((value) => ({ value, label: actionName(value) })),
          ]}
          value={action}
          onChange={(chosen) => filter({ action: chosen ?? "" })}
        />
        <Select
          w={180}
          label={t("who")}
          data={[
            { value: "", label: t("anyone") },
            ...actors.map(({ id, name }) => ({ value: id, label: name })),
          ]}
          value={actorId}
          onChange={(chosen) => filter({ actorId: chosen ?? "" })}
        />
        <TextInput
          type="date"
          max={LAST_DAY}
          label={t("from")}
          value={from}
          onChange={(event) => filter({ from: event.target.value })}
        />
        <TextInput
          type="date"
          max={LAST_DAY}
          label={t("to")}
          value={to}
          onChange={(event) => filter({ to: event.target.value })}
        />
      </Group>
      <QueryState query={query}>
        {({ pages }) => {
          const entries = pages.flatMap((page) => page.entries);
          return (
            <Card py="xs">
              {entries.length > 0 ? (
                <EntryTable entries={entries} />
              ) : (
                <EmptyState icon={<IconHistory />} title={t("empty")} />
              )}
            </Card>
          );
        }}
      </QueryState>
      {query.hasNextPage && (
        <Button
          variant="default"
          mx="auto"
          loading={query.isFetchingNextPage}
          onClick={() => query.fetchNextPage()}
        >
          {t("older")}
        </Button>
      )}
    </TabFrame>
  );
}
