"use client";

import type { ReactNode } from "react";
import { importResultSchema } from "@/server/shared/imports";
import type { Job } from "@/server/shared/jobs";
import { NO_CHOICES } from "./choices";
import { ChooseStep, type Draft } from "./choose-step";
import { ImportFrame } from "./import-frame";
import { ImportOutcome } from "./outcome";
import { RollbackCard } from "./rollback-card";
import { Wizard } from "./wizard";

function showOutcome(job: Job): ReactNode {
  const result = importResultSchema.safeParse(job.result).data;
  return result && <ImportOutcome jobId={job.id} result={result} />;
}

export function ImportPage(): ReactNode {
  return (
    <ImportFrame tab="import.file">
      <Wizard<Draft>
        history={<RollbackCard />}
        begin={(upload) => ({ upload, reading: { uploadId: upload.id }, choices: NO_CHOICES })}
        choose={(props) => <ChooseStep {...props} />}
        outcome={showOutcome}
      />
    </ImportFrame>
  );
}
