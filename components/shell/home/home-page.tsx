"use client";

import { Badge, Button, SimpleGrid } from "@mantine/core";
import { IconFileImport, IconFlask, IconPlus } from "@tabler/icons-react";
import { useQuery, useQueryClient } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useEffect, useRef } from "react";
import { jobsRefetchInterval } from "../../ui/jobs/polling";
import { Link } from "../../ui/link";
import { Page } from "../../ui/page";
import { ErrorState, LoadingState } from "../../ui/states";
import { useTRPC } from "../../ui/trpc";
import { IfCan } from "../../ui/visitor";
import { Figures, RecentAudiences, RecentJobs } from "./overview";
import { Welcome } from "./welcome";

const SHOWN_JOBS = 5;

/** A job that has just succeeded may have changed every figure on the page. */
function useRefreshOnChange(successes: string | undefined): void {
  const queryClient = useQueryClient();
  const seen = useRef(successes);
  useEffect(() => {
    if (seen.current !== undefined && seen.current !== successes) queryClient.invalidateQueries();
    seen.current = successes;
  }, [successes, queryClient]);
}

export function HomePage(): ReactNode {
  const t = useTranslations("home");
  const trpc = useTRPC();
  const workspace = useQuery(trpc.workspace.get.queryOptions());
  const recent = useQuery(
    trpc.jobs.list.queryOptions({ limit: SHOWN_JOBS }, { refetchInterval: jobsRefetchInterval }),
  );
  // A long job stays in view however many were started after it.
  const unfinished = useQuery(
    trpc.jobs.list.queryOptions(
      { states: ["running", "queued"], limit: SHOWN_JOBS },
      { refetchInterval: jobsRefetchInterval },
    ),
  );
  const jobs = recent.data?.jobs;
  const earlier = (unfinished.data?.jobs ?? []).filter(({ id }) =>
    jobs?.every((job) => job.id !== id),
  );
  useRefreshOnChange(jobs && earlier.map(({ id }) => id).join());
  useRefreshOnChange(jobs?.flatMap(({ id, state }) => (state === "succeeded" ? id : [])).join());

  const error = workspace.error ?? recent.error;
  if (error || !workspace.data || !jobs) {
    return (
      <Page title={t("title")}>
        {error ? (
          <ErrorState
            error={error}
            onRetry={() => Promise.all([workspace.refetch(), recent.refetch()])}
          />
        ) : (
          <LoadingState height={88} rows={3} />
        )}
      </Page>
    );
  }
  if (workspace.data.everyone === 0) {
    return <Welcome latestJob={jobs[0]} />;
  }
  return (
    <Page
      title={t("title")}
      description={
        workspace.data.synthetic && (
          <Badge color="yellow" size="lg" mt={6} fz="xs" leftSection={<IconFlask size={14} />}>
            {t("synthetic")}
          </Badge>
        )
      }
      actions={
        <>
          <IfCan scope="imports:write">
            <Button
              component={Link}
              href="/import"
              variant="default"
              leftSection={<IconFileImport size={16} />}
            >
              {t("import")}
            </Button>
          </IfCan>
          <IfCan scope="audiences:write">
            <Button component={Link} href="/audiences/new" leftSection={<IconPlus size={16} />}>
              {t("newAudience")}
            </Button>
          </IfCan>
        </>
      }
    >
      <Figures workspace={workspace.data} />
      <SimpleGrid cols={{ base: 1, md: 2 }} spacing="lg">
        <RecentAudiences everyone={workspace.data.everyone} />
        <RecentJobs jobs={[...jobs, ...earlier]} />
      </SimpleGrid>
    </Page>
  );
}
