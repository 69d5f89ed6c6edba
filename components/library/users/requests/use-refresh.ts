import { useQueryClient } from "@tanstack/react-query";
import { useTRPC } from "../../../ui/trpc";

export function useRefreshPrivacy(): () => void {
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  return () => {
    queryClient.invalidateQueries(trpc.privacy.pathFilter());
  };
}
