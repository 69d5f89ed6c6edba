"use client";

import { Badge, Button, Card, Group, SimpleGrid, Stack, Text, Title } from "@mantine/core";
import { IconCircleCheck, IconDownload } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import Link from "next/link";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { ImportResult } from "@/server/shared/imports";
import { isFinished, type Job } from "@/server/shared/jobs";
import { Figure } from "../../ui/figure";
import { JobProgress, useJob } from "../../ui/jobs/job-progress";
import { Warnings } from "../../ui/states";
import { useTRPC } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";
import { useNotice } from "../../ui/use-notice";
import { HeldJob } from "../quality/hold";

export function RejectedRowsLink({ jobId }: { jobId: string }): ReactNode {
  const t = useTranslations("imports.result");
  return (
    <Group gap="sm">
      <Button
        component="a"
        href={`/api/v1/imports/${jobId}/rejected`}
        download
        variant="default"
        leftSection={<IconDownload size={16} />}
      >
        {t("download")}
      </Button>
      <Text size="sm" c="dimmed">
        {t("downloadHint")}
      </Text>
    </Group>
  );
}

export function ImportOutcome({
  jobId,
  result,
}: {
  jobId: string;
  result: ImportResult;
}): ReactNode {
  const t = useTranslations("imports.result");
  const format = useFormat();
  const lists = [
    { label: t("createdTags"), tags: result.tags.filter(({ created }) => created) },
    { label: t("updatedTags"), tags: result.tags.filter(({ created }) => !created) },
  ].filter(({ tags }) => tags.length > 0);
  return (
    <>
      <SimpleGrid cols={{ base: 2, sm: 4 }}>
        {(["rows", "users", "newUsers", "rejected"] as const).map((figure) => (
          <Figure key={figure} label={t(figure)} value={format.count(result[figure])} />
        ))}
      </SimpleGrid>
      <Warnings notices={result.warnings} />
      {result.rejected > 0 && <RejectedRowsLink jobId={jobId} />}
      {lists.map(({ label, tags }) => (
        <Stack key={label} gap={6}>
          <Text size="xs" c="dimmed" fw={500}>
            {label}
          </Text>
          <Group gap={6}>
            {tags.map(({ key }) => (
              <Badge
                key={key}
                component={Link}
                href={`/tags?tag=${encodeURIComponent(key)}`}
                color="gray"
                size="lg"
                fz="xs"
                style={{ cursor: "pointer" }}
              >
                {key}
              </Badge>
            ))}
          </Group>
        </Stack>
      ))}
    </>
  );
}

export function isHeld(job: Job | undefined): boolean {
  return job?.error?.code === "quality.blocked";
}

interface JobStepProps {
  jobId: string;
  /** Shows a job that has succeeded. */
  outcome(job: Job): ReactNode;
  onEnd(job: Job): void;
  onRestart(): void;
  /** Back to the choices, if they are still at hand. */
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
        {/* Stays mounted, because it is what announces the end. */}
        <div hidden={succeeded}>
          <JobProgress jobId={jobId} onEnd={onEnd} />
        </div>
        {succeeded && outcome(job)}
        {isHeld(job) && <HeldJob jobId={jobId} />}
        <Group gap="xs">
          <Text size="sm" c="dimmed" flex={1}>
            {running && t("mayLeave")}
          </Text>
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
