import { createContext, type Dispatch, use } from "react";
import type { GraphCounts } from "@/server/shared/canvas";
import type { Graph } from "@/server/shared/graph/drawing";
import type { GraphReading } from "@/server/shared/graph/read-graph";
import type { Notice } from "@/server/shared/notices";
import type { Edit, HistoryAction } from "../graph/history";

export interface EditorActions {
  dispatch: Dispatch<HistoryAction>;
  edit(edit: Edit, mergeKey?: string): void;
  select(ids: string[]): void;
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
export const StatusContext = createContext<GraphStatus | null>(null);

function provided<Value>(value: Value | null): Value {
  if (value === null) {
    throw new Error("This component belongs inside the audience editor");
  }
  return value;
}

export const useActions = (): EditorActions => provided(use(ActionsContext));
export const useStatus = (): GraphStatus => provided(use(StatusContext));
