import { z } from "zod";
import { drawingSchema } from "@/server/shared/graph/drawing";

const draftSchema = z.object({
  name: z.string(),
  description: z.string(),
  drawing: drawingSchema,
  /** The version that the draft started from, or 0. Saving over a later one is a conflict. */
  expectedVersion: z.int(),
});
export type Draft = z.infer<typeof draftSchema>;

const keyOf = (audienceId: string | undefined): string => `corral.draft.${audienceId ?? "new"}`;

export function loadDraft(audienceId: string | undefined): Draft | undefined {
  try {
    return draftSchema.safeParse(JSON.parse(localStorage.getItem(keyOf(audienceId)) ?? "null"))
      .data;
  } catch {
    return undefined;
  }
}

/** Keeps the draft, or forgets it when there is none. False if the browser's storage is full or off. */
export function storeDraft(audienceId: string | undefined, draft: Draft | undefined): boolean {
  try {
    if (draft) {
      localStorage.setItem(keyOf(audienceId), JSON.stringify(draft));
    } else {
      localStorage.removeItem(keyOf(audienceId));
    }
    return true;
  } catch {
    return false;
  }
}
