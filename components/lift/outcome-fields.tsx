import { Group, Input, SegmentedControl, Select, Stack } from "@mantine/core";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { useLibrary } from "../canvas/editor-state";
import { blankValue, toDraft, toRule, type ValueDraft } from "../tags/derived/draft";
import { Conditions } from "../tags/derived/value-card";
import { ruleOf, useChoices } from "./use-choices";

export function OutcomeFields(): ReactNode {
  const t = useTranslations("lift");
  const [choices, choose] = useChoices();
  const { tags } = useLibrary();
  const [kind, setKind] = useState<"rule" | "tag">(choices.tag ? "tag" : "rule");
  const [draft, setDraft] = useState(() => {
    const rule = ruleOf(choices);
    return rule ? toDraft({ value: "", rule }) : blankValue();
  });

  function changeRule(next: ValueDraft): void {
    setDraft(next);
    choose({ tag: null, rule: JSON.stringify(toRule(next)) ?? null });
  }

  const numbers = tags.filter((tag) => tag.kind === "number" && !tag.multiple);
  const toOption = ({ key, name }: (typeof tags)[number]): { value: string; label: string } => ({
    value: key,
    label: name,
  });
  return (
    <Group align="flex-start">
      <Input.Wrapper label={t("outcome")} labelElement="div" w={280}>
        <SegmentedControl<typeof kind>
          display="flex"
          aria-label={t("outcome")}
          data={[
            { value: "rule", label: t("rule") },
            { value: "tag", label: t("number") },
          ]}
          value={kind}
          onChange={(next) => {
            setKind(next);
            if (next === "rule") changeRule(draft);
            else choose({ rule: null });
          }}
        />
      </Input.Wrapper>
      {kind === "rule" ? (
        <Input.Wrapper label={t("converted")} labelElement="div" flex={1} miw={420}>
          <Stack gap="xs" mt={3}>
            <Conditions draft={draft} ownKey={undefined} onChange={changeRule} />
          </Stack>
        </Input.Wrapper>
      ) : (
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
        data={tags.map(toOption)}
        value={choices.by}
        onChange={(by) => choose({ by })}
      />
    </Group>
  );
}
