import { useLocale, useTranslations } from "next-intl";
import { useMemo } from "react";
import {
  type Comparing,
  isComparing,
  isCondition,
  type NodeContent,
} from "@/server/shared/graph/drawing";
import {
  asOfOf,
  type Condition,
  type ConditionOf,
  type RuleValue,
  type TagConditionNode,
} from "@/server/shared/rule";
import type { Tag } from "@/server/shared/tags";
import { useIdTypeName } from "../../ui/use-identifier-types";
import { useEventWords } from "../events/use-event-words";
import { useLibrary } from "../library";
import { useValueLabel } from "../values/use-value-label";
import { useValueWords } from "../values/use-value-words";
import { withoutMergedRepeats } from "../values/value-identity";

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
  const t = useTranslations("rules");
  const words = useValueWords();
  const eventWords = useEventWords();
  const labelOf = useValueLabel();
  const library = useLibrary();
  const locale = useLocale();
  const identifierName = useIdTypeName();

  return useMemo(() => {
    function describeValues(chosen: RuleValue[], tag: Tag | undefined, isPast: boolean): string {
      const values = words.anyOf(withoutMergedRepeats(tag, chosen), (value) =>
        labelOf(tag, String(value)),
      );
      const verb = tag?.multiple ? "includes" : "is";
      return chosen.length > 0 ? t(`words.${isPast ? "past." : ""}${verb}`, { values }) : "";
    }

    function describeTest(test: TagConditionNode, tag: Tag | undefined): string {
      switch (test.type) {
        case "has":
          return t(test.asOf ? "words.past.has" : "words.has");
        case "tag":
          return describeValues(test.in, tag, !!test.asOf);
        case "range":
          return words.range(test, tag?.kind === "date");
        case "text":
          return words.texts(test).join();
        case "anniversary":
          return t("words.anniversary", { days: test.withinDays });
      }
    }

    function describeIdentifier({ domain, country }: ConditionOf<"identifier">): string {
      if (domain) return t("words.atDomain", { domains: words.anyOf(domain, String) });
      if (!country) return t("words.isKnown");
      const names = new Intl.DisplayNames(locale, { type: "region" });
      const nameOf = (code: string): string =>
        (/^[a-z]{2}$/i.test(code) && names.of(code.toUpperCase())) || code;
      return t("words.inCountry", { countries: words.anyOf(country, nameOf) });
    }

    /** The phrase leads the node's input. */
    function describeComparing(content: Comparing): Description {
      const nameOf = (key: string | undefined): string =>
        library.findTag(key ?? "")?.name ?? key ?? "…";
      if (content.type === "sharing") {
        const tag = nameOf(content.tag);
        const title = t("operators.sharing.name");
        return {
          title,
          detail: t("words.sameValue", { tag }),
          phrase: t("words.sharing", { tag }),
        };
      }
      const { count, percent } = content;
      const size =
        percent === undefined ? (count ? t("words.users", { count }) : "…") : `${percent}%`;
      if (content.type === "draw") {
        return { title: t("words.drawn", { size }), detail: "", phrase: t("words.draw", { size }) };
      }
      const { by, per, order = "desc", dimensions = {} } = content;
      const isDate = library.findTag(by ?? "")?.kind === "date";
      const title = t(`words.${isDate ? "dates" : "numbers"}.${order}`, { size });
      const tag = [nameOf(by), ...Object.values(dimensions)].join(" · ");
      const detail = per ? t("words.byPer", { tag, per: nameOf(per) }) : t("words.by", { tag });
      return { title, detail, phrase: t("words.top", { title, detail }) };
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
        case "sequence":
          return eventWords.condition(condition);
        case "identifier":
          return [identifierName(condition.idType), describeIdentifier(condition)];
        default: {
          const tag = library.findTag(condition.tag);
          const dimensions = Object.values(condition.dimensions ?? {}).join(" · ");
          const test = describeTest(condition, tag);
          const asOf = asOfOf(condition);
          const detail = asOf ? t("words.asOf", { test, day: words.day(asOf) }).trim() : test;
          return [
            tag?.name ?? condition.tag,
            dimensions ? t("words.under", { dimensions, detail }) : detail,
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
      if (isComparing(content)) return describeComparing(content);
      const title =
        content.type === "result"
          ? t("result")
          : content.type === "atLeast"
            ? t("atLeastCount", { count: content.count })
            : t(`operators.${content.type}.name`);
      return { title, detail: "", phrase: title };
    };
  }, [t, words, eventWords, labelOf, library, locale, identifierName]);
}
