import { useQuery } from "@tanstack/react-query";
import { useTRPC } from "../ui/trpc";
import { useVisitor } from "../ui/visitor";

const POLL_MS = 15_000;

/** How many there are; none for whoever may not see them. */
export function useOpenAlerts(): number {
  const enabled = useVisitor().scopes.includes("data:read");
  const { data } = useQuery(
    useTRPC().tasks.alerts.queryOptions(undefined, { enabled, refetchInterval: POLL_MS }),
  );
  return data?.alerts.filter(({ resolvedAt }) => resolvedAt === null).length ?? 0;
}
