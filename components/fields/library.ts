import { useQuery } from "@tanstack/react-query";
import { useCallback, useMemo } from "react";
import { foldName } from "@/server/shared/text";
import type { Library } from "../library/canvas/state/editor-state";
import { useTRPC } from "../ui/trpc";

export function useLibraryQueries(): { library: Library; error: unknown; retry(): void } {
  const trpc = useTRPC();
  const tagQuery = useQuery(trpc.tags.list.queryOptions());
  const audienceQuery = useQuery(trpc.audiences.summaries.queryOptions());

  const library = useMemo((): Library => {
    const tags = tagQuery.data?.tags ?? [];
    const audiences = audienceQuery.data ?? [];
    const tagsByKey = new Map(tags.map((tag) => [foldName(tag.key), tag]));
    return {
      loaded: tagQuery.data !== undefined && audienceQuery.data !== undefined,
      tags,
      audiences,
      findTag: (key) => tagsByKey.get(foldName(key)),
      findAudience: (wanted) =>
        audiences.find(({ id, name }) => id === wanted || foldName(name) === foldName(wanted)),
    };
  }, [tagQuery.data, audienceQuery.data]);

  const retry = useCallback(
    () => Promise.all([tagQuery.refetch(), audienceQuery.refetch()]),
    [tagQuery.refetch, audienceQuery.refetch],
  );

  return {
    library,
    error: tagQuery.error ?? audienceQuery.error,
    retry,
  };
}
