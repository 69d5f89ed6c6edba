import { Box, Button, Group, Stack, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { MergeRequest } from "@/server/shared/identity";
import type { Job } from "@/server/shared/jobs";
import { Dialog } from "../../ui/dialog";
import { Form } from "../../ui/form";
import { JobProgress } from "../../ui/jobs/job-progress";
import { ErrorState, QueryState } from "../../ui/states";
import { useTRPCClient } from "../../ui/trpc";
import { useRefresh } from "../../ui/use-refresh";
import { ChangeJob } from "./change-job";
import { Report, useReport } from "./report";
import { useClose } from "./use-close";

type Request = Omit<MergeRequest, "dryRun">;

interface PreviewDialogProps {
  title: string;
  /** The fields that say whom to merge. */
  children: ReactNode;
  disabled: boolean;
  /** Makes a request of the fields, which may take an upload or a search. */
  prepare(): Request | Promise<Request>;
  /** What confirming does in place of merging at once. The dialog then closes. */
  instead?: { label: string; note: string; run(): Promise<unknown> };
  onClose(): void;
}

interface PreviewProps extends Pick<PreviewDialogProps, "instead"> {
  jobId: string;
  confirming: { isPending: boolean; error: unknown; mutate(): void };
  onBack(): void;
}

function Preview({ jobId, instead, confirming, onBack }: PreviewProps): ReactNode {
  const t = useTranslations("identity.preview");
  const query = useReport(jobId);
  const { merged = 0, groups = 0 } = query.data?.result ?? {};
  const counts = { users: merged + groups, groups };
  return (
    <Stack>
      <QueryState query={query}>
        {(report) => (
          <>
            <Text size="sm" role="status">
              {t("summary", counts)} {instead?.note}
            </Text>
            <Report jobId={jobId} report={report} />
          </>
        )}
      </QueryState>
      {/* The report may be long, and the decision stays in sight under it. */}
      <Stack pos="sticky" bottom={0} py="md" mb={-16} bg="var(--mantine-color-body)">
        {!!confirming.error && <ErrorState error={confirming.error} />}
        <Group justify="flex-end" gap="xs">
          <Button variant="default" onClick={onBack}>
            {t("back")}
          </Button>
          <Button
            disabled={instead ? !query.data : merged === 0}
            loading={confirming.isPending}
            onClick={() => confirming.mutate()}
          >
            {instead?.label ?? t("confirm", counts)}
          </Button>
        </Group>
      </Stack>
    </Stack>
  );
}

/** Every merge goes through this: a form, its dry run's report, and only then the merge itself. */
export function PreviewDialog(props: PreviewDialogProps): ReactNode {
  const { instead } = props;
  const t = useTranslations("identity.preview");
  const tUi = useTranslations("ui");
  const client = useTRPCClient();
  const refresh = useRefresh("identity");
  const [ended, setEnded] = useState<Job>();
  const trial = useMutation({
    async mutationFn() {
      const request = await props.prepare();
      return { request, ...(await client.identity.merge.mutate({ ...request, dryRun: true })) };
    },
    gcTime: 0,
  });
  const confirming = useMutation({
    async mutationFn() {
      if (!instead) return client.identity.merge.mutate({ ...trial.data?.request });
      await instead.run();
      props.onClose();
      return null;
    },
  });
  const leave = useClose(confirming, props.onClose);
  const jobId = trial.data?.jobId;
  const isRunning = jobId !== undefined && jobId !== ended?.id;
  const isPreviewed = jobId !== undefined && !isRunning && ended?.state === "succeeded";

  function close(): void {
    // A dry run that nobody waits for would only hold up the loads behind it. If it has just ended, this is refused.
    if (isRunning) client.jobs.cancel.mutate({ id: jobId }).catch(() => {});
    leave();
  }

  function renderStep(): ReactNode {
    if (confirming.data) return <ChangeJob jobId={confirming.data.jobId} onClose={close} />;
    if (isPreviewed) {
      const back = (): void => {
        trial.reset();
        confirming.reset();
      };
      return <Preview jobId={jobId} instead={instead} confirming={confirming} onBack={back} />;
    }
    const isBusy = trial.isPending || isRunning;
    return (
      <Form busy={isBusy || props.disabled} onSubmit={() => trial.mutate()}>
        <Stack>
          {/* What is confirmed must be what was previewed, so the fields rest meanwhile. */}
          <Box component="fieldset" disabled={isBusy} m={0} p={0} bd={0} miw={0}>
            <Stack>{props.children}</Stack>
          </Box>
          {trial.error && <ErrorState error={trial.error} />}
          {jobId && (
            <JobProgress
              jobId={jobId}
              onEnd={(job) => {
                setEnded(job);
                refresh();
              }}
            />
          )}
          <Group justify="flex-end" gap="xs">
            <Button variant="default" onClick={close}>
              {tUi("cancel")}
            </Button>
            <Button type="submit" loading={isBusy} disabled={props.disabled}>
              {t("start")}
            </Button>
          </Group>
        </Stack>
      </Form>
    );
  }

  return (
    <Dialog
      size={isPreviewed && !confirming.data ? 860 : 560}
      title={props.title}
      onClose={close}
      closeOnClickOutside={false}
    >
      {renderStep()}
    </Dialog>
  );
}
