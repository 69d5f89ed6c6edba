// Days that are named from today, and so move with it.
import { z } from "zod";
import { periodStart } from "./periods";

export const MOST_DAYS = 36_500;
const MOST_PERIODS = 1200;
export const CALENDAR_UNITS = ["week", "month", "quarter", "year"] as const;
export type CalendarUnit = (typeof CALENDAR_UNITS)[number];

const daysSchema = z.int().min(-MOST_DAYS).max(MOST_DAYS);

export const relativeDaySchema = z.union([
  z.strictObject({ daysAgo: daysSchema }),
  z.strictObject({ daysAhead: daysSchema }),
  z.strictObject({
    startOf: z.enum(CALENDAR_UNITS),
    offset: z.int().min(-MOST_PERIODS).max(MOST_PERIODS).optional().describe("-1 is the last one"),
  }),
]);
export type RelativeDay = z.infer<typeof relativeDaySchema>;

const MONTHS_IN = { month: 1, quarter: 3, year: 12 } as const;

export function isRelativeDay(value: unknown): value is RelativeDay {
  const fields = ["daysAgo", "daysAhead", "startOf"];
  return typeof value === "object" && value !== null && fields.some((field) => field in value);
}

/** Both days are counted from 1970. */
export function resolveDay(day: RelativeDay, today: number): number {
  if ("daysAgo" in day) return today - day.daysAgo;
  if ("daysAhead" in day) return today + day.daysAhead;
  const { startOf, offset = 0 } = day;
  if (startOf === "week") return periodStart(today, "week", offset);
  const months = MONTHS_IN[startOf];
  const monthsSinceStart = new Date(today * 86_400_000).getUTCMonth() % months;
  return periodStart(today, "month", offset * months - monthsSinceStart);
}
