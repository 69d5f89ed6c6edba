import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useRefresh } from "@/components/ui/use-refresh";
import { JobProgress } from "../../ui/jobs/job-progress";
import { useTRPC } from "../../ui/trpc";

/** Follows the jobs that no dialog is following any more. */
export function RunningJobs({ kind }: { kind: "suppress" | "erase" }): ReactNode {
  const refresh = useRefresh("privacy");
  const { data } = useQuery(
    useTRPC().jobs.list.queryOptions({ kind, states: ["queued", "running"] }, { gcTime: 0 }),
  );
  return data?.jobs.map(({ id }) => <JobProgress key={id} jobId={id} onEnd={refresh} />);
}
