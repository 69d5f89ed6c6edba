import { useTranslations } from "next-intl";
import { useMemo } from "react";
import {
  type ConditionOf,
  hasBounds,
  type PropertyTest,
  type RuleValue,
  readMeasure,
  type Step,
} from "@/server/shared/rule";
import { daysBack, startedBy } from "../values/relative";
import { useValueWords } from "../values/use-value-words";
import type { Period } from "./period-fields";
import { isDateRange } from "./steps";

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

    function describeTest(test: PropertyTest): string {
      const { lookup, has, caseSensitive } = test;
      const property = lookup ? `${test.property} → ${lookup.column}` : test.property;
      const listed = (verb: "is" | "isNot", values: RuleValue[] | undefined): string =>
        values
          ? t(caseSensitive ? `${verb}Exactly` : verb, {
              property,
              values: words.anyOf(values, String) || "…",
            })
          : "";
      const range = words.range(test, isDateRange(test));
      const parts = [
        listed("is", test.in),
        listed("isNot", test.notIn),
        ...words
          .texts(test)
          .map((text) => t(caseSensitive ? "withCase" : "plain", { property, text })),
        range && `${property} ${range}`,
        has === undefined ? "" : t(has ? "isSet" : "isNotSet", { property }),
      ];
      return joined(parts) || `${property} …`;
    }

    function step({ event, where = [] }: Step): string {
      return where.length > 0
        ? t("step", { event, tests: joined(where.map(describeTest)) })
        : event;
    }

    function describePeriod({ from, to }: Period): string {
      const [days = -1, start] = [daysBack(from), startedBy(from)];
      if (to === undefined && days >= 0) return t("recent", { days });
      if (to === undefined && start?.offset === 0) return words.period(start.unit, 0);
      return words.range({ gte: from, lt: to }, true);
    }

    function describeAmount(condition: ConditionOf<"event">): string {
      const [kind, property = ""] = readMeasure(condition.measure);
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
          const { event, occurrence } = condition;
          if (occurrence) {
            const amount = hasBounds(condition) ? describeAmount(condition) : "";
            return [t(occurrence, { event }), joined([...tests, amount, period]) || t("once")];
          }
          // A node has little room, so a test on a lookup column is shown in place of "at least
          // once".
          const isOfTopic = !hasBounds(condition) && condition.where?.some(({ lookup }) => lookup);
          return [condition.event, joined(isOfTopic ? [...tests, period] : [...extent, ...tests])];
        }
        const { steps, within, unless } = condition;
        const duration = t("duration", {
          length: Number.parseInt(within, 10),
          unit: within.slice(-1),
        });
        const span = unless
          ? t("unless", { step: step(unless), duration })
          : t("within", { duration });
        return [steps.map(step).join(" → ") || t("sequence"), joined([span, period])];
      },
    };
  }, [t, words]);
}
