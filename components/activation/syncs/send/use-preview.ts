import { useDebouncedValue } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import type { SendPreview } from "@/server/shared/syncs";

/** A preview reads the whole audience and may ask the platform, so it waits for a pause in the typing. */
const SETTLE_MS = 500;

export interface Preview {
  /** Whether the choices are complete enough to count. */
  isAsked: boolean;
  /** Only ever of the choices as they are now. */
  data: SendPreview | undefined;
  error: unknown;
  retry(): void;
}

export function usePreview<Request>(
  request: Request | undefined,
  ask: (request: Request, signal: AbortSignal) => Promise<SendPreview>,
): Preview {
  // The key changes at once, which drops the old figures and cancels their request. Only the asking waits.
  const key = JSON.stringify(request);
  const [settledKey] = useDebouncedValue(key, SETTLE_MS);
  const { data, error, isFetching, refetch } = useQuery({
    queryKey: ["send preview", key],
    queryFn: ({ signal }) => ask(request as Request, signal),
    enabled: request !== undefined && key === settledKey,
    refetchOnWindowFocus: false,
    retry: false,
    gcTime: 0,
  });
  return {
    isAsked: request !== undefined,
    data: isFetching || error ? undefined : data,
    error: isFetching ? null : error,
    retry: refetch,
  };
}
