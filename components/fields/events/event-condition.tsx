import { Input, NativeSelect, Stack } from "@mantine/core";
import { IconX } from "@tabler/icons-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import {
  type ConditionOf,
  hasBounds,
  isZeroWithoutEvents,
  type Measure,
  readMeasure,
} from "@/server/shared/rule";
import { Hint } from "../../ui/text";
import { Tool } from "../../ui/tool";
import { Limit } from "../values/limit";
import { DurationField } from "./duration-field";
import { PropertySelect } from "./name-select";
import { PeriodFields } from "./period-fields";
import { StepFields, StepList } from "./step-fields";
import { useEventNames } from "./use-event-names";

const MEASURES = ["count", "sum", "average", "min", "max", "distinct"] as const;
const OCCURRENCES = ["any", "first", "last"] as const;

interface PickerProps<Condition> {
  condition: Condition;
  onChange(condition: Condition, mergeKey?: string): void;
}

export function EventPicker({ condition, onChange }: PickerProps<ConditionOf<"event">>): ReactNode {
  const t = useTranslations("eventFields");
  const properties = useEventNames().propertiesOf(condition.event);
  const [kind, property] = readMeasure(condition.measure);
  const startsAtZero = isZeroWithoutEvents(kind);

  function measureBy(next: string, chosen?: string): void {
    const name =
      chosen ??
      (properties.find(({ numeric }) => numeric === (next !== "distinct")) ?? properties[0])
        ?.name ??
      "";
    const measure = next === "count" ? undefined : ({ [next]: name } as Measure);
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
      <NativeSelect
        size="xs"
        label={t("occurrence")}
        data={OCCURRENCES.map((value) => ({ value, label: t(`occurrences.${value}`) }))}
        value={condition.occurrence ?? "any"}
        onChange={({ target: { value } }) =>
          onChange({
            ...condition,
            occurrence: value === "first" || value === "last" ? value : undefined,
          })
        }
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
            wantsNumbers={kind !== "distinct"}
            value={property}
            onChange={(name) => measureBy(kind, name)}
          />
        )}
        <Limit range={condition} side="lower" isDate={false} onChange={onChange} />
        <Limit range={condition} side="upper" isDate={false} onChange={onChange} />
        <Input.Description>
          {t(!hasBounds(condition) ? "onceNote" : startsAtZero ? "zeroNote" : "noneNote")}
        </Input.Description>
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
      <StepFields
        label={t("unless")}
        step={condition.unless}
        onChange={(unless, mergeKey) =>
          onChange({ ...condition, unless }, mergeKey && `unless:${mergeKey}`)
        }
        tools={
          condition.unless && (
            <Tool
              label={t("removeUnless")}
              icon={IconX}
              onClick={() => onChange({ ...condition, unless: undefined })}
            />
          )
        }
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
      <Hint>{t(condition.unless ? "unlessNote" : "sequenceNote")}</Hint>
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
