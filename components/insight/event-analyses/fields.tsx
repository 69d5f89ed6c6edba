import { Input, SegmentedControl } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { type Interval, intervalSchema } from "@/server/shared/analyses";
import { PropertySelect } from "../../fields/events/name-select";

interface ChoiceFieldProps<Value extends string> {
  label: string;
  options: readonly Value[];
  nameOf(value: Value): string;
  value: Value;
  onChange(value: Value): void;
}

export function ChoiceField<Value extends string>(props: ChoiceFieldProps<Value>): ReactNode {
  const { label, options, nameOf, ...control } = props;
  return (
    <Input.Wrapper size="xs" label={label} labelElement="div">
      <SegmentedControl<Value>
        size="xs"
        display="flex"
        aria-label={label}
        data={options.map((value) => ({ value, label: nameOf(value) }))}
        {...control}
      />
    </Input.Wrapper>
  );
}

export function IntervalField(props: {
  value: Interval;
  onChange(value: Interval): void;
}): ReactNode {
  const t = useTranslations("eventAnalyses");
  return (
    <ChoiceField
      label={t("interval")}
      options={intervalSchema.options}
      nameOf={(interval) => t(`intervals.${interval}`)}
      {...props}
    />
  );
}

interface SumFieldProps {
  event: string;
  value: string | undefined;
  onChange(value: string | undefined): void;
}

export function SumField({ onChange, ...props }: SumFieldProps): ReactNode {
  const t = useTranslations("eventAnalyses");
  return (
    <PropertySelect
      wantsNumbers
      clearable
      label={t("sum")}
      placeholder={t("none")}
      onChange={onChange}
      onClear={() => onChange(undefined)}
      {...props}
    />
  );
}
