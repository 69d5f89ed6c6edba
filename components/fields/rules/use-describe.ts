import { useTranslations } from "next-intl";
import { useMemo } from "react";
import { isCondition, type NodeContent } from "@/server/shared/graph/drawing";
import type { Condition, ConditionOf, RuleValue } from "@/server/shared/rule";
import type { Tag } from "@/server/shared/tags";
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

  return useMemo(() => {
    function describeValues(chosen: RuleValue[], tag: Tag | undefined): string {
      const values = words.anyOf(withoutMergedRepeats(tag, chosen), (value) =>
        labelOf(tag, String(value)),
      );
      return chosen.length > 0 ? t(tag?.multiple ? "words.includes" : "words.is", { values }) : "";
    }

    function describeTest(
      test: ConditionOf<"tag" | "range" | "has">,
      tag: Tag | undefined,
    ): string {
      if (test.type === "has") return t("words.has");
      return test.type === "tag"
        ? describeValues(test.in, tag)
        : words.range(test, tag?.kind === "date");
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
        case "tag":
        case "range":
        case "has": {
          const tag = library.findTag(condition.tag);
          const dimensions = Object.values(condition.dimensions ?? {}).join(" · ");
          const detail = describeTest(condition, tag);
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
      const title =
        content.type === "result"
          ? t("result")
          : content.type === "atLeast"
            ? t("atLeastCount", { count: content.count })
            : t(`operators.${content.type}.name`);
      return { title, detail: "", phrase: title };
    };
  }, [t, words, eventWords, labelOf, library]);
}
