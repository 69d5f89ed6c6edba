import { Input, NativeSelect, Stack } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { type ConditionOf, hasBounds } from "@/server/shared/rule";
import { Hint } from "../../ui/text";
import { Limit } from "../values/limit";
import { DurationField } from "./duration-field";
import { PropertySelect } from "./name-select";
import { PeriodFields } from "./period-fields";
import { StepFields, StepList } from "./step-fields";
import { useEventNames } from "./use-event-names";
import { measureOf } from "./use-event-words";

const MEASURES = ["count", "sum", "distinct"] as const;

interface PickerProps<Condition> {
  condition: Condition;
  onChange(condition: Condition, mergeKey?: string): void;
}

export function EventPicker({ condition, onChange }: PickerProps<ConditionOf<"event">>): ReactNode {
  const t = useTranslations("eventFields");
  const properties = useEventNames().propertiesOf(condition.event);
  const { kind, property } = measureOf(condition);

  function measureBy(next: string, chosen?: string): void {
    const name =
      chosen ??
      (properties.find(({ numeric }) => numeric === (next === "sum")) ?? properties[0])?.name ??
      "";
    const measure =
      next === "count" ? undefined : next === "sum" ? { sum: name } : { distinct: name };
    onChange({ ...condition, measure });
  }

  return (
    <>
      <StepFields
        label={t("event")}
        step={condition}
        onChange={(step, mergeKey) => onChange({ ...condition, ...step }, mergeKey)}
      />
      <PeriodFields
        period={condition}
        onChange={(period, mergeKey) => onChange({ ...condition, ...period }, mergeKey)}
      />
      <Stack gap={4}>
        <NativeSelect
          size="xs"
          label={t("measure")}
          data={MEASURES.map((value) => ({
            value,
            label: t(`measures.${value}`),
            disabled: value !== "count" && properties.length === 0,
          }))}
          value={kind}
          onChange={(event) => measureBy(event.target.value)}
        />
        {kind !== "count" && (
          <PropertySelect
            aria-label={t("property")}
            event={condition.event}
            wantsNumbers={kind === "sum"}
            value={property}
            onChange={(name) => measureBy(kind, name)}
          />
        )}
        <Limit range={condition} side="lower" isDate={false} onChange={onChange} />
        <Limit range={condition} side="upper" isDate={false} onChange={onChange} />
        <Input.Description>{t(hasBounds(condition) ? "zeroNote" : "onceNote")}</Input.Description>
      </Stack>
    </>
  );
}

function SequencePicker({ condition, onChange }: PickerProps<ConditionOf<"sequence">>): ReactNode {
  const t = useTranslations("eventFields");
  return (
    <>
      <StepList
        steps={condition.steps}
        onChange={(steps, mergeKey) => onChange({ ...condition, steps }, mergeKey)}
      />
      <DurationField
        label={t("within")}
        value={condition.within}
        onChange={(within, mergeKey) => onChange({ ...condition, within }, mergeKey)}
      />
      <PeriodFields
        period={condition}
        onChange={(period, mergeKey) => onChange({ ...condition, ...period }, mergeKey)}
      />
      <Hint>{t("sequenceNote")}</Hint>
    </>
  );
}

export function EventCondition({
  condition,
  onChange,
}: PickerProps<ConditionOf<"event" | "sequence">>): ReactNode {
  return condition.type === "event" ? (
    <EventPicker condition={condition} onChange={onChange} />
  ) : (
    <SequencePicker condition={condition} onChange={onChange} />
  );
}
