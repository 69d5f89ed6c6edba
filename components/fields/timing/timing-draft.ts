// The common schedules as choices, and back. Any other expression is kept as it was typed.
import type { Timing } from "@/server/shared/snapshots";

export const REPEATS = ["never", "hourly", "daily", "weekly", "monthly", "custom"] as const;
/** The last day that every month has. */
export const LAST_DAY = 28;

export interface TimingDraft {
  repeat: (typeof REPEATS)[number];
  /** Such as 06:30. */
  time: string;
  /** 0 is Sunday. */
  weekday: number;
  day: number;
  cron: string;
  onChange: boolean;
}

export function toTimingDraft({ cron, onChange }: Timing): TimingDraft {
  const blank = { time: "06:00", weekday: 1, day: 1, cron: cron ?? "", onChange };
  if (cron === null) return { ...blank, repeat: "never" };
  if (cron === "0 * * * *") return { ...blank, repeat: "hourly" };
  const [, minute, hour, day, weekday] =
    cron.match(/^(\d\d?) (\d\d?) (\*|\d\d?) \* (\*|[0-6])$/) ?? [];
  if (!minute || !hour) return { ...blank, repeat: "custom" };
  const timed = { ...blank, time: `${hour.padStart(2, "0")}:${minute.padStart(2, "0")}` };
  if (day === "*") {
    return weekday === "*"
      ? { ...timed, repeat: "daily" }
      : { ...timed, repeat: "weekly", weekday: Number(weekday) };
  }
  return weekday === "*" && Number(day) <= LAST_DAY
    ? { ...timed, repeat: "monthly", day: Number(day) }
    : { ...blank, repeat: "custom" };
}

/** The timing to save, or undefined while a field that the choice needs is empty. */
export function toTiming({
  repeat,
  time,
  weekday,
  day,
  cron,
  onChange,
}: TimingDraft): Timing | undefined {
  if (repeat === "never") return { cron: null, onChange };
  if (repeat === "hourly") return { cron: "0 * * * *", onChange };
  if (repeat === "custom") return cron.trim() ? { cron: cron.trim(), onChange } : undefined;
  if (!time) return undefined;
  const [hour, minute] = time.split(":").map(Number);
  const days = { daily: "* * *", weekly: `* * ${weekday}`, monthly: `${day} * *` }[repeat];
  return { cron: `${minute} ${hour} ${days}`, onChange };
}
