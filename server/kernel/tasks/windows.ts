// A run's window reaches from one moment of its schedule to the next, and is due when it ends.
import { z } from "zod";
import { lastMoments, nextMoment } from "./cron";

export interface RunWindow {
  readonly start: Date;
  readonly end: Date;
}

const moment = z.codec(z.iso.datetime(), z.date(), {
  decode: (text) => new Date(text),
  encode: (date) => date.toISOString(),
});

/** A window as a job's input holds it. */
export const storedWindowSchema = z.object({ start: moment, end: moment });

/** A task without a schedule has windows of a day. */
export const DAILY = "0 0 * * *";

/** The last window that has ended. */
export function lastWindow(cron: string | null, timeZone: string, now: Date): RunWindow {
  const [end = now, start = end] = lastMoments(cron ?? DAILY, timeZone, now, 2);
  return { start, end };
}

/** The first `limit` windows that end after `after`, and no later than `until`. */
export function windowsBetween(
  cron: string | null,
  timeZone: string,
  after: Date,
  until: Date,
  limit: number,
): RunWindow[] {
  const windows: RunWindow[] = [];
  let start = lastWindow(cron, timeZone, after).end;
  while (windows.length < limit) {
    const end = nextMoment(cron ?? DAILY, timeZone, start);
    if (!end || end > until) break;
    windows.push({ start, end });
    start = end;
  }
  return windows;
}

export function lengthOf({ start, end }: RunWindow): number {
  return end.getTime() - start.getTime();
}

/** For a run that no moment of the schedule has called for: a window of the usual length that ends now. */
export function windowUpTo(cron: string | null, timeZone: string, now: Date): RunWindow {
  return { start: new Date(now.getTime() - lengthOf(lastWindow(cron, timeZone, now))), end: now };
}
