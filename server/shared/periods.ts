// Calendar periods, as days since 1970.
import type { Interval } from "./analyses";

const DAY_MS = 86_400_000;

/** The first day of the period that is `count` periods after the one with `day` in it. */
export function periodStart(day: number, interval: Interval, count = 0): number {
  const date = new Date(day * DAY_MS);
  switch (interval) {
    case "day":
      return day + count;
    case "week":
      return day - ((date.getUTCDay() + 6) % 7) + 7 * count;
    case "month":
      return Date.UTC(date.getUTCFullYear(), date.getUTCMonth() + count) / DAY_MS;
  }
}
