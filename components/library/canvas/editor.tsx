import { type ReactNode, useEffect, useMemo, useReducer, useState } from "react";
import type { AudienceSummary } from "@/server/shared/audiences";
import { LibraryContext, useLibraryQueries } from "../../fields/library";
import { type Draft, findDraft, useDraftPrefix } from "../audiences/drafts";
import classes from "./editor.module.css";
import { Flow } from "./flow/flow";
import { reduceHistory, startHistory } from "./graph/history";
import { Header } from "./header";
import { Palette } from "./palette";
import { SidePanel } from "./panel/side-panel";
import { CountScope } from "./parts/live-count";
import { ActionsContext, type EditorActions, StatusContext } from "./state/editor-state";
import { focusInspector } from "./state/focus";
import { useGraphStatus } from "./state/use-graph-status";
import { useShortcuts } from "./state/use-shortcuts";
import { useSaving } from "./use-saving";

interface EditorProps {
  /** Unset for one that has not been saved yet. */
  audience: AudienceSummary | undefined;
  saved: Draft;
  /** Set after a draft was discarded, so that no other is opened in its place. */
  isAfresh: boolean;
  onDiscard(): void;
}

export function Editor({ audience, saved, isAfresh, onDiscard }: EditorProps): ReactNode {
  const audienceId = audience?.id;
  const prefix = useDraftPrefix(audienceId);
  const [found] = useState(() => (isAfresh ? undefined : findDraft(prefix)));
  const start = found?.draft ?? saved;
  const [history, dispatch] = useReducer(reduceHistory, start.drawing, startHistory);
  const { drawing, selection, added } = history;
  const actions = useMemo(
    (): EditorActions => ({
      dispatch,
      edit: (edit, mergeKey) => dispatch({ type: "edit", edit, mergeKey }),
      select: (ids) => dispatch({ type: "select", select: () => ids }),
    }),
    [],
  );
  const { library, error, retry } = useLibraryQueries();
  const status = useGraphStatus(drawing, audienceId, library);
  const saving = useSaving({
    audienceId,
    saved,
    found,
    drawing,
    onWrongNode: (id) => actions.select([id]),
  });
  useShortcuts(history, actions, saving.save);

  function discard(): void {
    saving.forgetDraft();
    onDiscard();
  }

  useEffect(() => {
    if (added.length === 1) {
      focusInspector();
    }
  }, [added]);

  return (
    <ActionsContext value={actions}>
      <LibraryContext value={library}>
        <StatusContext value={status}>
          <div className={classes.editor}>
            <Header audience={audience} saving={saving} onDiscard={discard} />
            <Palette
              audienceId={audienceId}
              selectedId={selection.length === 1 ? selection[0] : undefined}
              error={error}
              onRetry={retry}
            />
            <CountScope>
              <Flow history={history} />
              <SidePanel
                selection={selection}
                description={saving.draft.description}
                onDescribe={saving.setDescription}
              />
            </CountScope>
          </div>
        </StatusContext>
      </LibraryContext>
    </ActionsContext>
  );
}
