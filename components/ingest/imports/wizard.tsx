import { Alert, Stepper, Text } from "@mantine/core";
import { IconAlertCircle } from "@tabler/icons-react";
import { useQueryClient } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { Upload } from "@/server/shared/imports";
import type { Job } from "@/server/shared/jobs";
import type { Notice } from "@/server/shared/notices";
import { useNotice } from "../../ui/use-notice";
import { useSearchParameter } from "../../ui/use-search-parameter";
import { isHeld, JobStep } from "./job-step";
import { UploadStep } from "./upload-step";

const STEPS = ["upload", "choose", "import"] as const;

export interface ChooseStepProps<Draft> {
  draft: Draft;
  onChange(change: Partial<Draft>): void;
  onStarted(jobId: string): void;
  onDiscard(): void;
}

interface WizardProps<Draft> {
  /** What the file should hold, if not users. */
  hint?: string;
  /** Earlier imports, shown until a file is chosen. */
  history: ReactNode;
  begin(upload: Upload): Draft;
  choose(props: ChooseStepProps<Draft>): ReactNode;
  outcome(job: Job): ReactNode;
}

/** The steps of an import: upload a file, choose what its columns mean, and follow the job. */
export function Wizard<Draft extends object>(props: WizardProps<Draft>): ReactNode {
  const t = useTranslations("imports");
  const { text } = useNotice();
  const queryClient = useQueryClient();
  const [jobId, setJobId] = useSearchParameter("job");
  const [draft, setDraft] = useState<Draft>();
  const [failure, setFailure] = useState<Notice | null>(null);

  function restart(): void {
    setDraft(undefined);
    setFailure(null);
    setJobId(null);
  }

  function handleEnd(job: Job): void {
    if (job.state === "succeeded") {
      setDraft(undefined);
      setFailure(null);
      queryClient.invalidateQueries({ refetchType: "none" });
    } else if (draft && !isHeld(job)) {
      // Back to the choices as they were, to be corrected.
      setFailure(job.error);
      setJobId(null);
    }
  }

  const step = jobId ? "import" : draft ? "choose" : "upload";
  return (
    <>
      <Stepper active={STEPS.indexOf(step)} size="sm" iconSize={28} maw={640}>
        {STEPS.map((name) => (
          <Stepper.Step key={name} label={t(`steps.${name}`)} />
        ))}
      </Stepper>
      {step === "upload" && (
        <UploadStep hint={props.hint} onUploaded={(upload) => setDraft(props.begin(upload))} />
      )}
      {step === "upload" && props.history}
      {step === "choose" && failure && (
        <Alert color="red" icon={<IconAlertCircle />} title={t("failed")}>
          <Text size="sm" style={{ overflowWrap: "anywhere" }}>
            {text(failure)}
          </Text>
        </Alert>
      )}
      {step === "choose" &&
        draft &&
        props.choose({
          draft,
          onChange: (change) => setDraft({ ...draft, ...change }),
          onStarted(started) {
            setFailure(null);
            setJobId(started);
          },
          onDiscard: restart,
        })}
      {jobId && (
        <JobStep
          jobId={jobId}
          outcome={props.outcome}
          onEnd={handleEnd}
          onRestart={restart}
          onBack={draft && (() => setJobId(null))}
        />
      )}
    </>
  );
}
