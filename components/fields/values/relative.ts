import type { CalendarUnit } from "@/server/shared/relative-days";
import type { Bound } from "@/server/shared/rule";

/** For a bound that counts days from today. It is negative for a day ahead. */
export function daysBack(bound: Bound | undefined): number | undefined {
  if (typeof bound !== "object" || "startOf" in bound) return undefined;
  return "daysAgo" in bound ? bound.daysAgo : 0 - bound.daysAhead;
}

export interface CalendarPeriod {
  unit: CalendarUnit;
  offset: number;
}

export function startedBy(bound: Bound | undefined): CalendarPeriod | undefined {
  const isStart = typeof bound === "object" && "startOf" in bound;
  return isStart ? { unit: bound.startOf, offset: bound.offset ?? 0 } : undefined;
}

/** The week, month, quarter or year, if the bounds are just its start and the next one's. */
export function periodBetween(
  from: Bound | undefined,
  to: Bound | undefined,
): CalendarPeriod | undefined {
  const [start, end] = [startedBy(from), startedBy(to)];
  return start && end?.unit === start.unit && end.offset === start.offset + 1 ? start : undefined;
}
