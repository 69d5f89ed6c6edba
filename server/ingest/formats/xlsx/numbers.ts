// A workbook stores dates, times and percentages as plain numbers. Only a cell's format tells them apart.
import { type Spelling, spellNumber } from "../streams/csv";

export type NumberStyle =
  | { readonly type: "plain" | "percent" | "date" | "time" }
  | { readonly type: "padded"; readonly digits: number };

const DAY_MS = 86_400_000;
const DIGITS_KEPT = 15;
const LAST_DAY = 2_958_465;

// Formats that a workbook uses without defining them. Those from 27 to 58 are East Asian, and the last Thai.
const BUILT_IN = {
  percent: [9, 10],
  date: [
    14, 15, 16, 17, 22, 27, 28, 29, 30, 31, 36, 50, 51, 52, 53, 54, 55, 56, 57, 58, 71, 72, 73, 74,
    77, 81,
  ],
  time: [18, 19, 20, 21, 32, 33, 34, 35, 45, 46, 47, 75, 76, 78, 79, 80],
};

export function styleOf(id: number, code: string | undefined): NumberStyle {
  if (code === undefined) {
    return {
      type:
        (["percent", "date", "time"] as const).find((type) => BUILT_IN[type].includes(id)) ??
        "plain",
    };
  }
  // Without its literal text, colours and locale, and with only the part for positive numbers.
  const [symbols = ""] = code
    .replace(/"[^"]*"|[\\_*].|\[(?![hms]+\])[^\]]*\]|general/gi, "")
    .split(";");
  if (/[yd]/i.test(symbols)) return { type: "date" };
  if (/[hs]/i.test(symbols)) return { type: "time" };
  if (/m/i.test(symbols)) return { type: "date" };
  if (symbols.includes("%")) return { type: "percent" };
  return /^00+$/.test(symbols) ? { type: "padded", digits: symbols.length } : { type: "plain" };
}

/** As a spreadsheet shows it. Past 15 digits that is `1.23E+17`, which no ID may be. */
function plainText(value: number): string {
  const shown = Number(value.toPrecision(DIGITS_KEPT));
  return Math.abs(shown) < 10 ** DIGITS_KEPT ? String(shown) : shown.toExponential().toUpperCase();
}

function dateText(value: number, countsFrom1904: boolean): string {
  // Excel counts a 29 February 1900, which there never was.
  const daysTo1970 = countsFrom1904 ? 24_107 : value < 60 ? 25_568 : 25_569;
  return new Date(Math.round((value - daysTo1970) * DAY_MS))
    .toISOString()
    .replace(/(T00:00:00)?\.000Z$|Z$/, "");
}

function timeText(value: number): string {
  const seconds = Math.round((value * DAY_MS) / 1000);
  return [seconds / 3600, (seconds / 60) % 60, seconds % 60]
    .map((part) => String(Math.floor(part)).padStart(2, "0"))
    .join(":");
}

export function numberText(
  stored: string,
  style: NumberStyle | undefined,
  countsFrom1904: boolean,
  spelling: Spelling,
): string {
  const value = Number(stored);
  if (stored.trim() === "" || !Number.isFinite(value)) return stored;
  const isDay = value >= 0 && value < LAST_DAY + 1;
  if (style?.type === "date" && isDay)
    return value < 1 && !countsFrom1904 ? timeText(value) : dateText(value, countsFrom1904);
  if (style?.type === "time" && isDay) {
    // A whole date may be formatted to show only its time, but no duration is 27 years long.
    return value < 10_000 ? timeText(value) : dateText(value, countsFrom1904);
  }
  if (style?.type === "percent") return `${spellNumber(plainText(value * 100), spelling)}%`;
  const text = plainText(value);
  return style?.type === "padded" && /^\d+$/.test(text)
    ? text.padStart(style.digits, "0")
    : spellNumber(text, spelling);
}
