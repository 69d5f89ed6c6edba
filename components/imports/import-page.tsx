"use client";

import { Alert, Stepper, Text } from "@mantine/core";
import { IconAlertCircle } from "@tabler/icons-react";
import { useQueryClient } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { importResultSchema } from "@/server/shared/imports";
import type { Job } from "@/server/shared/jobs";
import type { Notice } from "@/server/shared/notices";
import { useNotice } from "../ui/use-notice";
import { useSearchParameter } from "../ui/use-search-parameter";
import { NO_CHOICES } from "./choices";
import { ChooseStep, type Draft } from "./choose-step";
import { ImportFrame } from "./import-frame";
import { ImportOutcome, JobStep } from "./job-step";
import { RollbackCard } from "./rollback-card";
import { UploadStep } from "./upload-step";

const STEPS = ["upload", "choose", "import"] as const;

function showOutcome(job: Job): ReactNode {
  const result = importResultSchema.safeParse(job.result).data;
  return result && <ImportOutcome jobId={job.id} result={result} />;
}

export function ImportPage(): ReactNode {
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
    } else if (draft) {
      // Back to the choices as they were, to be corrected.
      setFailure(job.error);
      setJobId(null);
    }
  }

  const step = jobId ? "import" : draft ? "choose" : "upload";
  return (
    <ImportFrame tab="file">
      <Stepper active={STEPS.indexOf(step)} size="sm" iconSize={28} maw={640}>
        {STEPS.map((name) => (
          <Stepper.Step key={name} label={t(`steps.${name}`)} />
        ))}
      </Stepper>
      {step === "upload" && (
        <UploadStep
          onUploaded={(upload) =>
            setDraft({ upload, reading: { uploadId: upload.id }, choices: NO_CHOICES })
          }
        />
      )}
      {step === "upload" && <RollbackCard />}
      {step === "choose" && failure && (
        <Alert color="red" icon={<IconAlertCircle />} title={t("failed")}>
          <Text size="sm" style={{ overflowWrap: "anywhere" }}>
            {text(failure)}
          </Text>
        </Alert>
      )}
      {step === "choose" && draft && (
        <ChooseStep
          draft={draft}
          onChange={(change) => setDraft({ ...draft, ...change })}
          onStarted={setJobId}
          onDiscard={restart}
        />
      )}
      {jobId && (
        <JobStep jobId={jobId} outcome={showOutcome} onEnd={handleEnd} onRestart={restart} />
      )}
    </ImportFrame>
  );
}
