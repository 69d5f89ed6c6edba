import { Box, Group, Input, Select, Stack } from "@mantine/core";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { ChoiceField } from "@/components/ui/choice-field";
import type { Step } from "@/server/shared/rule";
import { StepFields } from "../../fields/events/step-fields";
import { isFinished } from "../../fields/events/steps";
import { useLibrary } from "../../fields/library";
import { Conditions } from "../../fields/rules/conditions";
import { blankValue, toDraft, toRule, type ValueDraft } from "../../fields/rules/draft";
import { WholeNumberInput } from "../../ui/whole-number-input";
import { eventOf, ruleOf, useChoices } from "./use-choices";

function EventOutcomeFields(): ReactNode {
  const t = useTranslations("lift");
  const [choices, choose] = useChoices();
  const [step, setStep] = useState<Step | undefined>(eventOf(choices));
  const [days, setDays] = useState<number | null>(eventOf(choices)?.withinDays ?? 7);

  function change(next: Step | undefined, withinDays: number | null): void {
    setStep(next);
    setDays(withinDays);
    const isReady = next && isFinished(next) && withinDays;
    choose({ event: isReady ? JSON.stringify({ ...next, type: "event", withinDays }) : null });
  }

  return (
    <Group flex={1} align="flex-start" wrap="nowrap" mt={3}>
      <Box flex={1} miw={260}>
        <StepFields label={t("did")} step={step} onChange={(next) => change(next, days)} />
      </Box>
      <WholeNumberInput
        size="xs"
        w={200}
        label={t("withinDays")}
        description={t("withinDaysHint")}
        max={3650}
        clampBehavior="strict"
        value={days}
        onChange={(next) => change(step, next)}
      />
    </Group>
  );
}

export function OutcomeFields(): ReactNode {
  const t = useTranslations("lift");
  const [choices, choose] = useChoices();
  const { tags } = useLibrary();
  const [kind, setKind] = useState<"rule" | "tag" | "event">(
    choices.tag ? "tag" : choices.event ? "event" : "rule",
  );
  const [draft, setDraft] = useState(() => {
    const rule = ruleOf(choices);
    return rule ? toDraft({ value: "", rule }) : blankValue();
  });

  function changeRule(next: ValueDraft): void {
    setDraft(next);
    choose({ tag: null, event: null, rule: JSON.stringify(toRule(next)) ?? null });
  }

  const plain = tags.filter(({ dimensions }) => dimensions.length === 0);
  const numbers = plain.filter((tag) => tag.kind === "number" && !tag.multiple);
  const toOption = ({ key, name }: (typeof tags)[number]): { value: string; label: string } => ({
    value: key,
    label: name,
  });
  return (
    <Group align="flex-start">
      <ChoiceField
        label={t("outcome")}
        w={280}
        options={["rule", "tag", "event"]}
        nameOf={(each) => t(each === "tag" ? "number" : each)}
        value={kind}
        onChange={(next) => {
          setKind(next);
          if (next === "rule") changeRule(draft);
          else choose({ rule: null, tag: null, event: null });
        }}
      />
      {kind === "event" && <EventOutcomeFields />}
      {kind === "rule" && (
        <Input.Wrapper label={t("converted")} labelElement="div" flex={1} miw={420}>
          <Stack gap="xs" mt={3}>
            <Conditions draft={draft} ownKey={undefined} onChange={changeRule} />
          </Stack>
        </Input.Wrapper>
      )}
      {kind === "tag" && (
        <Select
          flex={1}
          label={t("numberTag")}
          placeholder={t("zeroIfMissing")}
          searchable
          allowDeselect={false}
          data={numbers.map(toOption)}
          value={choices.tag}
          onChange={(tag) => choose({ tag })}
        />
      )}
      <Select
        w={190}
        label={t("breakDownBy")}
        placeholder={t("optional")}
        searchable
        clearable
        clearButtonProps={{ "aria-label": t("clear") }}
        data={plain.map(toOption)}
        value={choices.by}
        onChange={(by) => choose({ by })}
      />
    </Group>
  );
}
