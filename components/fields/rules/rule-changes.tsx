import { Box, Text } from "@mantine/core";
import { useLocale, useTranslations } from "next-intl";
import { type ReactNode, useMemo } from "react";
import { isComparing } from "@/server/shared/graph/drawing";
import type { ConditionOf, RuleContent } from "@/server/shared/rule";
import classes from "../../ui/changes.module.css";
import { useLibrary } from "../library";
import { useValueLabel } from "../values/use-value-label";
import { type DiffLine, diffRules } from "./rule-diff";
import { useDescribe } from "./use-describe";

const VALUES_NAMED = 30;
const INDENT_PX = 18;

export function ChangeLine({
  change,
  depth = 0,
  children,
}: {
  change: DiffLine["change"];
  depth?: number;
  children: ReactNode;
}): ReactNode {
  const t = useTranslations("rules.changes");
  return (
    <li className={classes.line} data-change={change}>
      <span className={classes.mark}>{change !== "same" && t(change)}</span>
      <Box pl={Math.min(depth, 12) * INDENT_PX} miw={0}>
        {children}
      </Box>
    </li>
  );
}

/** A condition names only its first few values, so those that came and went are listed apart. */
function ValueChanges({
  was,
  now,
}: {
  was: ConditionOf<"tag">;
  now: ConditionOf<"tag">;
}): ReactNode {
  const t = useTranslations("rules.changes");
  const list = new Intl.ListFormat(useLocale(), { style: "narrow" });
  const labelOf = useValueLabel();
  const tag = useLibrary().findTag(now.tag);
  const sides = [
    ["added", now, was],
    ["removed", was, now],
  ] as const;
  return sides.map(([side, from, without]) => {
    const others = new Set(without.in.map(String));
    const values = [...new Set(from.in.map(String))].filter((value) => !others.has(value));
    const named = values.slice(0, VALUES_NAMED).map((value) => labelOf(tag, value));
    return (
      values.length > 0 && (
        <Text key={side} size="xs" className={classes[side]}>
          {t(`values.${side}`, { values: list.format(named), more: values.length - named.length })}
        </Text>
      )
    );
  });
}

function Words({ content, was }: DiffLine): ReactNode {
  const t = useTranslations("rules");
  const describe = useDescribe();

  function phrase(line: DiffLine["content"]): string {
    switch (line.type) {
      case "and":
        return t("words.allOf");
      case "or":
        return t("words.anyOf");
      case "atLeast":
        return t("words.atLeast", { count: line.count });
      case "not":
        return t("words.not");
      case "keep":
        return t("changes.keep");
      case "exclude":
        return t("words.except");
      default:
        return describe(line).phrase;
    }
  }

  const isHeading =
    isComparing(content) ||
    ["and", "or", "atLeast", "not", "keep", "exclude"].includes(content.type);
  const onlyValuesDiffer =
    was?.type === "tag" &&
    content.type === "tag" &&
    JSON.stringify([was.dimensions, was.asOf]) ===
      JSON.stringify([content.dimensions, content.asOf]);
  return (
    <>
      <Text size="sm" fw={isHeading ? 600 : undefined}>
        {phrase(content)}
      </Text>
      {onlyValuesDiffer ? (
        <ValueChanges was={was} now={content} />
      ) : (
        was && <Text size="xs">{t("changes.was", { text: phrase(was) })}</Text>
      )}
    </>
  );
}

/** List items that put a rule into words, marking how it differs from an earlier one. */
export function RuleChanges({
  before,
  after,
}: {
  before: RuleContent | null;
  after: RuleContent | null;
}): ReactNode {
  const lines = useMemo(() => diffRules(before, after), [before, after]);
  return [...lines.entries()].map(([place, line]) => (
    <ChangeLine key={place} change={line.change} depth={line.depth}>
      <Words {...line} />
    </ChangeLine>
  ));
}

export function RuleInWords({ rule }: { rule: RuleContent }): ReactNode {
  return (
    <Box component="ul" m={0} p={0} className={classes.unmarked}>
      <RuleChanges before={rule} after={rule} />
    </Box>
  );
}
