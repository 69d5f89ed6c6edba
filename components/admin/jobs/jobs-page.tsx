"use client";

import { Button, Card, Group, SegmentedControl, Text } from "@mantine/core";
import { IconListCheck } from "@tabler/icons-react";
import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { Pager, usePaging } from "@/components/ui/paging";
import { Rows } from "@/components/ui/rows";
import { mergeResultSchema } from "@/server/shared/identity";
import { isFinished, type Job, type JobState } from "@/server/shared/jobs";
import { listResultSchema } from "@/server/shared/lists";
import type { Scope } from "@/server/shared/scopes";
import type { SendResult } from "@/server/shared/syncs";
import { syncHref } from "../../activation/syncs/parts/use-syncs";
import { JobName, JobStatus } from "../../ui/jobs/job-parts";
import { jobsRefetchInterval } from "../../ui/jobs/polling";
import { Link } from "../../ui/link";
import { Page } from "../../ui/page";
import { EmptyState, QueryState } from "../../ui/states";
import { Hint } from "../../ui/text";
import { useTRPC } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";
import { useNotice } from "../../ui/use-notice";
import { useRefresh } from "../../ui/use-refresh";
import { IfCan, useCan } from "../../ui/visitor";
import { CompactButton } from "./compact-button";

const PAGE_SIZE = 25;
const FILTERS = {
  all: undefined,
  active: ["queued", "running"],
  failed: ["failed"],
} satisfies Record<string, JobState[] | undefined>;
type Filter = keyof typeof FILTERS;

/** The page that shows what a job did, if there is one. */
function resultHref({ id, kind, result }: Job): string | undefined {
  switch (kind) {
    case "import-users":
      return `/import?job=${id}`;
    case "import-list": {
      const listId = listResultSchema.safeParse(result).data?.id;
      return listId && `/audiences/${listId}/details`;
    }
    case "merge-users":
    case "merge-by-rule":
      // While the rule is off, its job only combines tags again, and writes no report.
      return mergeResultSchema.safeParse(result).success ? `/identity?report=${id}` : "/identity";
    case "send":
      return syncHref((result as SendResult).syncId);
    case "undo-merge":
    case "split-user":
      return "/identity";
    default:
      return undefined;
  }
}

function JobAction({ job }: { job: Job }): ReactNode {
  const t = useTranslations("jobs");
  const trpc = useTRPC();
  const options = {
    onError: useNotice().showError,
    onSettled: useRefresh("jobs"),
  };
  const cancel = useMutation(trpc.jobs.cancel.mutationOptions(options));
  const retry = useMutation(trpc.jobs.retry.mutationOptions(options));
  const can = useCan();

  if (!can("jobs:write") || !can(job.scope as Scope)) {
    return null;
  }
  if (job.state === "succeeded") {
    const href = resultHref(job);
    return (
      href && (
        <Button component={Link} href={href} variant="default" size="xs">
          {t("result")}
        </Button>
      )
    );
  }
  const [action, label] = isFinished(job) ? [retry, t("retry")] : [cancel, t("cancel")];
  return (
    <Button
      variant="default"
      size="xs"
      loading={action.isPending}
      onClick={() => action.mutate({ id: job.id })}
    >
      {label}
    </Button>
  );
}

function JobsTable({ jobs }: { jobs: Job[] }): ReactNode {
  const t = useTranslations("jobs");
  const format = useFormat();
  const { text } = useNotice();

  function duration({ startedAt, finishedAt }: Job): string {
    if (!startedAt || !finishedAt) return "–";
    const seconds = Math.max(0, Date.parse(finishedAt) - Date.parse(startedAt)) / 1000;
    return seconds < 120
      ? t("seconds", { count: format.decimal(seconds) })
      : t("minutes", { count: format.decimal(seconds / 60) });
  }

  const name = (job: Job): ReactNode => (
    <JobName
      job={job}
      note={job.attempts > 1 ? t("attempt", { number: job.attempts }) : undefined}
    />
  );
  const state = (job: Job): ReactNode => (
    <>
      <JobStatus job={job} />
      {job.error && (
        <Text size="xs" c="red" mt={4}>
          {text(job.error)}
        </Text>
      )}
    </>
  );
  const started = ({ createdAt, startedBy }: Job): ReactNode => (
    <>
      {format.dateTime(createdAt)}
      <Hint truncate>{startedBy}</Hint>
    </>
  );
  const action = (job: Job): ReactNode => <JobAction job={job} />;
  return (
    <Rows
      fixed
      rows={jobs}
      keyOf={({ id }) => id}
      columns={[
        { heading: t("columns.job"), cell: name },
        { heading: t("columns.state"), width: "32%", cell: state },
        { heading: t("columns.started"), width: 210, cell: started },
        { heading: t("columns.took"), kind: "number", width: 100, cell: duration },
        { heading: t("columns.actions"), kind: "actions", width: 120, cell: action },
      ]}
    />
  );
}

export function JobsPage(): ReactNode {
  const t = useTranslations("jobs");
  const [filter, setFilter] = useState<Filter>("all");
  const paging = usePaging(PAGE_SIZE);
  const query = useQuery(
    useTRPC().jobs.list.queryOptions(
      { states: FILTERS[filter], ...paging.range },
      { refetchInterval: jobsRefetchInterval, placeholderData: keepPreviousData },
    ),
  );

  return (
    <Page
      title={t("title")}
      description={t("description")}
      actions={
        <Group>
          <IfCan scope="imports:write">
            <CompactButton />
          </IfCan>
          <SegmentedControl
            aria-label={t("show")}
            value={filter}
            onChange={(chosen) => {
              setFilter(chosen);
              paging.setPage(1);
            }}
            data={(Object.keys(FILTERS) as Filter[]).map((value) => ({
              value,
              label: t(`filters.${value}`),
            }))}
          />
        </Group>
      }
    >
      <QueryState query={query}>
        {({ jobs, total }) => (
          <>
            <Card py="xs">
              {total === 0 ? (
                <EmptyState icon={<IconListCheck />} title={t(`empty.${filter}`)} />
              ) : (
                <JobsTable jobs={jobs} />
              )}
            </Card>
            <Pager paging={paging} total={total} />
          </>
        )}
      </QueryState>
    </Page>
  );
}
