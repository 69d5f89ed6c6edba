import { Badge, Button, Group, Text } from "@mantine/core";
import { keepPreviousData, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { Merge, MergeList } from "@/server/shared/identity";
import { Pager, usePaging } from "../../ui/paging";
import { Rows } from "../../ui/rows";
import { Section } from "../../ui/section";
import { QueryState } from "../../ui/states";
import { Hint } from "../../ui/text";
import { useTRPC, useTRPCClient } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";
import { useCan } from "../../ui/visitor";
import { SeparateDialog } from "./separate-dialog";
import { useTypeNames } from "./use-type-names";

const PAGE_SIZE = 10;
/** The rule merges by itself, and a merge may go on after its dialog is closed. */
const POLL_MS = 5000;

export function useMerges(offset = 0): UseQueryResult<MergeList, unknown> {
  return useQuery(
    useTRPC().identity.merges.queryOptions(
      { limit: PAGE_SIZE, offset },
      { refetchInterval: POLL_MS, placeholderData: keepPreviousData },
    ),
  );
}

export function HistoryCard({ onReport }: { onReport(jobId: string): void }): ReactNode {
  const t = useTranslations("identity");
  const client = useTRPCClient();
  const format = useFormat();
  const namesOf = useTypeNames();
  const mayUndo = useCan()("users:merge");
  const paging = usePaging(PAGE_SIZE);
  const query = useMerges(paging.range.offset);
  const [undoing, setUndoing] = useState<Merge>();

  const what = ({ kind, by, fileName }: Merge): ReactNode => (
    <>
      <Text size="sm" fw={500}>
        {t(`history.kinds.${fileName ? "file" : kind}`)}
      </Text>
      <Hint truncate>{by.length > 0 ? t("sharing", { types: namesOf(by) }) : fileName}</Hint>
    </>
  );
  const effect = ({ kind, users, undoneAt, undoneBy }: Merge): ReactNode => (
    <>
      <Group gap="xs">
        {t(kind === "split" ? "history.more" : "history.fewer", { count: users })}
        {undoneAt && <Badge color="gray">{t("history.undone")}</Badge>}
      </Group>
      {undoneAt && <Hint truncate>{`${format.dateTime(undoneAt)} · ${undoneBy}`}</Hint>}
    </>
  );
  const when = ({ createdAt, createdBy }: Merge): ReactNode => (
    <>
      {format.dateTime(createdAt)}
      <Hint truncate>{createdBy}</Hint>
    </>
  );
  function actions(merge: Merge): ReactNode {
    const { kind, jobId, undoneAt } = merge;
    if (kind === "split") return null;
    return (
      <Group gap="xs" justify="flex-end" wrap="nowrap">
        {mayUndo && !undoneAt && (
          <Button size="xs" variant="default" onClick={() => setUndoing(merge)}>
            {t("undo.start")}
          </Button>
        )}
        {jobId && (
          <Button size="xs" variant="default" onClick={() => onReport(jobId)}>
            {t("history.report")}
          </Button>
        )}
      </Group>
    );
  }

  return (
    <Section title={t("history.title")}>
      <QueryState query={query}>
        {({ merges, total }) => (
          <>
            <Rows
              fixed
              rows={merges}
              keyOf={({ id }) => id}
              empty={t("history.none")}
              columns={[
                { heading: t("history.what"), cell: what },
                { heading: t("history.effect"), cell: effect },
                { heading: t("history.when"), width: 220, cell: when },
                { heading: t("actions"), kind: "actions", width: 170, cell: actions },
              ]}
            />
            <Pager paging={paging} total={total} />
          </>
        )}
      </QueryState>
      {undoing && (
        <SeparateDialog
          title={t("undo.title", { when: format.dateTime(undoing.createdAt) })}
          confirmLabel={t("undo.confirm")}
          start={() => client.identity.undo.mutate({ id: undoing.id })}
          onClose={() => setUndoing(undefined)}
        >
          {t("undo.text")} {t("separation")}
        </SeparateDialog>
      )}
    </Section>
  );
}
