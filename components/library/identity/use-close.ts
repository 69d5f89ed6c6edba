import { useQueryClient } from "@tanstack/react-query";
import { isFinished } from "@/server/shared/jobs";
import { useJobEnd } from "../../ui/jobs/job-progress";
import { useTRPC } from "../../ui/trpc";

/** The request that starts a merge, an undo or a split. */
interface Change {
  isIdle: boolean;
  data?: { jobId: string } | null;
}

/**
 * Closes a dialog, and reads everything again if it has changed who is who. Doing that any sooner could take away
 * the row that holds the dialog, and its outcome with it. A job that goes on in the background is waited for.
 */
export function useClose({ isIdle, data }: Change, onClose: () => void): () => void {
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const waitForEnd = useJobEnd();
  return async () => {
    onClose();
    if (isIdle) return;
    const job = data && queryClient.getQueryData(trpc.jobs.get.queryKey({ id: data.jobId }));
    if (data && !(job && isFinished(job))) await waitForEnd(data.jobId);
    await queryClient.invalidateQueries();
  };
}
