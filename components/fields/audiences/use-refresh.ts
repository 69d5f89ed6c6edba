import { useQueryClient } from "@tanstack/react-query";
import { useTRPC } from "../../ui/trpc";

/** It does not wait for the answers, since counts may take a while. */
export function useRefreshAudiences(): () => void {
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  return () => {
    queryClient.invalidateQueries(trpc.audiences.pathFilter());
  };
}
