import { Alert, Badge, Button, Group, Text } from "@mantine/core";
import { IconAlertCircle } from "@tabler/icons-react";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { Sync } from "@/server/shared/syncs";
import { ConfirmDialog } from "../../../ui/confirm-dialog";
import { Pager, usePaging } from "../../../ui/paging";
import { Rows } from "../../../ui/rows";
import { Section } from "../../../ui/section";
import { LoadingState, QueryState } from "../../../ui/states";
import { Hint } from "../../../ui/text";
import { useTRPC, useTRPCClient } from "../../../ui/trpc";
import { useCan } from "../../../ui/visitor";
import { useMayExport } from "../../use-may-export";
import { useRefreshPackages } from "../../use-refresh";
import { isUnderWay } from "../parts/use-syncs";
import { useSyncAction } from "./use-sync-action";

function RefusedRemovals({ sync }: { sync: Sync }): ReactNode {
  const t = useTranslations("syncs.rejectedRows");
  const client = useTRPCClient();
  const refresh = useRefreshPackages();
  const [isAsking, setIsAsking] = useState(false);
  const { id, destinationName: name, refusedRemovals: count } = sync;
  const mayExport = useMayExport()(sync.format);
  const mayGiveUp = useCan()("privacy:write") && mayExport;
  return (
    <Alert color="red" icon={<IconAlertCircle />}>
      <Group gap="xs">
        <Text size="sm" flex="1 1 320px">
          {t("refused", { name, count })} {!mayGiveUp && t("askAdmin")}
        </Text>
        {mayGiveUp && (
          <Button size="xs" variant="default" onClick={() => setIsAsking(true)}>
            {t("giveUp")}
          </Button>
        )}
      </Group>
      {isAsking && (
        <ConfirmDialog
          title={t("giveUpTitle", { count })}
          confirmLabel={t("giveUp")}
          onConfirm={() => client.syncs.giveUp.mutate({ id }).then(refresh)}
          onClose={() => setIsAsking(false)}
        >
          {t("giveUpWarning", { name })}
        </ConfirmDialog>
      )}
    </Alert>
  );
}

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
      {refusedRemovals > 0 && <RefusedRemovals sync={sync} />}
      {mayExport ? <RejectedTable syncId={id} /> : <Hint size="sm">{t("forbidden")}</Hint>}
    </Section>
  );
}
