import { Button, Card, Group, Stack, Title } from "@mantine/core";
import { IconCircleCheck } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Hint } from "@/components/ui/text";
import { isFinished, type Job } from "@/server/shared/jobs";
import { JobProgress, useJob } from "../../ui/jobs/job-progress";
import { Link } from "../../ui/link";
import { useTRPC } from "../../ui/trpc";
import { useNotice } from "../../ui/use-notice";
import { HeldJob } from "../quality/hold";

export function isHeld(job: Job | undefined): boolean {
  return job?.error?.code === "quality.blocked";
}

interface JobStepProps {
  jobId: string;
  /** Shows a job that has succeeded. */
  outcome(job: Job): ReactNode;
  onEnd(job: Job): void;
  onRestart(): void;
  /** Goes back to the choices. Undefined if they are no longer in memory. */
  onBack?: (() => void) | undefined;
}

export function JobStep({ jobId, outcome, onEnd, onRestart, onBack }: JobStepProps): ReactNode {
  const t = useTranslations("imports");
  const job = useJob(jobId).data;
  const cancel = useMutation(
    useTRPC().jobs.cancel.mutationOptions({ onError: useNotice().showError }),
  );
  const succeeded = job?.state === "succeeded";
  const running = job && !isFinished(job);

  return (
    <Card p="xl">
      <Stack gap="lg">
        <Group gap="xs" wrap="nowrap">
          {succeeded && <IconCircleCheck color="var(--kept)" size={22} />}
          <Title order={2} lineClamp={1}>
            {succeeded
              ? t("result.title", { name: job.title ?? "" })
              : (job?.title ?? t("steps.import"))}
          </Title>
        </Group>
        {/* The progress bar is hidden and not removed, because it is what calls `onEnd`. */}
        <div hidden={succeeded}>
          <JobProgress jobId={jobId} onEnd={onEnd} />
        </div>
        {succeeded && outcome(job)}
        {isHeld(job) && <HeldJob jobId={jobId} />}
        <Group gap="xs">
          <Hint size="sm" flex={1}>
            {running && t("mayLeave")}
          </Hint>
          {isHeld(job) && onBack && (
            <Button variant="default" onClick={onBack}>
              {t("backToChoices")}
            </Button>
          )}
          {running ? (
            <Button
              variant="default"
              loading={cancel.isPending}
              onClick={() => cancel.mutate({ id: jobId })}
            >
              {t("cancel")}
            </Button>
          ) : (
            <Button variant="default" onClick={onRestart}>
              {t("result.another")}
            </Button>
          )}
          {succeeded && (
            <Button component={Link} href="/audiences/new">
              {t("result.build")}
            </Button>
          )}
        </Group>
      </Stack>
    </Card>
  );
}
