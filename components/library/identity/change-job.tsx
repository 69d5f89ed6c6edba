import { Button, Group, Stack, Text } from "@mantine/core";
import { IconCircleCheck } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { mergeResultSchema, undoResultSchema } from "@/server/shared/identity";
import { isFinished } from "@/server/shared/jobs";
import { isHeld } from "../../ingest/imports/job-step";
import { HeldJob } from "../../ingest/quality/hold";
import { JobProgress, useJob } from "../../ui/jobs/job-progress";
import { Warnings } from "../../ui/states";
import { Hint } from "../../ui/text";
import { useTRPC } from "../../ui/trpc";
import { useNotice } from "../../ui/use-notice";

function Outcome({ result }: { result: unknown }): ReactNode {
  const t = useTranslations("identity.done");
  const outcome = mergeResultSchema.or(undoResultSchema).parse(result);
  return (
    <>
      <Group gap="xs" wrap="nowrap" role="status">
        <IconCircleCheck color="var(--kept)" size={22} style={{ flex: "none" }} />
        <Text size="sm" fw={500}>
          {"restored" in outcome
            ? t("restored", { count: outcome.restored })
            : t("merged", { users: outcome.merged + outcome.groups, groups: outcome.groups })}
        </Text>
      </Group>
      {outcome.refreshJobIds.length > 0 && <Hint size="sm">{t("refreshing")}</Hint>}
      <Warnings notices={outcome.warnings} />
    </>
  );
}

/** The last step of a dialog: a merge, an undo or a split, from its start to its outcome or its hold. */
export function ChangeJob({ jobId, onClose }: { jobId: string; onClose(): void }): ReactNode {
  const t = useTranslations("ui");
  const job = useJob(jobId).data;
  const cancel = useMutation(
    useTRPC().jobs.cancel.mutationOptions({ onError: useNotice().showError }),
  );
  const succeeded = job?.state === "succeeded";
  return (
    <Stack>
      {succeeded ? <Outcome result={job.result} /> : <JobProgress jobId={jobId} />}
      {isHeld(job) && <HeldJob jobId={jobId} />}
      {job && isFinished(job) ? (
        <Button ml="auto" variant={succeeded ? "filled" : "default"} autoFocus onClick={onClose}>
          {t(succeeded ? "job.succeeded" : "close")}
        </Button>
      ) : (
        <Group justify="flex-end" gap="xs">
          <Button
            variant="default"
            loading={cancel.isPending}
            onClick={() => cancel.mutate({ id: jobId })}
          >
            {t("cancel")}
          </Button>
          <Button variant="default" onClick={onClose}>
            {t("background")}
          </Button>
        </Group>
      )}
    </Stack>
  );
}
