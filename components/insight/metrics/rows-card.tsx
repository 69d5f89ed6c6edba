import { Button, Text } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { IconCirclesRelation } from "@tabler/icons-react";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { SearchInput } from "@/components/ui/search-input";
import type { Metric, MetricResult, MetricRow } from "@/server/shared/metrics";
import { useOpenOnCanvas } from "../../library/canvas/use-open-on-canvas";
import { Pager, usePaging } from "../../ui/paging";
import type { Column } from "../../ui/rows";
import { Section } from "../../ui/section";
import { QueryState } from "../../ui/states";
import { useTRPC, useTRPCClient } from "../../ui/trpc";
import { useNotice } from "../../ui/use-notice";
import { useCan } from "../../ui/visitor";
import { ResultTable } from "./result-table";
import { METRIC_POLL_MS } from "./use-words";

const PAGE_SIZE = 50;
const LONGEST_AUDIENCE_NAME = 200;

export function RowsCard({ metric, result }: { metric: Metric; result: MetricResult }): ReactNode {
  const t = useTranslations("metrics.result");
  const trpc = useTRPC();
  const client = useTRPCClient();
  const { showError } = useNotice();
  const can = useCan();
  const openOnCanvas = useOpenOnCanvas();
  const paging = usePaging(PAGE_SIZE);
  const [typed, setTyped] = useState("");
  const [key] = useDebouncedValue(typed, 250);
  const {
    id,
    name,
    definition: { perUser, engagement },
  } = metric;

  const live = (enabled: boolean): { enabled: boolean; refetchInterval: number } => ({
    enabled,
    refetchInterval: METRIC_POLL_MS,
  });
  const top = useQuery(
    trpc.metrics.top.queryOptions(
      { metric: id, ...paging.range },
      { ...live(!perUser && !key), placeholderData: keepPreviousData, gcTime: 0 },
    ),
  );
  const ofKey = useQuery(
    trpc.metrics.row.queryOptions({ metric: id, key }, live(!perUser && !!key)),
  );
  const ofUser = useQuery(
    trpc.metrics.user.queryOptions({ metric: id, id: key.trim() }, live(perUser && !!key.trim())),
  );

  const action: Column<MetricRow> | undefined =
    engagement && can("audiences:read")
      ? {
          heading: t("audience"),
          kind: "actions",
          width: 150,
          cell: (row) => (
            <Button
              variant="subtle"
              size="compact-xs"
              aria-label={t("openNamed", { key: row.key })}
              leftSection={<IconCirclesRelation size={14} />}
              onClick={() =>
                client.metrics.rule
                  .query({ metric: id, key: row.key })
                  .then(({ rule }) =>
                    openOnCanvas(rule, `${name}: ${row.key}`.slice(0, LONGEST_AUDIENCE_NAME)),
                  )
                  .catch(showError)
              }
            >
              {t("open")}
            </Button>
          ),
        }
      : undefined;
  const mayLookUp = !perUser || can("features:read");
  const label = t(perUser ? "findUser" : "findKey");
  return (
    <Section
      title={t(perUser ? "features" : result.rankBy ? "ranking" : "rows")}
      description={perUser && t(mayLookUp ? "featuresHint" : "featuresDenied")}
      actions={
        mayLookUp && (
          <SearchInput
            size="xs"
            w={240}
            label={label}
            maxLength={4096}
            value={typed}
            onChange={setTyped}
          />
        )
      }
    >
      {(perUser ? key.trim() : key) ? (
        <QueryState query={perUser ? ofUser : ofKey}>
          {({ row }) => (
            <ResultTable
              result={result}
              rows={row ? [row] : []}
              empty={t("notFound", { key })}
              action={action}
            />
          )}
        </QueryState>
      ) : perUser ? (
        <Text size="sm">{result.columns.map((column) => column.name).join(", ")}</Text>
      ) : (
        <QueryState query={top}>
          {(page) => (
            <>
              <ResultTable {...page} empty={t("empty")} action={action} />
              <Pager paging={paging} total={page.result.rows} />
            </>
          )}
        </QueryState>
      )}
    </Section>
  );
}
