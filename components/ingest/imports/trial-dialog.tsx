import { Button, Group, Stack } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { type ImportTrial, importTrialSchema } from "@/server/shared/imports";
import { isFinished } from "@/server/shared/jobs";
import { Dialog } from "../../ui/dialog";
import { JobProgress, useJob } from "../../ui/jobs/job-progress";
import { Rows } from "../../ui/rows";
import { Hint } from "../../ui/text";
import { useTRPC } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";
import { ImportOutcome } from "./outcome";

function TagsTable({ tags }: Pick<ImportTrial, "tags">): ReactNode {
  const t = useTranslations("imports.trial");
  const kindName = useTranslations("tagFields.kinds");
  const format = useFormat();
  return (
    <Rows
      rows={tags}
      keyOf={({ key }) => key}
      columns={[
        { heading: t("tag"), cell: ({ key }) => key },
        { heading: t("kind"), cell: ({ kind }) => kindName(kind) },
        { heading: t("change"), cell: ({ created }) => t(created ? "created" : "updated") },
        { heading: t("users"), kind: "number", cell: ({ users }) => format.count(users) },
      ]}
    />
  );
}

interface TrialDialogProps {
  jobId: string;
  onImport(): void;
  onClose(): void;
}

/** What the import would do. Closing the dialog cancels a preview that is still running. */
export function TrialDialog({ jobId, onImport, onClose }: TrialDialogProps): ReactNode {
  const t = useTranslations("imports");
  const job = useJob(jobId).data;
  const cancel = useMutation(useTRPC().jobs.cancel.mutationOptions());
  const result = importTrialSchema.safeParse(job?.result).data;

  function close(): void {
    if (!job || !isFinished(job)) cancel.mutate({ id: jobId });
    onClose();
  }

  return (
    <Dialog size="xl" onClose={close} title={t("trial.title")}>
      <Stack>
        <Hint size="sm">{t("trial.hint")}</Hint>
        {result ? (
          <ImportOutcome jobId={jobId} result={{ ...result, tags: [] }} />
        ) : (
          <JobProgress jobId={jobId} />
        )}
        {result && result.tags.length > 0 && <TagsTable tags={result.tags} />}
        <Group justify="flex-end" gap="xs">
          <Button variant="default" onClick={close}>
            {t("trial.back")}
          </Button>
          <Button disabled={!result} onClick={onImport}>
            {t("start")}
          </Button>
        </Group>
      </Stack>
    </Dialog>
  );
}
