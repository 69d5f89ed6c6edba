"use client";

import { Anchor, Button, Card, Group } from "@mantine/core";
import { IconCalendarClock } from "@tabler/icons-react";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { Hint } from "@/components/ui/text";
import { useTRPCClient } from "@/components/ui/trpc";
import type { Task } from "@/server/shared/tasks";
import { useTimingWords } from "../../../fields/timing/use-timing-words";
import { ConfirmDialog } from "../../../ui/confirm-dialog";
import { Link } from "../../../ui/link";
import { Rows } from "../../../ui/rows";
import { EmptyState, QueryState } from "../../../ui/states";
import { TabFrame } from "../../../ui/tabs/tab-frame";
import { useTRPC } from "../../../ui/trpc";
import { useFormat } from "../../../ui/use-format";
import { useNotice } from "../../../ui/use-notice";
import { useRefresh } from "../../../ui/use-refresh";
import { useSearchParameter } from "../../../ui/use-search-parameter";
import { useVisitor } from "../../../ui/visitor";
import { NodeLink } from "../lineage/node-link";
import { useNamed } from "../lineage/use-named";
import { BackfillDialog } from "./backfill-dialog";
import { RunsDrawer } from "./runs-drawer";
import { Status, TASK_POLL_MS } from "./status";

function Controls({ task }: { task: Task }): ReactNode {
  const t = useTranslations("tasks");
  const trpc = useTRPC();
  const { showError } = useNotice();
  const [asking, setAsking] = useState<"backfill" | "dismiss">();
  const close = (): void => setAsking(undefined);
  const onSettled = useRefresh("tasks");
  const run = useMutation(trpc.tasks.run.mutationOptions({ onSettled, onError: showError }));
  const client = useTRPCClient();
  const reference = { task: task.id };
  return (
    <>
      {(task.state === "failed" || task.state === "waiting" || task.openRuns > 1) && (
        <Button variant="default" size="xs" onClick={() => setAsking("dismiss")}>
          {t("dismiss")}
        </Button>
      )}
      {task.canBackfill && (
        <Button variant="default" size="xs" onClick={() => setAsking("backfill")}>
          {t("backfill.open")}
        </Button>
      )}
      <Button
        variant="default"
        size="xs"
        disabled={task.state === "running"}
        loading={run.isPending}
        onClick={() => run.mutate(reference)}
      >
        {t("run")}
      </Button>
      {asking === "backfill" && <BackfillDialog task={task} onClose={close} />}
      {asking === "dismiss" && (
        <ConfirmDialog
          title={t("dismissTitle", { name: task.name })}
          confirmLabel={t("dismiss")}
          onConfirm={() => client.tasks.dismiss.mutate(reference).finally(onSettled)}
          onClose={close}
        >
          {t("dismissText")}
        </ConfirmDialog>
      )}
    </>
  );
}

function Tasks({ tasks }: { tasks: Task[] }): ReactNode {
  const t = useTranslations("tasks");
  const format = useFormat();
  const { describe } = useTimingWords();
  const mayWrite = useVisitor().scopes.includes("data:write");
  const [openId, setOpenId] = useSearchParameter("task");
  const open = tasks.find(({ id }) => id === openId);
  if (tasks.length === 0) {
    return (
      <EmptyState icon={<IconCalendarClock />} title={t("empty")} description={t("emptyHint")} />
    );
  }

  const schedule = ({ cron, onChange, nextAt }: Task): ReactNode => (
    <>
      {describe({ cron, onChange })}
      {nextAt && Date.parse(nextAt) > Date.now() && (
        <Hint title={format.dateTime(nextAt)}>{t("next", { when: format.relative(nextAt) })}</Hint>
      )}
    </>
  );
  const status = ({ id, state, isLate, reason, openRuns }: Task): ReactNode => (
    <Status state={isLate && state !== "failed" ? "late" : state} reason={reason}>
      {openRuns > 1 && t("openRuns", { count: openRuns })}
      {state === "waiting" && (
        <Anchor
          component={Link}
          size="xs"
          href={`/data/lineage?${new URLSearchParams({ node: id })}`}
        >
          {t("inputs")}
        </Anchor>
      )}
    </Status>
  );
  const actions = (task: Task): ReactNode => (
    <Group gap={6} justify="flex-end" wrap="nowrap">
      {mayWrite && <Controls task={task} />}
      <Button variant="default" size="xs" onClick={() => setOpenId(task.id)}>
        {t("runs.open")}
      </Button>
    </Group>
  );
  return (
    <>
      <Rows
        rows={tasks}
        keyOf={({ id }) => id}
        columns={[
          { heading: t("task"), width: 220, cell: (task) => <NodeLink {...task} /> },
          { heading: t("schedule"), width: 190, cell: schedule },
          { heading: t("state"), cell: status },
          {
            heading: t("succeeded"),
            width: 140,
            cell: ({ succeededAt }) => format.relative(succeededAt),
          },
          { heading: t("actions"), kind: "actions", cell: actions },
        ]}
      />
      {open && <RunsDrawer task={open} onClose={() => setOpenId(null)} />}
    </>
  );
}

export function TasksPage(): ReactNode {
  const t = useTranslations("tasks");
  const named = useNamed();
  const list = useQuery(
    useTRPC().tasks.list.queryOptions(undefined, { refetchInterval: TASK_POLL_MS }),
  );
  return (
    <TabFrame tab="data.tasks" description={t("description")}>
      <QueryState query={list}>
        {({ tasks }) => (
          <Card p="lg">
            <Tasks tasks={tasks.map(named)} />
          </Card>
        )}
      </QueryState>
    </TabFrame>
  );
}
