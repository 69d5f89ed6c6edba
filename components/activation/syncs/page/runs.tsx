import { Stack, Text } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { SyncRun } from "@/server/shared/syncs";
import { Pager, usePaging } from "../../../ui/paging";
import { type Column, Rows } from "../../../ui/rows";
import { Section } from "../../../ui/section";
import { LoadingState, QueryState } from "../../../ui/states";
import { Hint } from "../../../ui/text";
import { useTRPC } from "../../../ui/trpc";
import { useFormat } from "../../../ui/use-format";
import { useNotice } from "../../../ui/use-notice";
import { RunBadge } from "../parts/badges";
import { pollInterval } from "../parts/use-syncs";
import { useRangeWords } from "./use-range-words";

/** How a run ended, with what the platform said of it then and later. */
function Result({ run }: { run: SyncRun }): ReactNode {
  const t = useTranslations("syncs.runs");
  const range = useRangeWords();
  const { text } = useNotice();
  const { state, step, error, reasons, outcome, status } = run;
  const matchRate = outcome?.matchRate ?? status?.matchRate;
  const faults = [
    ...reasons.map((each) => t("reason", each)),
    ...(outcome?.dropped.map((each) => t("dropped", each)) ?? []),
    ...(outcome?.failures.map((reason) => t("failure", { reason })) ?? []),
  ];
  const remarks = [
    state === "running" && step && text(step),
    status?.state && t("status", { state: status.state }),
    status?.size && t("size", { size: range.size(status.size) }),
    matchRate && t("matchRate", { rate: range.rate(matchRate) }),
  ].filter(Boolean);
  return (
    <Stack gap={3} align="flex-start">
      <RunBadge state={state} />
      {error && (
        <Text size="xs" c="red">
          {text(error)}
        </Text>
      )}
      {[...new Set(faults)].map((fault) => (
        <Text key={fault} size="xs" c="orange">
          {fault}
        </Text>
      ))}
      {remarks.length > 0 && <Hint>{remarks.join(" · ")}</Hint>}
    </Stack>
  );
}

export function Runs({ syncId }: { syncId: string }): ReactNode {
  const t = useTranslations("syncs.runs");
  const format = useFormat();
  const paging = usePaging(10);
  const query = useQuery(
    useTRPC().syncs.runs.queryOptions(
      { id: syncId, ...paging.range },
      {
        placeholderData: keepPreviousData,
        refetchInterval: ({ state }) => pollInterval(state.data?.runs),
      },
    ),
  );
  const columns: Column<SyncRun>[] = [
    {
      heading: t("started"),
      width: 200,
      cell: ({ startedAt, cause }) => (
        <>
          {format.dateTime(startedAt)}
          <Hint>{t(`causes.${cause}`)}</Hint>
        </>
      ),
    },
    { heading: t("result"), cell: (run) => <Result run={run} /> },
    ...(["added", "removed", "changed", "rejected"] as const).map(
      (name): Column<SyncRun> => ({
        heading: t(name),
        kind: "number",
        width: 96,
        cell: (run) => format.count(run[name]),
      }),
    ),
  ];
  return (
    <Section title={t("title")}>
      <QueryState query={query} loading={<LoadingState rows={2} />}>
        {({ runs, total }) => (
          <>
            <Rows rows={runs} keyOf={({ jobId }) => jobId} empty={t("empty")} columns={columns} />
            <Pager paging={paging} total={total} />
          </>
        )}
      </QueryState>
    </Section>
  );
}
