import { isFinished, type Job } from "#shared/jobs";
import type { Stores } from "../stores";
import { readJob } from "./read";

/** Only a job that runs on another instance has to be found by polling. */
const POLL_MS = 1000;

/** The job once it has succeeded, failed or been cancelled, or as it is when the wait ends. */
export async function waitForJob(
  stores: Pick<Stores, "db" | "jobs">,
  jobId: string,
  { timeoutMs = Infinity, signal }: { timeoutMs?: number; signal?: AbortSignal } = {},
): Promise<Job> {
  const deadline = performance.now() + timeoutMs;
  for (;;) {
    let lookAgain = (): void => {};
    const pause = new Promise<void>((resolve) => {
      lookAgain = resolve;
    });
    // Subscribed before reading, so that an end between the two is not missed.
    const unsubscribe = stores.jobs.onFinished(jobId, lookAgain);
    const remainingMs = Math.max(0, deadline - performance.now());
    const timer = setTimeout(lookAgain, Math.min(POLL_MS, remainingMs));
    try {
      const job = await readJob(stores.db, jobId);
      if (isFinished(job) || remainingMs === 0 || signal?.aborted) {
        return job;
      }
      await pause;
    } finally {
      unsubscribe();
      clearTimeout(timer);
    }
  }
}
