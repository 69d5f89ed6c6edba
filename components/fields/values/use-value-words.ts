import { useLocale, useTranslations } from "next-intl";
import { useMemo } from "react";
import type { Bound, Bounds } from "@/server/shared/rule";
import { useFormat } from "../../ui/use-format";

const VALUES_NAMED = 4;

interface ValueWords {
  /** "Beijing or Shanghai", cut short after a few. */
  anyOf<Value>(values: readonly Value[], nameOf: (value: Value) => string): string;
  /** "at least 18 and under 30". */
  range(bounds: Bounds, isDate: boolean): string;
}

export function useValueWords(): ValueWords {
  const t = useTranslations("valueFields.words");
  const locale = useLocale();
  const format = useFormat();

  return useMemo(() => {
    const alternatives = new Intl.ListFormat(locale, { type: "disjunction" });
    const list = new Intl.ListFormat(locale, { type: "conjunction", style: "narrow" });

    function describeBound(bound: Bound, isDate: boolean): string {
      if (typeof bound === "object") {
        return bound.daysAgo < 0
          ? t("daysAhead", { days: -bound.daysAgo })
          : t("daysAgo", { days: bound.daysAgo });
      }
      if (typeof bound === "number") {
        return bound.toLocaleString(locale, { maximumFractionDigits: 20 });
      }
      const isDay =
        isDate && /^\d{4}-\d\d-\d\d$/.test(bound) && new Date(bound).toJSON()?.startsWith(bound);
      return isDay ? format.date(bound) : bound;
    }

    return {
      anyOf(values, nameOf) {
        const named = values.slice(0, VALUES_NAMED).map(nameOf);
        const more = values.length - named.length;
        return more > 0
          ? t("orMore", { values: list.format(named), more })
          : alternatives.format(named);
      },
      range(bounds, isDate) {
        const { gt, gte, lt, lte } = bounds;
        const endsToday = typeof lte === "object" && lte.daysAgo === 0 && (gte ?? lt) === undefined;
        if (endsToday && typeof gt === "object" && gt.daysAgo > 1) {
          return t("lastDays", { days: gt.daysAgo });
        }
        const parts = (["gt", "gte", "lt", "lte"] as const).flatMap((side) => {
          const bound = bounds[side];
          return bound === undefined
            ? []
            : t(`${isDate ? "date" : "number"}.${side}`, { bound: describeBound(bound, isDate) });
        });
        return parts.join(t("and"));
      },
    };
  }, [t, locale, format]);
}
