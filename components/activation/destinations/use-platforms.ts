import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { useLocale } from "next-intl";
import type { PlatformInfo, Words } from "@/server/shared/destinations";
import { useTRPC } from "../../ui/trpc";

/** The platforms change only with a release, so they are loaded once. */
export function usePlatforms(): UseQueryResult<{ platforms: PlatformInfo[] }, unknown> {
  return useQuery(
    useTRPC().destinations.platforms.queryOptions(undefined, { staleTime: Infinity }),
  );
}

export function usePlatform(type: string | undefined): PlatformInfo | undefined {
  return usePlatforms().data?.platforms.find((platform) => platform.type === type);
}

/** Gives a platform's own text in the reader's language. */
export function useWords(): (words: Words) => string {
  const locale = useLocale();
  return (words) => words[locale];
}
