import { Cron } from "croner";
import { CorralError } from "#shared/errors";

/** The expression's first moment after `after`. */
export function nextMoment(cron: string, timeZone: string, after: Date): Date | null {
  return new Cron(cron, { timezone: timeZone, mode: "5-part" }).nextRun(after);
}

/** Its last moments up to and including `until`, latest first. */
export function lastMoments(cron: string, timeZone: string, until: Date, count: number): Date[] {
  const after = new Date(Math.floor(until.getTime() / 1000) * 1000 + 1000);
  return new Cron(cron, { timezone: timeZone, mode: "5-part" }).previousRuns(count, after);
}

export function checkCron(cron: string, timeZone: string): void {
  let next: Date | null;
  try {
    // The library takes text with a colon for one moment, which is no schedule.
    next = cron.includes(":") ? null : nextMoment(cron, timeZone, new Date());
  } catch (cause) {
    const reason = (cause as Error).message.replace(/^\w+: /, "");
    throw new CorralError("schedule.badCron", { cron, reason }, { cause });
  }
  if (!next) throw new CorralError("schedule.neverDue", { cron });
}
