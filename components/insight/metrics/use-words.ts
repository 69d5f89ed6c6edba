import { useLocale, useTranslations } from "next-intl";
import { EVERY_MINUTE, type MetricColumn, type MetricDefinition } from "@/server/shared/metrics";
import { useFormat } from "../../ui/use-format";

export const METRIC_POLL_MS = 5000;

export const INTERVALS = {
  minute: EVERY_MINUTE,
  fiveMinutes: "*/5 * * * *",
  quarter: "*/15 * * * *",
  hour: "0 * * * *",
  day: "0 0 * * *",
  never: null,
} as const;
export type Interval = keyof typeof INTERVALS;

export function intervalOf(cron: string | null): Interval | undefined {
  return (Object.keys(INTERVALS) as Interval[]).find((name) => INTERVALS[name] === cron);
}

export function isNumeric({ type }: MetricColumn): boolean {
  return type === "integer" || type === "number";
}

interface MetricWords {
  kind(definition: MetricDefinition): string;
  interval(cron: string | null): string;
  delay(seconds: number | null): string;
  /** A key, or one of a row's values. */
  cell(value: unknown, column: MetricColumn): string;
}

export function useMetricWords(): MetricWords {
  const t = useTranslations("metrics");
  const locale = useLocale();
  const format = useFormat();
  return {
    kind: ({ perUser, rankBy }) =>
      t(`kinds.${perUser ? "features" : rankBy ? "ranking" : "chart"}`),
    interval(cron) {
      const name = intervalOf(cron);
      return name ? t(`intervals.${name}`) : String(cron);
    },
    delay(seconds) {
      if (seconds === null) return "–";
      return seconds < 120
        ? t("seconds", { seconds: format.decimal(seconds, seconds < 10 ? 1 : 0) })
        : format.duration(seconds);
    },
    cell(value, { type }) {
      if (value === null || value === undefined) return "–";
      if (typeof value === "number") {
        return value.toLocaleString(
          locale,
          Math.abs(value) < 1 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 2 },
        );
      }
      if (type === "time") return format.dateTime(String(value));
      if (Array.isArray(value) && value.every((item) => typeof item !== "object"))
        return value.join(", ");
      return typeof value === "object" ? JSON.stringify(value) : String(value);
    },
  };
}
