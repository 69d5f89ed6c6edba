import { type Drawing, edgeId } from "@/server/shared/graph/drawing";

const MOST_UNDOS = 200;

/** An edit that made nodes, which are then selected and brought into view. */
export interface Addition {
  drawing: Drawing;
  added: string[];
}
export type Edit = (drawing: Drawing) => Drawing | Addition;

export interface History {
  past: Drawing[];
  drawing: Drawing;
  future: Drawing[];
  /** IDs of nodes and edges. */
  selection: string[];
  added: string[];
  mergeKey?: string;
}

export type HistoryAction =
  /** Edits in a row with the same `mergeKey`, such as keystrokes in one field, are undone as one. */
  | { type: "edit"; edit: Edit; mergeKey?: string }
  | { type: "select"; select(selection: string[]): string[] }
  | { type: "undo" | "redo" };

export function startHistory(drawing: Drawing): History {
  return { past: [], drawing, future: [], selection: [], added: [] };
}

function showing(history: History, drawing: Drawing): History {
  const present = new Set([...drawing.nodes.map(({ id }) => id), ...drawing.edges.map(edgeId)]);
  const selection = history.selection.every((id) => present.has(id))
    ? history.selection
    : history.selection.filter((id) => present.has(id));
  return { ...history, drawing, selection, mergeKey: undefined };
}

export function reduceHistory(history: History, action: HistoryAction): History {
  const { past, drawing, future } = history;
  switch (action.type) {
    case "select":
      return { ...history, selection: action.select(history.selection), mergeKey: undefined };
    case "undo": {
      const previous = past.at(-1);
      return previous
        ? { ...showing(history, previous), past: past.slice(0, -1), future: [drawing, ...future] }
        : history;
    }
    case "redo": {
      const [next, ...later] = future;
      return next
        ? { ...showing(history, next), past: [...past, drawing], future: later }
        : history;
    }
    case "edit": {
      const outcome = action.edit(drawing);
      if (outcome === drawing) {
        return history;
      }
      const merges = action.mergeKey !== undefined && action.mergeKey === history.mergeKey;
      return {
        ...("added" in outcome
          ? { ...history, ...outcome, selection: outcome.added }
          : showing(history, outcome)),
        past: merges ? past : [...past, drawing].slice(-MOST_UNDOS),
        future: [],
        mergeKey: action.mergeKey,
      };
    }
  }
}
