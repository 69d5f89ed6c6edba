import { isFinished, type Job } from "@/server/shared/jobs";

/** Quick while something is running; slow otherwise, to notice what others start. */
export function jobsRefetchInterval({
  state,
}: {
  state: { data?: { jobs: Pick<Job, "state">[] } };
}): number {
  return state.data?.jobs.every(isFinished) === false ? 1000 : 5000;
}
