import { useWindowEvent } from "@mantine/hooks";
import { duplicate, extract, paste, readClipboard } from "../graph/clipboard";
import { remove, toggleOff } from "../graph/edits";
import type { History } from "../graph/history";
import type { EditorActions } from "./editor-state";
import { focusCanvas, focusPalette } from "./focus";

/** As listed in the help. Each action is a key under `canvas.tools`. */
export const SHORTCUTS = [
  ["search", "/"],
  ["add", "Enter"],
  ["move", "Tab"],
  ["editNode", "Enter"],
  ["back", "Esc"],
  ["selectMore", "Shift + Space"],
  ["selectAll", "Ctrl/⌘ A"],
  ["nudge", "← ↑ → ↓"],
  ["copyPaste", "Ctrl/⌘ C, X, V"],
  ["duplicate", "Ctrl/⌘ D"],
  ["toggle", "Ctrl/⌘ E"],
  ["remove", "Delete"],
  ["undo", "Ctrl/⌘ Z"],
  ["redo", "Ctrl/⌘ Shift Z"],
  ["save", "Ctrl/⌘ S"],
] as const;

const TEXT_FIELD = "textarea, input:not([type=checkbox], [type=radio])";

function within(event: Event, selector: string): boolean {
  return event.target instanceof Element && event.target.closest(selector) !== null;
}

export function useShortcuts(
  { drawing, selection }: History,
  { dispatch, edit, select }: EditorActions,
  save: () => void,
): void {
  function commandFor(event: KeyboardEvent): (() => void) | undefined {
    const key = `${event.ctrlKey || event.metaKey ? "mod+" : ""}${event.key?.toLowerCase()}`;
    const typing = within(event, TEXT_FIELD);
    if (key === "mod+s") {
      return save;
    }
    if (
      key === "escape" &&
      within(event, "[data-inspector]") &&
      !within(event, "[aria-expanded=true]")
    ) {
      return () => focusCanvas(selection[0]);
    }
    // A new node's empty search box has the focus, and has nothing of its own to undo.
    if (
      !typing ||
      (within(event, "[data-inspector]") && (event.target as HTMLInputElement).value === "")
    ) {
      if (key === "mod+z") {
        return () => dispatch({ type: event.shiftKey ? "redo" : "undo" });
      }
      if (key === "mod+y") {
        return () => dispatch({ type: "redo" });
      }
    }
    if (typing) {
      return undefined;
    }
    switch (key) {
      case "/":
        return focusPalette;
      case "mod+a":
        return () => select(drawing.nodes.map(({ id }) => id));
      case "mod+d":
        return () => edit((current) => duplicate(current, selection));
      case "mod+e":
        return () => edit((current) => toggleOff(current, selection));
      case "delete":
      case "backspace":
        if (event.target !== document.body && !within(event, "[data-canvas]")) {
          return undefined;
        }
        return () => {
          edit((current) => remove(current, selection));
          focusCanvas();
        };
      default:
        return undefined;
    }
  }

  useWindowEvent("keydown", (event) => {
    const command =
      event.isComposing || within(event, "[role=dialog], [role=menu]")
        ? undefined
        : commandFor(event);
    if (command) {
      event.preventDefault();
      command();
    }
  });

  // Clipboard events go to wherever the caret last was, which need not be what has the focus.
  const isForText = (): boolean =>
    document.activeElement?.closest(`${TEXT_FIELD}, [role=dialog]`) != null;

  function copy(event: ClipboardEvent): void {
    const piece =
      isForText() || window.getSelection()?.toString() ? undefined : extract(drawing, selection);
    if (!piece) {
      return;
    }
    event.preventDefault();
    event.clipboardData?.setData("text/plain", JSON.stringify(piece));
    if (event.type === "cut") {
      edit((current) => remove(current, selection));
    }
  }
  useWindowEvent("copy", copy);
  useWindowEvent("cut", copy);

  useWindowEvent("paste", (event: ClipboardEvent) => {
    const piece = isForText()
      ? undefined
      : readClipboard(event.clipboardData?.getData("text/plain") ?? "");
    if (piece) {
      event.preventDefault();
      edit((current) => paste(current, piece));
    }
  });
}
