import { Button, Group, Stack } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { Job } from "@/server/shared/jobs";
import { Dialog } from "../dialog";
import { Form } from "../form";
import { ErrorState } from "../states";
import { JobProgress } from "./job-progress";

interface JobDialogProps {
  title: string;
  submitLabel: string;
  /** Makes the submit button red, for an action that cannot be undone. */
  danger?: boolean;
  disabled?: boolean;
  children: ReactNode;
  start(): Promise<{ jobId: string }>;
  /** Takes the form's place once the job has succeeded. */
  report(result: unknown): ReactNode;
  onEnd(): void;
  onClose(succeeded: boolean): void;
}

/** A form that starts a job and follows it. It stays filled in, in case the job fails. */
export function JobDialog(props: JobDialogProps): ReactNode {
  const t = useTranslations("ui");
  const [ended, setEnded] = useState<Job>();
  const start = useMutation({ mutationFn: props.start, gcTime: 0 });
  const jobId = start.data?.jobId;
  const isRunning = jobId !== undefined && jobId !== ended?.id;
  const succeeded = ended?.state === "succeeded";
  const close = (): void => props.onClose(succeeded);
  return (
    <Dialog size={560} title={props.title} onClose={close} closeOnClickOutside={false}>
      {succeeded ? (
        <Stack>
          {props.report(ended.result)}
          <Button ml="auto" autoFocus onClick={close}>
            {t("job.succeeded")}
          </Button>
        </Stack>
      ) : (
        <Form busy={isRunning || props.disabled} onSubmit={() => start.mutate()}>
          <Stack>
            {props.children}
            {start.error && <ErrorState error={start.error} />}
            {jobId && (
              <JobProgress
                jobId={jobId}
                onEnd={(job) => {
                  setEnded(job);
                  props.onEnd();
                }}
              />
            )}
            <Group justify="flex-end" gap="xs">
              <Button variant="default" onClick={close}>
                {t(isRunning ? "background" : "cancel")}
              </Button>
              <Button
                type="submit"
                color={props.danger ? "red" : undefined}
                loading={start.isPending || isRunning}
                disabled={props.disabled}
              >
                {props.submitLabel}
              </Button>
            </Group>
          </Stack>
        </Form>
      )}
    </Dialog>
  );
}
