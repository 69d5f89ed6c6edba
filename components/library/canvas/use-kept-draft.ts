import { useEffect, useRef, useState } from "react";
import { type Draft, forgetDraft, newDraftKey, storeDraft } from "../audiences/drafts";

const HOLDING_MS = 20_000;

export interface KeptDraft {
  /** False when the browser could not store it. */
  isKept: boolean;
  /** Deletes the draft. Call it as the canvas closes, after its work was saved or discarded. */
  forget(): void;
}

/** Keeps unsaved work in the browser's storage. `takenFrom` is the key of the draft that the canvas opened with. */
export function useKeptDraft(
  prefix: string,
  draft: Draft | undefined,
  takenFrom: string | undefined,
): KeptDraft {
  const [key] = useState(() => newDraftKey(prefix));
  const [isKept, setKept] = useState(true);
  const earlierKey = useRef(takenFrom);
  const isForgotten = useRef(false);

  useEffect(() => {
    if (!draft) return forgetDraft(key);
    const store = (isHeld: boolean): boolean =>
      isForgotten.current || storeDraft(prefix, key, draft, isHeld);
    const isStored = store(true);
    setKept(isStored);
    if (isStored && earlierKey.current) {
      forgetDraft(earlierKey.current);
      earlierKey.current = undefined;
    }

    const holding = setInterval(() => store(true), HOLDING_MS);
    const listening = new AbortController();
    const options = { signal: listening.signal };
    window.addEventListener("pagehide", () => store(false), options);
    // A tab that was duplicated from this one takes the draft along.
    window.addEventListener("storage", (event) => event.key === key && store(true), options);
    return () => {
      clearInterval(holding);
      listening.abort();
      store(false);
    };
  }, [prefix, key, draft]);

  return {
    isKept,
    forget() {
      isForgotten.current = true;
      forgetDraft(key);
      if (earlierKey.current) forgetDraft(earlierKey.current);
    },
  };
}
