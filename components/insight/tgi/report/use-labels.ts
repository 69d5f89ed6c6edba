import { useLocale, useTranslations } from "next-intl";
import type { Figures, ReportTag, TgiValue } from "@/server/shared/reports";
import { useFormat } from "../../../ui/use-format";

export interface Labels {
  tag(key: string): string;
  value(value: TgiValue): string;
  /** The tag and the value together. */
  trait(value: TgiValue): string;
  /** A dash stands for a figure that cannot be computed. */
  share(share: number | null | undefined): string;
  tgi(tgi: number | null | undefined): string;
  interval(figures: Figures | null | undefined): string;
}

/** Names come from the report, since a saved one outlives its tags. */
export function useLabels(tags: readonly Pick<ReportTag, "key" | "name" | "kind">[]): Labels {
  const t = useTranslations("tgi");
  const answers = useTranslations("ui");
  const format = useFormat();
  // A long-tailed value may be held by one member in 100,000, and still be a finding.
  const tiny = new Intl.NumberFormat(useLocale(), {
    style: "percent",
    maximumSignificantDigits: 2,
  });
  const byKey = new Map(tags.map((each) => [each.key, each]));
  const tag = (key: string): string => byKey.get(key)?.name ?? key;
  const tgi: Labels["tgi"] = (index) => (typeof index === "number" ? format.decimal(index) : "–");

  function value({ tag: key, value: text, label, range }: TgiValue): string {
    if (range?.gte !== undefined && range.lt !== undefined) {
      return t("between", { gte: range.gte, lt: range.lt });
    }
    const isAnswer = byKey.get(key)?.kind === "boolean" && (text === "yes" || text === "no");
    return label ?? (isAnswer ? answers(text) : text);
  }

  return {
    tag,
    value,
    tgi,
    trait: (each) => t("trait", { tag: tag(each.tag), value: value(each) }),
    share(share) {
      if (typeof share !== "number") return "–";
      return share < 0.01 ? tiny.format(share) : format.percent(share);
    },
    interval: (figures) =>
      typeof figures?.low === "number" ? `${tgi(figures.low)} – ${tgi(figures.high)}` : "–",
  };
}
