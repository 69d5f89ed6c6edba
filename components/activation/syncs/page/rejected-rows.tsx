import { Badge, Button, Text } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { Sync } from "@/server/shared/syncs";
import { Pager, usePaging } from "../../../ui/paging";
import { Rows } from "../../../ui/rows";
import { Section } from "../../../ui/section";
import { LoadingState, QueryState } from "../../../ui/states";
import { Hint } from "../../../ui/text";
import { useTRPC, useTRPCClient } from "../../../ui/trpc";
import { useMayExport } from "../../use-may-export";
import { isUnderWay } from "../parts/use-syncs";
import { RemovalAlert } from "./removal-alert";
import { useSyncAction } from "./use-sync-action";

function RejectedTable({ syncId }: { syncId: string }): ReactNode {
  const t = useTranslations("syncs.rejectedRows");
  const paging = usePaging(10);
  const query = useQuery(
    useTRPC().syncs.rejected.queryOptions(
      { id: syncId, ...paging.range },
      { placeholderData: keepPreviousData },
    ),
  );
  return (
    <QueryState query={query} loading={<LoadingState rows={2} />}>
      {({ rows, total }) => (
        <>
          <Rows
            rows={rows}
            keyOf={(_, index) => index}
            empty={t("hidden")}
            columns={[
              {
                heading: t("ids"),
                width: "55%",
                cell: ({ ids }) => (
                  <Text size="xs" ff="monospace">
                    {ids.join(" ")}
                  </Text>
                ),
              },
              {
                heading: t("change"),
                width: 110,
                cell: ({ isRemoval }) => (
                  <Badge color={isRemoval ? "red" : "gray"}>
                    {t(isRemoval ? "remove" : "add")}
                  </Badge>
                ),
              },
              { heading: t("reason"), cell: ({ reason }) => reason },
            ]}
          />
          <Pager paging={paging} total={total} />
        </>
      )}
    </QueryState>
  );
}

/** The rows that stand rejected, and what can be done about them. */
export function RejectedRows({ sync }: { sync: Sync }): ReactNode {
  const t = useTranslations("syncs.rejectedRows");
  const client = useTRPCClient();
  const { id, state, lastRun, refusedRemovals } = sync;
  const mayExport = useMayExport()(sync.format);
  const retry = useSyncAction(() => client.syncs.run.mutate({ id, retriesRejected: true }));
  return (
    <Section
      title={t("title")}
      description={t("description")}
      actions={
        mayExport &&
        state === "active" && (
          <Button
            size="xs"
            variant="light"
            loading={retry.isPending}
            disabled={isUnderWay(lastRun)}
            onClick={() => retry.mutate()}
          >
            {t("retry")}
          </Button>
        )
      }
    >
      {refusedRemovals > 0 && <RemovalAlert sync={sync} cause="refusedRemovals" />}
      {mayExport ? <RejectedTable syncId={id} /> : <Hint size="sm">{t("forbidden")}</Hint>}
    </Section>
  );
}
