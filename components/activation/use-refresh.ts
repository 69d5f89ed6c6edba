import { useRefresh } from "../ui/use-refresh";

/** Packages, deliveries, snapshots and syncs each show parts of the others, so they are read again together. */
export function useRefreshPackages(): () => Promise<void> {
  return useRefresh("packages", "deliveries", "snapshots", "syncs");
}
