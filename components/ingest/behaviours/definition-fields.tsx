import { Checkbox, MultiSelect, NativeSelect, SimpleGrid, Stack } from "@mantine/core";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { AGGREGATES, needsProperty, yieldsChoice } from "@/server/shared/behaviours";
import { MOST_DIMENSIONS } from "@/server/shared/dimensions";
import { PropertySelect } from "../../fields/events/name-select";
import { StepFields } from "../../fields/events/step-fields";
import { useEventNames } from "../../fields/events/use-event-names";
import type { BehaviourDraft } from "./draft";

const USUAL_DAYS = [1, 3, 7, 14, 30, 90, 180, 365];
const MOST_WINDOWS = 8;
const OF_ANY_VALUES: readonly string[] = ["distinct", "favourite", "latest"];

interface DefinitionFieldsProps {
  draft: BehaviourDraft;
  isNew: boolean;
  onChange(change: Partial<BehaviourDraft>): void;
}

function WindowsField({ draft: { windows }, onChange }: DefinitionFieldsProps): ReactNode {
  const t = useTranslations("behaviours");
  const [typed, setTyped] = useState("");
  const own = [...windows, typed].map((text) => Number.parseInt(text, 10));
  const days = new Set([...USUAL_DAYS, ...own.filter((each) => each >= 1 && each <= 9999)]);
  return (
    <MultiSelect
      size="xs"
      searchable
      hidePickedOptions
      label={t("windows")}
      description={t("windowsHint")}
      inputWrapperOrder={["label", "input", "description"]}
      placeholder={windows.length === 0 ? t("allTime") : undefined}
      maxValues={MOST_WINDOWS}
      data={[...days]
        .sort((left, right) => left - right)
        .map((each) => ({ value: `${each}d`, label: t("days", { days: each }) }))}
      onSearchChange={setTyped}
      value={windows}
      onChange={(next) => onChange({ windows: next })}
    />
  );
}

export function DefinitionFields(props: DefinitionFieldsProps): ReactNode {
  const t = useTranslations("behaviours");
  const { draft, isNew, onChange } = props;
  const { aggregate, step } = draft;
  const properties = useEventNames().propertiesOf(step?.event);
  const aggregates = isNew ? [...AGGREGATES, "rfm" as const] : AGGREGATES;
  return (
    <SimpleGrid cols={2} spacing="xl">
      <StepFields label={t("event")} step={step} onChange={(next) => onChange({ step: next })} />
      <Stack gap="sm">
        <NativeSelect
          size="xs"
          label={t("aggregate")}
          description={aggregate === "rfm" && t("rfmHint")}
          inputWrapperOrder={["label", "input", "description"]}
          data={aggregates.map((value) => ({ value, label: t(`aggregates.${value}`) }))}
          value={aggregate}
          onChange={({ target }) => onChange({ aggregate: target.value as typeof aggregate })}
        />
        {(aggregate === "rfm" || needsProperty(aggregate)) && (
          <PropertySelect
            label={t(aggregate === "rfm" ? "amount" : "property")}
            event={step?.event}
            wantsNumbers={!OF_ANY_VALUES.includes(aggregate)}
            value={draft.property}
            onChange={(property) => onChange({ property })}
          />
        )}
        {aggregate === "rfm" && (
          <PropertySelect
            clearable
            label={t("order")}
            placeholder={t("eachEvent")}
            event={step?.event}
            value={draft.order}
            onChange={(order) => onChange({ order })}
            onClear={() => onChange({ order: undefined })}
          />
        )}
        <WindowsField {...props} />
        <MultiSelect
          size="xs"
          searchable
          hidePickedOptions
          label={t("by")}
          description={t("byHint")}
          inputWrapperOrder={["label", "input", "description"]}
          maxValues={MOST_DIMENSIONS - 1}
          data={[...new Set([...properties.map(({ name }) => name), ...draft.by])]}
          value={draft.by}
          onChange={(by) => onChange({ by })}
        />
        {aggregate !== "rfm" && !yieldsChoice(aggregate) && (
          <Checkbox
            size="xs"
            label={t("score")}
            description={t("scoreHint")}
            checked={draft.score}
            onChange={({ target }) => onChange({ score: target.checked })}
          />
        )}
      </Stack>
    </SimpleGrid>
  );
}
