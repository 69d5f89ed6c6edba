// The windows of a behaviour tag. Each is a short text, since several of them become the values of a dimension.
import { CALENDAR_UNITS, type CalendarUnit, resolveDay } from "./relative-days";
import { dayNumber } from "./values";

export type Window =
  /** From the start of the day `from` days ago, until the start of the day `to` days ago or else until now. */
  | { readonly type: "days"; readonly from: number; readonly to?: number | undefined }
  /** A whole period, or with `ago` 0 the current one so far. */
  | { readonly type: "calendar"; readonly unit: CalendarUnit; readonly ago: number }
  /** ISO dates, both included. */
  | { readonly type: "dates"; readonly first: string; readonly last: string };

const DAYS = /^([1-9]\d{0,3})d(?:-([1-9]\d{0,3})d)?$/;
const NEAR_PERIOD = /^(this|last)_(\w+)$/;
const FAR_PERIOD = /^([2-9]|[1-9]\d)_(\w+)s_ago$/;

/** Nothing if the text is no window, or one that ends before it begins. */
export function readWindow(text: string): Window | undefined {
  const [, from, to] = DAYS.exec(text) ?? [];
  if (from) {
    const window = { type: "days", from: Number(from), to: to ? Number(to) : undefined } as const;
    return window.from > (window.to ?? 0) ? window : undefined;
  }
  const [, when, named] = NEAR_PERIOD.exec(text) ?? FAR_PERIOD.exec(text) ?? [];
  const unit = CALENDAR_UNITS.find((own) => own === named);
  if (unit) {
    return {
      type: "calendar",
      unit,
      ago: when === "this" ? 0 : when === "last" ? 1 : Number(when),
    };
  }
  const [first = "", last = "", ...others] = text.split("..");
  const areDays = dayNumber(first) !== undefined && dayNumber(last) !== undefined;
  return areDays && first <= last && others.length === 0
    ? { type: "dates", first, last }
    : undefined;
}

export function writeWindow(window: Window): string {
  switch (window.type) {
    case "days":
      return window.to ? `${window.from}d-${window.to}d` : `${window.from}d`;
    case "calendar": {
      const { unit, ago } = window;
      return ago > 1 ? `${ago}_${unit}s_ago` : `${ago === 0 ? "this" : "last"}_${unit}`;
    }
    case "dates":
      return `${window.first}..${window.last}`;
  }
}

/** The window's first day and the day after its last, as days since 1970. One that runs until now has no `to`. */
export function daysOf(window: Window, today: number): { from: number; to: number | undefined } {
  switch (window.type) {
    case "days":
      return { from: today - window.from, to: window.to && today - window.to };
    case "calendar": {
      const { unit, ago } = window;
      const startOf = (offset: number): number => resolveDay({ startOf: unit, offset }, today);
      return { from: startOf(-ago), to: ago === 0 ? undefined : startOf(1 - ago) };
    }
    case "dates":
      return { from: dayNumber(window.first) ?? 0, to: (dayNumber(window.last) ?? 0) + 1 };
  }
}
