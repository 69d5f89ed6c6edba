import { useQueryClient } from "@tanstack/react-query";
import { useTRPC } from "../ui/trpc";

/** Packages, deliveries and snapshots each show parts of the others, so they are read again together. */
export function useRefreshPackages(): () => Promise<void> {
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  return async () => {
    const filters = [trpc.packages, trpc.deliveries, trpc.snapshots].map((each) =>
      each.pathFilter(),
    );
    await Promise.all(filters.map(({ queryKey }) => queryClient.invalidateQueries({ queryKey })));
  };
}
