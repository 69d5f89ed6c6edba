import { MutationCache, QueryCache, QueryClient } from "@tanstack/react-query";
import { createTRPCClient, httpLink, isTRPCClientError, type TRPCClient } from "@trpc/client";
import type { inferRouterOutputs } from "@trpc/server";
import { createTRPCContext } from "@trpc/tanstack-react-query";
import type { AppRouter } from "@/server/main/http/router";
import { joinRepeats } from "./join-repeats";

export type Outputs = inferRouterOutputs<AppRouter>;

export const { TRPCProvider, useTRPC, useTRPCClient } = createTRPCContext<AppRouter>();

export function createApiClient(): TRPCClient<AppRouter> {
  // Queries travel by POST because a rule does not fit in a URL.
  return createTRPCClient<AppRouter>({
    links: [joinRepeats(), httpLink({ url: "/api/trpc", methodOverride: "POST" })],
  });
}

/** Undefined when the server never answered. */
export function statusOf(error: unknown): number | undefined {
  return isTRPCClientError<AppRouter>(error) ? error.data?.httpStatus : undefined;
}

function signInIfNeeded(error: unknown): void {
  const { pathname, search } = window.location;
  if (statusOf(error) === 401 && pathname !== "/sign-in" && pathname !== "/setup") {
    window.location.assign(`/sign-in?next=${encodeURIComponent(pathname + search)}`);
  }
}

export function createQueryClient(): QueryClient {
  return new QueryClient({
    queryCache: new QueryCache({ onError: signInIfNeeded }),
    mutationCache: new MutationCache({ onError: signInIfNeeded }),
    defaultOptions: {
      // The server may well be reachable from a machine that the browser believes is offline.
      queries: {
        networkMode: "always",
        retry: (failures, error) => failures < 2 && (statusOf(error) ?? 503) === 503,
      },
      mutations: { networkMode: "always" },
    },
  });
}
