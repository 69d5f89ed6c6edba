import { useQuery } from "@tanstack/react-query";
import { createContext, use, useCallback, useMemo } from "react";
import type { AudienceSummary } from "@/server/shared/audiences";
import type { ListedTag } from "@/server/shared/tags";
import { foldName } from "@/server/shared/text";
import { useTRPC } from "../ui/trpc";

/** The tags and audiences that a rule can name. */
export interface Library {
  loaded: boolean;
  tags: ListedTag[];
  audiences: AudienceSummary[];
  findTag(key: string): ListedTag | undefined;
  findAudience(nameOrId: string): AudienceSummary | undefined;
}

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
export const LibraryContext = createContext<Library | null>(null);
export function useLibrary(): Library {
  const library = use(LibraryContext);
  if (library === null) throw new Error("This component belongs inside a LibraryContext");
  return library;
}
