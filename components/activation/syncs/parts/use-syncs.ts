import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import type { Sync, SyncRun } from "@/server/shared/syncs";
import { useTRPC } from "../../../ui/trpc";

export function isUnderWay(run: SyncRun | null): boolean {
  return run?.state === "queued" || run?.state === "running";
}

/** Quick while a run is under way; slow otherwise, to notice the runs that start by themselves. */
export function pollInterval(runs: readonly (SyncRun | null)[] = []): number {
  return runs.some(isUnderWay) ? 1000 : 5000;
}

export function useSyncs(of: {
  audience?: string;
  delivery?: string;
}): UseQueryResult<{ syncs: Sync[] }, unknown> {
  return useQuery(
    useTRPC().syncs.list.queryOptions(of, {
      refetchInterval: ({ state }) => pollInterval(state.data?.syncs.map(({ lastRun }) => lastRun)),
    }),
  );
}

export function syncHref(id: string): string {
  return `/deliveries/syncs/${id}`;
}
