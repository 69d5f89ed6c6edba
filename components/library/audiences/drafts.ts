import { randomId } from "@mantine/hooks";
import { z } from "zod";
import { drawingSchema } from "@/server/shared/graph/drawing";
import { useVisitor } from "../../ui/visitor";

const draftSchema = z.object({
  name: z.string(),
  description: z.string(),
  drawing: drawingSchema,
  /** The version that the draft started from, or 0. Saving over a later one is a conflict. */
  expectedVersion: z.int(),
});
export type Draft = z.infer<typeof draftSchema>;

const storedSchema = draftSchema.extend({
  /** When the draft's tab last reported that it is open. Unset once the tab has left the draft. */
  heldAt: z.number().optional(),
  storedAt: z.number().default(0),
});

/** A browser wakes a tab in the background about once a minute. */
const ABANDONED_AFTER_MS = 150_000;

/** What the keys of an audience's drafts start with. People may share a browser, so each account has its own. */
export function useDraftPrefix(audienceId: string | undefined): string {
  return `corral.draft.${useVisitor().id}.${audienceId ?? "new"}`;
}

/** Each open canvas writes under a key of its own, so that none can overwrite or delete another's work. */
export function newDraftKey(prefix: string): string {
  return `${prefix}.${randomId("")}`;
}

function readStored(key: string): z.infer<typeof storedSchema> | undefined {
  try {
    return storedSchema.safeParse(JSON.parse(localStorage.getItem(key) ?? "null")).data;
  } catch {
    return undefined;
  }
}

export interface FoundDraft {
  key: string;
  draft: Draft;
}

/** The draft that this tab had last, or else the newest that no open tab holds. */
export function findDraft(prefix: string): FoundDraft | undefined {
  try {
    const own = sessionStorage.getItem(prefix);
    const candidates = Object.keys(localStorage).flatMap((key) => {
      const stored = key.startsWith(prefix) ? readStored(key) : undefined;
      if (!stored) return [];
      const { heldAt = 0, storedAt, ...draft } = stored;
      const isFree = key === own || heldAt < Date.now() - ABANDONED_AFTER_MS;
      return isFree ? { key, draft, rank: key === own ? Number.MAX_VALUE : storedAt } : [];
    });
    return candidates.sort((left, right) => right.rank - left.rank)[0];
  } catch {
    return undefined;
  }
}

/** Stores it as this tab's. False if the browser's storage is full or off. */
export function storeDraft(prefix: string, key: string, draft: Draft, isHeld: boolean): boolean {
  try {
    const storedAt = Date.now();
    localStorage.setItem(
      key,
      JSON.stringify({ ...draft, storedAt, heldAt: isHeld ? storedAt : undefined }),
    );
    sessionStorage.setItem(prefix, key);
    return true;
  } catch {
    return false;
  }
}

function forgetWhere(isUnwanted: (key: string) => boolean): void {
  try {
    for (const key of Object.keys(localStorage).filter(isUnwanted)) localStorage.removeItem(key);
  } catch {
    // With the storage switched off, there is none to forget.
  }
}

export function forgetDraft(key: string): void {
  forgetWhere((stored) => stored === key);
}

/** Removes all drafts of an audience, once it has been deleted. */
export function forgetDrafts(prefix: string): void {
  forgetWhere((stored) => stored.startsWith(prefix));
}
