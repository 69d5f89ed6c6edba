import { useQuery, useQueryClient } from "@tanstack/react-query";
import { useEffect } from "react";
import type { DataState } from "@/server/shared/canvas";
import { useTRPC } from "../../../ui/trpc";

const LOOK_MS = 3000;

/** Whether the data has changed since it was `counted`. If so, all that the canvas shows is asked for again. */
export function useOutdated(counted: DataState | undefined, isCounting: boolean): boolean {
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const { data: now } = useQuery(
    trpc.canvas.state.queryOptions(undefined, { refetchInterval: LOOK_MS }),
  );
  const isOutdated =
    !!counted &&
    !!now &&
    (now.revision > counted.revision ||
      (now.revision === counted.revision && now.day > counted.day));
  // A running count is left to finish. Restarted on every change, it would never end on streaming
  // data.
  const isDue = isOutdated && !isCounting;
  useEffect(() => {
    if (!isDue) return;
    const { canvas, estimates, tags, audiences } = trpc;
    for (const part of [canvas.count, canvas.waterfall, estimates, tags, audiences.summaries]) {
      queryClient.invalidateQueries(part.pathFilter(), { cancelRefetch: false });
    }
  }, [isDue, trpc, queryClient]);
  return isOutdated;
}
