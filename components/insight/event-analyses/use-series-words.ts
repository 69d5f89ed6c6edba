import { useQuery } from "@tanstack/react-query";
import { useLocale, useTranslations } from "next-intl";
import type { AnalysisScope, Interval, SeriesName } from "@/server/shared/analyses";
import { useValueLabel } from "../../fields/values/use-value-label";
import { useTRPC } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";

interface SeriesWords {
  nameOf(series: SeriesName): string;
  /** `words`, after the series' name if it is narrower than everyone. */
  within(series: SeriesName, words: string): string;
  period(day: string, interval: Interval): string;
  /** A sum, with the decimals that it has. */
  amount(value: number): string;
}

export function useSeriesWords({ breakdown }: AnalysisScope): SeriesWords {
  const t = useTranslations("eventAnalyses");
  const locale = useLocale();
  const format = useFormat();
  const labelOf = useValueLabel();
  const tags = useQuery(useTRPC().tags.list.queryOptions()).data?.tags;
  const tag =
    breakdown && "tag" in breakdown ? tags?.find(({ key }) => key === breakdown.tag) : undefined;
  const named =
    breakdown &&
    ("tag" in breakdown ? breakdown.tag : (breakdown.lookup?.column ?? breakdown.property));
  const subject = tag?.name ?? named ?? "";

  function partsOf({ audienceName, value, label }: SeriesName): string[] {
    const parts = audienceName === null ? [] : [audienceName];
    if (value === undefined) return parts;
    const shown = value === null ? t("noValue") : (label ?? labelOf(tag, value));
    return [...parts, t("seriesValue", { subject, value: shown })];
  }

  return {
    nameOf: (series) => partsOf(series).join(" · ") || t("everyone"),
    within: (series, words) => [...partsOf(series), words].join(" · "),
    period(day, interval) {
      if (interval === "day") return format.date(day);
      if (interval === "week") return t("weekOf", { day: format.date(day) });
      return new Date(day).toLocaleDateString(locale, {
        year: "numeric",
        month: "short",
        timeZone: "UTC",
      });
    },
    amount: (value) => value.toLocaleString(locale, { maximumFractionDigits: 4 }),
  };
}
