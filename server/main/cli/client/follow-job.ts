import type { Job } from "#shared/jobs";
import type { Api } from "./api";
import { CommandError } from "./errors";
import { showProgress } from "./terminal";

const INTERRUPTED = 130;

/** Under npx one Ctrl-C may arrive twice, and leaving at the echo would leave the job running. */
const ECHO_MS = 1000;

function describeFailure({ id, error }: Job): string {
  if (error?.code !== "quality.blocked") return error?.message ?? "The job failed.";
  return `${error.message} See why with “corral quality holds”, or publish it with “corral quality override ${id}”.`;
}

/** Starts a job with a POST, and follows it. */
export async function runJob<Result>(
  api: Api,
  path: string,
  body?: object,
): Promise<{ jobId: string; result: Result }> {
  const { jobId } = await api.post<{ jobId: string }>(path, body);
  return { jobId, result: await followJob<Result>(api, jobId) };
}

/** Waits for the job's result. Ctrl-C cancels the job; a second one only leaves. */
export async function followJob<Result>(api: Api, jobId: string): Promise<Result> {
  const waitSeconds = process.stderr.isTTY ? 0.3 : 20;
  let interruptedAt: number | undefined;

  function cancel(): void {
    if (interruptedAt !== undefined) {
      if (performance.now() - interruptedAt > ECHO_MS) process.exit(INTERRUPTED);
      return;
    }
    interruptedAt = performance.now();
    // If it is refused the job has ended already, or goes on; either way the loop tells the truth.
    api.post(`/jobs/${jobId}/cancel`).catch(() => {});
  }

  process.on("SIGINT", cancel);
  try {
    for (;;) {
      const job = await api.get<Job>(`/jobs/${jobId}?wait=${waitSeconds}`);
      switch (job.state) {
        case "succeeded":
          return job.result as Result;
        case "failed":
          throw new CommandError(describeFailure(job));
        case "cancelled":
          throw new CommandError("The job was cancelled.", interruptedAt ? INTERRUPTED : 1);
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
