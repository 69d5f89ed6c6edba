import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import type { Graph } from "@/server/shared/graph/drawing";
import { readGraph } from "@/server/shared/graph/read-graph";
import { type Notice, notice } from "@/server/shared/notices";
import type { Library } from "../../../fields/library";
import { chosenFor } from "../../../fields/tags/dimension-fields";
import { useTRPC } from "../../../ui/trpc";
import type { GraphStatus } from "./editor-state";
import { useOutdated } from "./use-outdated";

const TYPING_PAUSE_MS = 120;

/** For answers about one state of the graph: dropped, and aborted if on their way, once it is edited. */
export const WHILE_CURRENT = { gcTime: 0, trpc: { abortOnUnmount: true } } as const;

/** Values and limits can only be set once the dimensions are, so those are asked for first. */
function askForDimensions({ nodes }: Graph, library: Library): [string, Notice][] {
  return nodes.flatMap(({ id, content }): [string, Notice][] => {
    if (content.type !== "tag" && content.type !== "range") return [];
    const dimension = library
      .findTag(content.tag)
      ?.dimensions.find((name) => chosenFor(content.dimensions, name) === undefined);
    return dimension === undefined ? [] : [[id, notice("graph.noDimension", { dimension }, id)]];
  });
}

export function useGraphStatus(
  { nodes, edges }: Graph,
  audienceId: string | undefined,
  library: Library,
): GraphStatus {
  const trpc = useTRPC();
  const graph = useMemo(() => ({ nodes, edges }), [nodes, edges]);
  const reading = useMemo(() => readGraph(graph), [graph]);
  const [asked] = useDebouncedValue(graph, TYPING_PAUSE_MS);
  const {
    data: answer,
    error,
    isFetching,
    isPlaceholderData,
    refetch,
  } = useQuery(
    trpc.canvas.count.queryOptions(
      { graph: asked, audienceId },
      { ...WHILE_CURRENT, placeholderData: keepPreviousData },
    ),
  );
  const isOutdated = useOutdated(error ? undefined : answer?.state, isFetching);
  const stale = asked !== graph || isFetching || isPlaceholderData || isOutdated;

  return useMemo(() => {
    // An answer that could not be renewed is not shown at all.
    const shown = error ? undefined : answer;
    // Unfinished nodes are known at once. Only the server knows about tags and audiences.
    const fromServer = Object.entries(shown?.problems ?? {}).filter(([id]) =>
      reading.rules.has(id),
    );
    const problems = new Map([
      ...fromServer,
      ...reading.problems,
      ...askForDimensions(graph, library),
    ]);
    return {
      graph,
      audienceId,
      reading,
      answer: shown,
      stale,
      error,
      retry: refetch,
      problems,
      countOf: (id) => (reading.rules.has(id) ? shown?.counts[id] : undefined),
      warningsOf: (id) => shown?.warnings.filter(({ node }) => node === id) ?? [],
    };
  }, [graph, audienceId, library, reading, answer, stale, error, refetch]);
}
