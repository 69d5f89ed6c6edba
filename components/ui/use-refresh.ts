import { useQueryClient } from "@tanstack/react-query";
import { type Outputs, useTRPC } from "./trpc";

/** Returns a function that reads the queries of these routers again, and resolves when they have loaded. */
export function useRefresh(...routers: (keyof Outputs)[]): () => Promise<void> {
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  return async () => {
    const keys = routers.map((name) => trpc[name].pathKey());
    await Promise.all(keys.map((queryKey) => queryClient.invalidateQueries({ queryKey })));
  };
}
