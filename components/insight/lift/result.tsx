import { Group, Stack, Text } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { Lift, LiftQuery } from "@/server/shared/lift";
import { useEventWords } from "../../fields/events/use-event-words";
import { useLibrary } from "../../fields/library";
import { RuleInWords } from "../../fields/rules/rule-changes";
import { Fact } from "../../ui/fact";
import { Figure } from "../../ui/figure";
import { Rows } from "../../ui/rows";
import { Warnings } from "../../ui/states";
import { Hint } from "../../ui/text";
import { useFormat } from "../../ui/use-format";
import { Section } from "../sheet/parts";
import { useStatistics } from "../sheet/use-statistics";
import { useLabels } from "../tgi/report/use-labels";
import { ComparisonTable, SIGNIFICANT_P } from "./comparison-table";
import { useWords } from "./use-words";

interface ResultProps {
  query: LiftQuery;
  lift: Lift;
}

/** The test and the interval are different approximations, so a difference is claimed only if both show it. */
function verdictOf({ p, low, high }: Lift): "higher" | "lower" | "unclear" {
  if (p === null || low === null || high === null || p >= SIGNIFICANT_P) return "unclear";
  if (low > 0) return "higher";
  return high < 0 ? "lower" : "unclear";
}

function Summary({ query: { outcome }, lift }: ResultProps): ReactNode {
  const t = useTranslations("lift");
  const format = useFormat();
  const { number, signed } = useStatistics();
  const { findTag } = useLibrary();
  const eventWords = useEventWords();
  const isRate = outcome.type !== "tag";
  const words = useWords(isRate);
  const { treatmentName, controlName } = lift;
  const extra = (difference: number | null): string =>
    difference === null ? "–" : signed(difference * lift.treatment.size);
  const withInterval = (interval: string): string => t("withInterval", { interval });
  return (
    <Section title={t("result")} note={lift.randomised && t("everAssigned")}>
      <Stack>
        <Text role="status" fw={500} style={{ overflowWrap: "anywhere" }}>
          {t(verdictOf(lift), { treatmentName, controlName })}
        </Text>
        <Group gap="16px 48px" align="flex-start">
          <div>
            <Figure label={t("difference")} value={words.difference(lift.difference)} />
            <Hint>{withInterval(words.differenceInterval(lift.low, lift.high))}</Hint>
          </div>
          <div>
            <Figure label={t("relative")} value={words.lift(lift.lift)} />
            <Hint>{withInterval(words.liftInterval(lift.liftLow, lift.liftHigh))}</Hint>
          </div>
          <Figure label={t("p")} value={words.p(lift.p)} />
          <div>
            <Figure
              label={t(isRate ? "extraConversions" : "extraTotal")}
              value={extra(lift.difference)}
            />
            <Hint>
              {withInterval(t("between", { low: extra(lift.low), high: extra(lift.high) }))}
            </Hint>
          </div>
          <Fact label={t("outcome")}>
            {outcome.type === "rule" && <RuleInWords rule={outcome.rule} />}
            {outcome.type === "tag" && (findTag(outcome.tag)?.name ?? outcome.tag)}
            {outcome.type === "event" &&
              t("eventOutcome", { event: eventWords.step(outcome), days: outcome.withinDays })}
          </Fact>
        </Group>
        <Rows
          rows={[
            { side: t("treatment"), name: treatmentName, ...lift.treatment },
            { side: t("control"), name: controlName, ...lift.control },
          ]}
          keyOf={({ side }) => side}
          columns={[
            { heading: t("group"), cell: ({ side, name }) => t("named", { side, name }) },
            { heading: t("users"), kind: "number", cell: ({ size }) => format.count(size) },
            {
              heading: t(isRate ? "conversions" : "total"),
              kind: "number",
              cell: ({ total }) => number(total),
            },
            {
              heading: t(isRate ? "rate" : "mean"),
              kind: "number",
              cell: ({ rate }) => words.rate(rate),
            },
          ]}
        />
      </Stack>
    </Section>
  );
}

export function Result({ query, lift }: ResultProps): ReactNode {
  const t = useTranslations("lift");
  const labels = useLabels(useLibrary().tags);
  const isRate = query.outcome.type !== "tag";
  const tag = query.breakdown;
  return (
    <>
      <Warnings notices={lift.warnings} />
      <Summary query={query} lift={lift} />
      {lift.arms.length > 0 && (
        <Section title={t("eachArm")} note={t("adjustedNote")}>
          <ComparisonTable heading={t("arm")} rows={lift.arms} isRate={isRate} />
        </Section>
      )}
      {tag && (
        <Section title={t("byTag", { tag: labels.tag(tag) })} note={t("adjustedNote")}>
          <ComparisonTable
            heading={labels.tag(tag)}
            isRate={isRate}
            rows={lift.breakdown.map(({ value, ...row }) => ({
              ...row,
              name: value === null ? t("noValue") : labels.value({ ...row, tag, value }),
            }))}
          />
        </Section>
      )}
    </>
  );
}
