import { useLocale, useTranslations } from "next-intl";
import { useMemo } from "react";
import type { CalendarUnit } from "@/server/shared/relative-days";
import type { Bound, Bounds } from "@/server/shared/rule";
import { type TextTests, textTestsOf } from "@/server/shared/text-tests";
import { useFormat } from "../../ui/use-format";
import { daysBack, periodBetween } from "./relative";

const VALUES_NAMED = 4;

interface ValueWords {
  /** "Beijing or Shanghai", cut short after a few. */
  anyOf<Value>(values: readonly Value[], nameOf: (value: Value) => string): string;
  /** "at least 18 and under 30". */
  range(bounds: Bounds, isDate: boolean): string;
  /** "30 days ago". */
  day(day: Bound): string;
  /** "last month". */
  period(unit: CalendarUnit, offset: number): string;
  /** "starts with “SW”". */
  texts(tests: TextTests): string[];
}

export function useValueWords(): ValueWords {
  const t = useTranslations("valueFields.words");
  const locale = useLocale();
  const format = useFormat();

  return useMemo(() => {
    const alternatives = new Intl.ListFormat(locale, { type: "disjunction" });
    const list = new Intl.ListFormat(locale, { type: "conjunction", style: "narrow" });

    const relative = new Intl.RelativeTimeFormat(locale, { numeric: "auto" });
    const period = (unit: CalendarUnit, offset: number): string => relative.format(offset, unit);
    function startOf(unit: CalendarUnit, offset: number): string {
      return t(Math.abs(offset) <= 1 ? "startOf" : "startOfOther", {
        unit,
        period: period(unit, offset),
      });
    }

    function describeBound(bound: Bound, isDate: boolean): string {
      if (typeof bound === "object") {
        if ("startOf" in bound) return startOf(bound.startOf, bound.offset ?? 0);
        const days = daysBack(bound) ?? 0;
        return days < 0 ? t("daysAhead", { days: -days }) : t("daysAgo", { days });
      }
      if (typeof bound === "number") {
        return bound.toLocaleString(locale, { maximumFractionDigits: 20 });
      }
      const isDay =
        isDate && /^\d{4}-\d\d-\d\d$/.test(bound) && new Date(bound).toJSON()?.startsWith(bound);
      return isDay ? format.date(bound) : bound;
    }

    return {
      day: (day) => describeBound(day, true),
      period,
      texts: (tests) =>
        textTestsOf(tests).map(([operator, part]) => t(operator, { part: part || "…" })),
      anyOf(values, nameOf) {
        const named = values.slice(0, VALUES_NAMED).map(nameOf);
        const more = values.length - named.length;
        return more > 0
          ? t("orMore", { values: list.format(named), more })
          : alternatives.format(named);
      },
      range(bounds, isDate) {
        const { gt, gte, lt, lte } = bounds;
        const [since = 0, until = 0] = [daysBack(gt), daysBack(lte)];
        if (daysBack(lte) === 0 && since > 1 && (gte ?? lt) === undefined) {
          return t("lastDays", { days: since });
        }
        if (daysBack(gte) === 0 && until < 0 && (gt ?? lt) === undefined) {
          return t("nextDays", { days: -until });
        }
        const whole = (gt ?? lte) === undefined && periodBetween(gte, lt);
        if (whole && Math.abs(whole.offset) <= 1) return period(whole.unit, whole.offset);
        if (!isDate && gte !== undefined && gte === lte && (gt ?? lt) === undefined) {
          return t("number.exactly", { bound: describeBound(gte, isDate) });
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
