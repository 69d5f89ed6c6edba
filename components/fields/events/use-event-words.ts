import { useTranslations } from "next-intl";
import { useMemo } from "react";
import { type ConditionOf, hasBounds, type PropertyTest, type Step } from "@/server/shared/rule";
import { useValueWords } from "../values/use-value-words";
import type { Period } from "./period-fields";
import { isDateRange } from "./steps";

export function measureOf({ measure = "count" }: ConditionOf<"event">): {
  kind: "count" | "sum" | "distinct";
  property?: string;
} {
  if (measure === "count") return { kind: "count" };
  return "sum" in measure
    ? { kind: "sum", property: measure.sum }
    : { kind: "distinct", property: measure.distinct };
}

interface EventWords {
  /** "purchase (category is toys)". */
  step(step: Step): string;
  /** A node's title, and what is asked of it. */
  condition(condition: ConditionOf<"event" | "sequence">): [title: string, detail: string];
}

export function useEventWords(): EventWords {
  const t = useTranslations("eventFields.words");
  const words = useValueWords();

  return useMemo(() => {
    const joined = (parts: string[]): string => parts.filter(Boolean).join(t("comma"));

    function describeTest({ property: own, lookup, in: values, ...bounds }: PropertyTest): string {
      const property = lookup ? `${own} → ${lookup.column}` : own;
      const verb = bounds.caseSensitive ? "isExactly" : "is";
      return joined([
        values ? t(verb, { property, values: words.anyOf(values, String) || "…" }) : "",
        values && !hasBounds(bounds)
          ? ""
          : `${property} ${words.range(bounds, isDateRange(bounds)) || "…"}`,
      ]);
    }

    function step({ event, where = [] }: Step): string {
      return where.length > 0
        ? t("step", { event, tests: joined(where.map(describeTest)) })
        : event;
    }

    function describePeriod({ from, to }: Period): string {
      return typeof from === "object" && from.daysAgo >= 0 && to === undefined
        ? t("recent", { days: from.daysAgo })
        : words.range({ gte: from, lt: to }, true);
    }

    function describeAmount(condition: ConditionOf<"event">): string {
      const { kind, property = "" } = measureOf(condition);
      const { gt, gte, lt, lte } = condition;
      return hasBounds(condition)
        ? t(kind, {
            range: words.range(condition, false),
            property,
            last: Number(lte ?? lt ?? gte ?? gt) || 0,
          })
        : t("once");
    }

    return {
      step,
      condition(condition) {
        const period = describePeriod(condition);
        if (condition.type === "event") {
          const tests = (condition.where ?? []).map(describeTest);
          const extent = [describeAmount(condition), period];
          // A node has little room, so a test on a lookup column is shown in place of "at least
          // once".
          const isOfTopic = !hasBounds(condition) && condition.where?.some(({ lookup }) => lookup);
          return [condition.event, joined(isOfTopic ? [...tests, period] : [...extent, ...tests])];
        }
        const { steps, within } = condition;
        const span = t("within", { length: Number.parseInt(within, 10), unit: within.slice(-1) });
        return [steps.map(step).join(" → ") || t("sequence"), joined([span, period])];
      },
    };
  }, [t, words]);
}
