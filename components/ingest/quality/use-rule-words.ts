import { useTranslations } from "next-intl";
import type { QualityRule, QualitySubject, QualityTest } from "@/server/shared/quality";

const VALUES_SHOWN = 5;

interface RuleWords {
  subject(subject: QualitySubject): string;
  /** What the rule asks, as a sentence. */
  test(rule: Pick<QualityRule, "subject" | "test">): string;
}

export function useRuleWords(): RuleWords {
  const t = useTranslations("quality.words");

  function ask(test: QualityTest, isTag: boolean): string {
    const named = (column: string): string => (isTag ? t("value") : t("column", { column }));
    const unit = isTag ? "users" : "rows";
    switch (test.type) {
      case "unique":
        return t("unique", { column: named(test.columns.join(", ")) });
      case "range": {
        const { min = "", max = "" } = test;
        const bounds = min === "" ? "max" : max === "" ? "min" : "both";
        return t("range", {
          column: named(test.column),
          bounds,
          min: String(min),
          max: String(max),
        });
      }
      case "allowed": {
        const { values } = test;
        const shown = [
          ...values.slice(0, VALUES_SHOWN),
          ...(values.length > VALUES_SHOWN ? ["…"] : []),
        ];
        return t("allowed", { column: named(test.column), values: shown.join(", ") });
      }
      case "consistent":
        return test.sum === undefined
          ? t("count", { unit })
          : t("sum", { column: named(test.sum) });
      case "fresh":
        return test.column === undefined
          ? t("loaded", { minutes: test.minutes })
          : t("fresh", { minutes: test.minutes, column: named(test.column) });
      case "volume": {
        const { fall = 0, rise = 0 } = test;
        return t("volume", { unit, fall, rise, ways: !rise ? "fall" : !fall ? "rise" : "both" });
      }
      case "sql":
        return t("sql");
      default:
        return t(test.type, {
          pattern: "",
          table: "",
          shift: 0,
          ...test,
          column: named(test.column),
        });
    }
  }

  return {
    subject: ({ id, type, name }) => (id.endsWith("*") ? t(`every.${type}`) : name),
    test({ subject, test }) {
      const asked = ask(test, subject.type === "tag");
      return "tolerance" in test && test.tolerance > 0
        ? t("tolerant", { asked, tolerance: test.tolerance })
        : asked;
    },
  };
}
