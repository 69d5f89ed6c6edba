import { Group, Progress, Stack, Text } from "@mantine/core";
import {
  QueryObserver,
  type UseQueryResult,
  useQuery,
  useQueryClient,
} from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useEffect, useEffectEvent } from "react";
import { isFinished, type Job } from "@/server/shared/jobs";
import { ErrorState } from "../states";
import { Hint } from "../text";
import { useTRPC } from "../trpc";
import { useFormat } from "../use-format";
import { useNotice } from "../use-notice";

const POLL_MS = 500;

function hasEnded(job: Pick<Job, "state"> | undefined): boolean {
  return job !== undefined && isFinished(job);
}

/** Follows a job until it ends. */
export function useJob(jobId: string): UseQueryResult<Job, unknown> {
  const trpc = useTRPC();
  return useQuery(
    trpc.jobs.get.queryOptions(
      { id: jobId },
      { refetchInterval: ({ state }) => (hasEnded(state.data) ? false : POLL_MS) },
    ),
  );
}

/** Gives a function that waits for a job's end, and goes on waiting when the component has left the screen. */
export function useJobEnd(): (jobId: string) => Promise<void> {
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  return (id) =>
    new Promise((resolve) => {
      const options = trpc.jobs.get.queryOptions({ id }, { refetchInterval: POLL_MS });
      const observer = new QueryObserver(queryClient, options);
      observer.subscribe(({ data, isError }) => {
        if (!isError && !hasEnded(data)) return;
        observer.destroy();
        resolve();
      });
    });
}

interface JobProgressProps {
  jobId: string;
  /** Called once, whether the job succeeded, failed or was cancelled. */
  onEnd?(job: Job): void;
}

export function JobProgress({ jobId, onEnd }: JobProgressProps): ReactNode {
  const t = useTranslations("ui.job");
  const format = useFormat();
  const { text } = useNotice();
  const { data: job, error, refetch } = useJob(jobId);

  const endedId = hasEnded(job) ? jobId : undefined;
  const announceEnd = useEffectEvent(() => job && onEnd?.(job));
  useEffect(() => {
    if (endedId) {
      announceEnd();
    }
  }, [endedId]);

  if (error) {
    return <ErrorState error={error} onRetry={refetch} />;
  }
  if (job?.state === "failed") {
    return <ErrorState error={job.error} />;
  }

  const state = job?.state ?? "queued";
  const fraction = state === "succeeded" ? 1 : (job?.progress ?? 0);
  return (
    <Stack gap={6}>
      <Group justify="space-between" wrap="nowrap">
        <Text size="sm" role="status">
          {state === "running" && job?.step ? text(job.step) : t(state)}
        </Text>
        <Hint size="sm">{format.percent(Math.floor(fraction * 100) / 100)}</Hint>
      </Group>
      <Progress
        value={fraction * 100}
        animated={!endedId}
        transitionDuration={POLL_MS}
        aria-label={t("progress")}
      />
    </Stack>
  );
}
