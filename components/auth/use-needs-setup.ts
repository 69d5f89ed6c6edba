import { useQuery } from "@tanstack/react-query";

/** Whether the admin account has yet to be created; undefined until that is known. */
export function useNeedsSetup(): boolean | undefined {
  return useQuery({
    queryKey: ["setup"],
    queryFn: async (): Promise<{ needed?: boolean }> => (await fetch("/api/setup")).json(),
  }).data?.needed;
}
