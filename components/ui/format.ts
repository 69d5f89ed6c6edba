export interface Format {
  /** Every digit: 1,234,567. A dash stands for a number that is missing. */
  count(value: number | null | undefined): string;
  /** 1.2M, or 123.5万 in Chinese. */
  compact(value: number): string;
  /** What to put beside every digit for a reader who counts in 万 and 亿, not thousands: 约 1.2亿. */
  spoken(value: number): string | undefined;
  decimal(value: number, digits?: number): string;
  /** A fraction as a percentage. Only none and all are shown as 0% and 100%. */
  percent(fraction: number): string;
  /** `part` as a percentage of `whole`, or a dash when there is no whole. */
  share(part: number, whole: number): string;
  bytes(value: number): string;
  /** A calendar day (`2024-03-05`) as it is, or the day of an instant in the reader's zone. */
  date(iso: string): string;
  /** A dash stands for a missing time, here and in `relative`. */
  dateTime(iso: string | null | undefined): string;
  /** "3 minutes ago", "in 7 days". */
  relative(iso: string | null | undefined, now?: number): string;
  /** In its largest unit: "3 minutes". */
  duration(seconds: number): string;
}

const BYTE_UNITS = ["B", "kB", "MB", "GB", "TB"];
const TIME_UNITS = [
  ["year", 365 * 86_400],
  ["month", 30 * 86_400],
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
] as const;

export function createFormat(locale: string): Format {
  const whole = new Intl.NumberFormat(locale);
  const compact = new Intl.NumberFormat(locale, { notation: "compact", maximumFractionDigits: 1 });
  const percentage = new Intl.NumberFormat(locale, { style: "percent", maximumFractionDigits: 1 });
  const day = new Intl.DateTimeFormat(locale, { dateStyle: "medium" });
  const calendarDay = new Intl.DateTimeFormat(locale, { dateStyle: "medium", timeZone: "UTC" });
  const moment = new Intl.DateTimeFormat(locale, { dateStyle: "medium", timeStyle: "short" });
  const distance = new Intl.RelativeTimeFormat(locale, { numeric: "auto" });

  function decimal(value: number, digits = 1): string {
    return value.toLocaleString(locale, {
      minimumFractionDigits: digits,
      maximumFractionDigits: digits,
    });
  }

  function percent(fraction: number): string {
    if (fraction > 0 && fraction < 0.001) {
      return `<${percentage.format(0.001)}`;
    }
    if (fraction > 0.999 && fraction < 1) {
      return `>${percentage.format(0.999)}`;
    }
    return percentage.format(fraction);
  }

  return {
    count: (value) => (value === null || value === undefined ? "–" : whole.format(value)),
    compact: (value) => compact.format(value),
    spoken: (value) =>
      locale === "zh" && value >= 10_000 ? `约 ${compact.format(value)}` : undefined,
    decimal,
    percent,
    share: (part, total) => (total > 0 ? percent(part / total) : "–"),
    bytes(value) {
      const power = Math.min(Math.floor(Math.log10(Math.max(value, 1)) / 3), BYTE_UNITS.length - 1);
      return `${decimal(value / 1000 ** power, power === 0 ? 0 : 1)} ${BYTE_UNITS[power]}`;
    },
    date: (iso) => (iso.includes("T") ? day : calendarDay).format(new Date(iso)),
    dateTime: (iso) => (iso ? moment.format(new Date(iso)) : "–"),
    duration(seconds) {
      const [unit, length] = TIME_UNITS.find(([, own]) => seconds >= own) ?? ["second", 1];
      return Math.round(seconds / length).toLocaleString(locale, {
        style: "unit",
        unit,
        unitDisplay: "long",
      });
    },
    relative(iso, now = Date.now()) {
      if (!iso) return "–";
      const seconds = (new Date(iso).getTime() - now) / 1000;
      const unit = TIME_UNITS.find(([, length]) => Math.abs(seconds) >= length);
      return unit
        ? distance.format(Math.round(seconds / unit[1]), unit[0])
        : distance.format(Math.trunc(seconds), "second");
    },
  };
}
