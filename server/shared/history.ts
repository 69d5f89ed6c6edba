// A tag's past values.
import { z } from "zod";

/** Each day on which a tag changed is a table of its own in the engine, so the days of all tags are limited too. */
export const HISTORY_LIMITS = { days: 730, daysOfAllTags: 5000, movementValues: 12 } as const;

export const historySchema = z.object({
  days: z.int().describe("How many days back it is kept"),
  from: z.iso.date().describe("The earliest day that can be asked for"),
  daysKnown: z.int().describe("How many days ago that is"),
});
export type History = z.infer<typeof historySchema>;

export const historyEditSchema = z.strictObject({
  key: z.string(),
  days: z
    .int()
    .min(1)
    .max(HISTORY_LIMITS.days)
    .nullable()
    .describe("Null switches it off, and drops what was kept"),
});
export type HistoryEdit = z.infer<typeof historyEditSchema>;

export const pastValuesSchema = z.object({
  tag: z.string(),
  until: z.iso.date().describe("The last day at whose end the user had them"),
  values: z.array(z.string()),
});
export type PastValues = z.infer<typeof pastValuesSchema>;
