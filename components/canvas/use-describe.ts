import { useLocale, useTranslations } from "next-intl";
import { useMemo } from "react";
import { isCondition, type NodeContent } from "@/server/shared/graph/drawing";
import type { Bound, Condition, ConditionOf, RuleValue } from "@/server/shared/rule";
import type { Tag } from "@/server/shared/tags";
import { useFormat } from "../ui/use-format";
import { useValueLabel } from "../ui/use-value-label";
import { withoutMergedRepeats } from "../ui/value-identity";
import { useLibrary } from "./editor-state";

const VALUES_NAMED = 4;

export interface Description {
  /** The tag, audience or operator. */
  title: string;
  /** What is asked of it: "is Beijing or Shanghai". */
  detail: string;
  /** Both, as one phrase. */
  phrase: string;
}

/** Puts a node into the reader's words. */
export function useDescribe(): (content: NodeContent) => Description {
  const t = useTranslations("canvas");
  const locale = useLocale();
  const format = useFormat();
  const labelOf = useValueLabel();
  const library = useLibrary();

  return useMemo(() => {
    const anyOf = new Intl.ListFormat(locale, { type: "disjunction" });
    const list = new Intl.ListFormat(locale, { type: "conjunction", style: "narrow" });

    function describeValues(chosen: RuleValue[], tag: Tag | undefined): string {
      const values = withoutMergedRepeats(tag, chosen);
      if (values.length === 0) {
        return "";
      }
      const named = values.slice(0, VALUES_NAMED).map((value) => labelOf(tag, String(value)));
      const more = values.length - named.length;
      const text =
        more > 0 ? t("words.orMore", { values: list.format(named), more }) : anyOf.format(named);
      return t(tag?.multiple ? "words.includes" : "words.is", { values: text });
    }

    function describeBound(bound: Bound, isDate: boolean): string {
      if (typeof bound === "object") {
        return bound.daysAgo < 0
          ? t("words.daysAhead", { days: -bound.daysAgo })
          : t("words.daysAgo", { days: bound.daysAgo });
      }
      if (typeof bound === "number") {
        return bound.toLocaleString(locale, { maximumFractionDigits: 20 });
      }
      const isDay =
        isDate && /^\d{4}-\d\d-\d\d$/.test(bound) && new Date(bound).toJSON()?.startsWith(bound);
      return isDay ? format.date(bound) : bound;
    }

    function describeRange(range: ConditionOf<"range">, tag: Tag | undefined): string {
      const { gt, gte, lt, lte } = range;
      const endsToday = typeof lte === "object" && lte.daysAgo === 0 && (gte ?? lt) === undefined;
      if (endsToday && typeof gt === "object" && gt.daysAgo > 1) {
        return t("words.lastDays", { days: gt.daysAgo });
      }
      const isDate = tag?.kind === "date";
      const parts = (["gt", "gte", "lt", "lte"] as const).flatMap((side) => {
        const bound = range[side];
        return bound === undefined
          ? []
          : t(`words.${isDate ? "date" : "number"}.${side}`, {
              bound: describeBound(bound, isDate),
            });
      });
      return parts.join(t("words.and"));
    }

    function describeCondition(condition: Condition): [title: string, detail: string] {
      switch (condition.type) {
        case "all":
          return [t("everyone"), ""];
        case "audience":
          return [
            library.findAudience(condition.audience)?.name ??
              (library.loaded ? condition.audience : "…"),
            t("words.savedAudience"),
          ];
        case "event":
          return [condition.event, t("words.event")];
        case "sequence":
          return [condition.steps.map(({ event }) => event).join(" → "), t("words.sequence")];
        default: {
          const tag = library.findTag(condition.tag);
          const dimensions = Object.values(condition.dimensions ?? {});
          const title = [tag?.name ?? condition.tag, ...dimensions].join(" · ");
          if (condition.type === "has") {
            return [title, t("words.has")];
          }
          return [
            title,
            condition.type === "tag"
              ? describeValues(condition.in, tag)
              : describeRange(condition, tag),
          ];
        }
      }
    }

    return (content) => {
      if (isCondition(content)) {
        const [title, detail] = describeCondition(content);
        const phrase =
          content.type === "audience"
            ? t("words.inAudience", { name: title })
            : `${title} ${detail}`.trim();
        return { title, detail, phrase };
      }
      const title =
        content.type === "result"
          ? t("result")
          : content.type === "atLeast"
            ? t("atLeastCount", { count: content.count })
            : t(`operators.${content.type}.name`);
      return { title, detail: "", phrase: title };
    };
  }, [t, locale, format, labelOf, library]);
}
