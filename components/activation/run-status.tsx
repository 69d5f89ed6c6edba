import { Stack, Text } from "@mantine/core";
import { useDidUpdate } from "@mantine/hooks";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { Schedule } from "@/server/shared/snapshots";
import { useTimingWords } from "../fields/timing/use-timing-words";
import { Fact } from "../ui/fact";
import { JobProgress } from "../ui/jobs/job-progress";
import { ErrorState } from "../ui/states";
import { useRefreshPackages } from "./use-refresh";

/** Runs also start by themselves, so a page that shows a schedule keeps looking. */
export const SCHEDULE_POLL_MS = 15_000;

export function ScheduleFacts({ schedule }: { schedule: Schedule }): ReactNode {
  const t = useTranslations("timing");
  const { describe, moment } = useTimingWords();
  return (
    <>
      <Fact label={t("title")}>{describe(schedule)}</Fact>
      {schedule.nextAt && <Fact label={t("next")}>{moment(new Date(schedule.nextAt))}</Fact>}
    </>
  );
}

/** The run under way, or why the last one failed. */
export function RunStatus({ schedule }: { schedule: Schedule }): ReactNode {
  const t = useTranslations("timing");
  const refresh = useRefreshPackages();
  const { jobId, running, error, failures } = schedule;
  // A short run can begin and end between two polls, so its end is noticed by the job's ID.
  const endedId = running ? null : jobId;
  useDidUpdate(() => {
    if (endedId) refresh();
  }, [endedId]);
  if (running && jobId) return <JobProgress jobId={jobId} onEnd={refresh} />;
  if (!error) return null;
  return (
    <Stack gap={6}>
      <Text size="sm" fw={500}>
        {t("failed", { count: Math.max(failures, 1) })}
      </Text>
      <ErrorState error={error} />
    </Stack>
  );
}
