import { useQuery } from "@tanstack/react-query";
import { useTRPC } from "../../ui/trpc";

export interface AudienceOption {
  value: string;
  label: string;
}

interface AudienceOptions {
  options: AudienceOption[];
  isLoaded: boolean;
  error: unknown;
  refetch(): unknown;
}

/** The audiences to choose from. An archived one is offered only while it is `chosen`. */
export function useAudienceOptions(
  chosen: readonly (string | null | undefined)[] = [],
): AudienceOptions {
  const { data, error, refetch } = useQuery(useTRPC().audiences.summaries.queryOptions());
  const options = (data ?? [])
    .filter(({ id, archivedAt }) => !archivedAt || chosen.includes(id))
    .map(({ id, name }) => ({ value: id, label: name }));
  return { options, isLoaded: data !== undefined, error, refetch };
}
