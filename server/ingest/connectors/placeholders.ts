import type { RunWindow } from "#kernel/tasks/windows";
import { CorralError } from "#shared/errors";
import { isoDay, today } from "#shared/values";
import type { Query, Value } from "./rows";

export type Placeholders = Readonly<Record<string, Value>>;

const PLACEHOLDER = /\{\{\s*(\w+)\s*\}\}/g;
/** A value is bound, so quotes that someone puts around its place are not part of the text. */
const IN_SQL = /'\{\{\s*(\w+)\s*\}\}'|\{\{\s*(\w+)\s*\}\}/;

function moment(at: Date, timeZone: string): Value {
  // Sweden writes dates as ISO does.
  const [day, time, zone = ""] = at
    .toLocaleString("sv", { timeZone, timeZoneName: "longOffset" })
    .split(" ");
  return { at, local: `${day} ${time}`, offset: zone.slice(3).replace("−", "-") || "+00:00" };
}

export function placeholdersOf({ start, end }: RunWindow, timeZone: string): Placeholders {
  const day = isoDay(today(start, timeZone));
  return {
    start: moment(start, timeZone),
    end: moment(end, timeZone),
    startUtc: moment(start, "UTC"),
    endUtc: moment(end, "UTC"),
    day,
    dayDigits: day.replaceAll("-", ""),
  };
}

function lookUp(placeholders: Placeholders, name: string): Value {
  if (Object.hasOwn(placeholders, name)) return placeholders[name] as Value;
  throw new CorralError("source.unknownPlaceholder", {
    name,
    known: Object.keys(placeholders).join(", "),
  });
}

export function bindQuery(text: string, placeholders: Placeholders): Query {
  const parts = text.replace(/;\s*$/, "").split(IN_SQL);
  const texts = parts.filter((_, index) => index % 3 === 0);
  const names = texts
    .slice(1)
    .map((_, index) => parts[3 * index + 1] ?? parts[3 * index + 2] ?? "");
  return { texts, values: names.map((name) => lookUp(placeholders, name)) };
}

export function fillPath(path: string, placeholders: Placeholders): string {
  return path.replace(PLACEHOLDER, (_, name: string) => {
    const value = lookUp(placeholders, name);
    return typeof value === "string" ? value : value.local;
  });
}
