import type { Job } from "../shared/jobs";
import type { Api } from "./api";
import { CommandError } from "./errors";
import { showProgress } from "./terminal";

const INTERRUPTED = 130;

/** Waits for the job's result. Ctrl-C cancels the job; a second one only leaves. */
export async function followJob<Result>(api: Api, jobId: string): Promise<Result> {
  const waitSeconds = process.stderr.isTTY ? 0.3 : 20;
  let interrupted = false;

  function cancel(): void {
    interrupted = true;
    // If it is refused the job has ended already, or goes on; either way the loop tells the truth.
    api.post(`/jobs/${jobId}/cancel`).catch(() => {});
  }

  process.once("SIGINT", cancel);
  try {
    for (;;) {
      const job = await api.get<Job>(`/jobs/${jobId}?wait=${waitSeconds}`);
      switch (job.state) {
        case "succeeded":
          return job.result as Result;
        case "failed":
          throw new CommandError(job.error?.message ?? "The job failed.");
        case "cancelled":
          throw new CommandError("The job was cancelled.", interrupted ? INTERRUPTED : 1);
        case "queued":
          showProgress("Waiting for earlier jobs");
          break;
        case "running":
          showProgress(job.step?.message ?? "Working", job.progress);
      }
    }
  } finally {
    process.off("SIGINT", cancel);
  }
}
