// The interpreters' calendar. It walks from day to day, so that it shares no arithmetic with Corral.
import type { RelativeDay } from "#shared/relative-days";

const DAY_MS = 86_400_000;
const isoOf = (day: number) => new Date(day * DAY_MS).toISOString().slice(0, 10);

const STARTS = {
  week: (day: number) => new Date(day * DAY_MS).toUTCString().startsWith("Mon"),
  month: (day: number) => isoOf(day).endsWith("-01"),
  quarter: (day: number) => /-(01|04|07|10)-01$/.test(isoOf(day)),
  year: (day: number) => isoOf(day).endsWith("-01-01"),
};

const known = new Map<string, number>();

export function dayFrom(today: number, bound: RelativeDay) {
  if ("daysAgo" in bound) return today - bound.daysAgo;
  if ("daysAhead" in bound) return today + bound.daysAhead;
  const { startOf, offset = 0 } = bound;
  const question = [today, startOf, offset].join();
  if (known.has(question)) return known.get(question);
  let day = today;
  while (!STARTS[startOf](day)) day--;
  for (let passed = 0; passed < Math.abs(offset); passed++) {
    do day += Math.sign(offset);
    while (!STARTS[startOf](day));
  }
  known.set(question, day);
  return day;
}

/** Whether the date, such as 1990-02-28, comes round in the days from today on. */
export function comesRound(date: string, today: number, withinDays: number) {
  const [first, last] = [isoOf(today), isoOf(today + withinDays)];
  const thisYear = Number(first.slice(0, 4));
  return [thisYear, thisYear + 1].some((year) => {
    const isLeap = new Date(Date.UTC(year, 1, 29)).getUTCDate() === 29;
    const own = `${year}${date.slice(4).replace("-02-29", isLeap ? "-02-29" : "-02-28")}`;
    return own >= first && own <= last;
  });
}
