import { createContext, type Dispatch, use } from "react";
import type { AudienceSummary } from "@/server/shared/audiences";
import type { GraphCounts } from "@/server/shared/canvas";
import type { Graph } from "@/server/shared/graph/drawing";
import type { GraphReading } from "@/server/shared/graph/read-graph";
import type { Notice } from "@/server/shared/notices";
import type { Tag } from "@/server/shared/tags";
import type { Edit, HistoryAction } from "../graph/history";

export interface EditorActions {
  dispatch: Dispatch<HistoryAction>;
  edit(edit: Edit, mergeKey?: string): void;
  select(ids: string[]): void;
}

/** The tags and audiences that a rule can name. */
export interface Library {
  loaded: boolean;
  tags: Tag[];
  audiences: AudienceSummary[];
  findTag(key: string): Tag | undefined;
  findAudience(nameOrId: string): AudienceSummary | undefined;
}

/** What is known about the graph. It does not change when nodes merely move. */
export interface GraphStatus {
  graph: Graph;
  audienceId: string | undefined;
  reading: GraphReading;
  /** The latest answer, which belongs to an earlier graph or earlier data while `stale`. */
  answer: GraphCounts | undefined;
  stale: boolean;
  error: unknown;
  retry(): void;
  problems: ReadonlyMap<string, Notice>;
  countOf(id: string): number | undefined;
  warningsOf(id: string): Notice[];
}

export const ActionsContext = createContext<EditorActions | null>(null);
export const LibraryContext = createContext<Library | null>(null);
export const StatusContext = createContext<GraphStatus | null>(null);

function provided<Value>(value: Value | null): Value {
  if (value === null) {
    throw new Error("This component belongs inside the audience editor");
  }
  return value;
}

export const useActions = (): EditorActions => provided(use(ActionsContext));
export const useLibrary = (): Library => provided(use(LibraryContext));
export const useStatus = (): GraphStatus => provided(use(StatusContext));
