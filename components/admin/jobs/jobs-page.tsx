"use client";

import {
  Button,
  Card,
  Group,
  Pagination,
  SegmentedControl,
  Table,
  Text,
  VisuallyHidden,
} from "@mantine/core";
import { IconListCheck } from "@tabler/icons-react";
import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import Link from "next/link";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { isFinished, type Job, type JobState } from "@/server/shared/jobs";
import { listResultSchema } from "@/server/shared/lists";
import type { Scope } from "@/server/shared/scopes";
import { JobName, JobStatus } from "../../ui/jobs/job-parts";
import { jobsRefetchInterval } from "../../ui/jobs/polling";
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
  const listId = job.kind === "import-list" && listResultSchema.safeParse(job.result).data?.id;
  if (listId) {
    return (
      <Button component={Link} href={`/audiences/${listId}/details`} variant="default" size="xs">
        {t("result")}
      </Button>
    );
  }
  if (job.state === "succeeded") {
    return (
      job.kind === "import-users" && (
        <Button component={Link} href={`/import?job=${job.id}`} variant="default" size="xs">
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

function JobRow({ job }: { job: Job }): ReactNode {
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

  return (
    <Table.Tr>
      <Table.Td>
        <JobName
          job={job}
          note={job.attempts > 1 ? t("attempt", { number: job.attempts }) : undefined}
        />
      </Table.Td>
      <Table.Td>
        <JobStatus job={job} />
        {job.error && (
          <Text size="xs" c="red" mt={4} style={{ overflowWrap: "anywhere" }}>
            {text(job.error)}
          </Text>
        )}
      </Table.Td>
      <Table.Td>
        <Text size="sm">{format.dateTime(job.createdAt)}</Text>
        <Hint truncate>{job.startedBy}</Hint>
      </Table.Td>
      <Table.Td ta="right">{duration(job)}</Table.Td>
      <Table.Td ta="right">
        <JobAction job={job} />
      </Table.Td>
    </Table.Tr>
  );
}

export function JobsPage(): ReactNode {
  const t = useTranslations("jobs");
  const [{ filter, page }, setView] = useState({ filter: "all" as Filter, page: 1 });
  const query = useQuery(
    useTRPC().jobs.list.queryOptions(
      { states: FILTERS[filter], limit: PAGE_SIZE, offset: (page - 1) * PAGE_SIZE },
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
            onChange={(chosen) => setView({ filter: chosen as Filter, page: 1 })}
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
            <Card p={0}>
              {total === 0 ? (
                <EmptyState icon={<IconListCheck />} title={t(`empty.${filter}`)} />
              ) : (
                <Table layout="fixed" verticalSpacing="sm" horizontalSpacing="md">
                  <Table.Thead>
                    <Table.Tr>
                      <Table.Th>{t("columns.job")}</Table.Th>
                      <Table.Th w="32%">{t("columns.state")}</Table.Th>
                      <Table.Th w={210}>{t("columns.started")}</Table.Th>
                      <Table.Th w={100} ta="right">
                        {t("columns.took")}
                      </Table.Th>
                      <Table.Th w={120}>
                        <VisuallyHidden>{t("columns.actions")}</VisuallyHidden>
                      </Table.Th>
                    </Table.Tr>
                  </Table.Thead>
                  <Table.Tbody>
                    {jobs.map((job) => (
                      <JobRow key={job.id} job={job} />
                    ))}
                  </Table.Tbody>
                </Table>
              )}
            </Card>
            {(total > PAGE_SIZE || page > 1) && (
              <Group justify="center">
                <Pagination
                  withControls={false}
                  total={Math.ceil(total / PAGE_SIZE)}
                  value={page}
                  onChange={(chosen) => setView({ filter, page: chosen })}
                />
              </Group>
            )}
          </>
        )}
      </QueryState>
    </Page>
  );
}
