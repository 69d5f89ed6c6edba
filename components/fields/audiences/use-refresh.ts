import { useQueryClient } from "@tanstack/react-query";
import { useTRPC } from "../../ui/trpc";

/** Returns a function that reloads the audiences. It does not wait for them, since counts may be slow. */
export function useRefreshAudiences(): () => void {
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  return () => {
    queryClient.invalidateQueries(trpc.audiences.pathFilter());
  };
}
