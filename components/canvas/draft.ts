import { z } from "zod";
import { drawingSchema } from "@/server/shared/graph/drawing";
import { useVisitor } from "../ui/visitor";

const draftSchema = z.object({
  name: z.string(),
  description: z.string(),
  drawing: drawingSchema,
  /** The version that the draft started from, or 0. Saving over a later one is a conflict. */
  expectedVersion: z.int(),
});
export type Draft = z.infer<typeof draftSchema>;

/** People may share a browser, so each account has its own drafts. */
export function useDraftKey(audienceId: string | undefined): string {
  return `corral.draft.${useVisitor().id}.${audienceId ?? "new"}`;
}

export function loadDraft(key: string): Draft | undefined {
  try {
    return draftSchema.safeParse(JSON.parse(localStorage.getItem(key) ?? "null")).data;
  } catch {
    return undefined;
  }
}

/** Keeps the draft, or forgets it when there is none. False if the browser's storage is full or off. */
export function storeDraft(key: string, draft: Draft | undefined): boolean {
  try {
    if (draft) {
      localStorage.setItem(key, JSON.stringify(draft));
    } else {
      localStorage.removeItem(key);
    }
    return true;
  } catch {
    return false;
  }
}
