import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { ChoiceField } from "@/components/ui/choice-field";
import { type Interval, intervalSchema } from "@/server/shared/analyses";
import type { LookupColumn } from "@/server/shared/rule";
import { LookupSelect } from "../../fields/events/lookup-select";
import { PropertySelect } from "../../fields/events/name-select";

export function IntervalField(props: {
  value: Interval;
  onChange(value: Interval): void;
}): ReactNode {
  const t = useTranslations("eventAnalyses");
  return (
    <ChoiceField
      size="xs"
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

interface LookedUpFieldProps {
  property: string;
  lookup?: LookupColumn | undefined;
  onChange(lookup: LookupColumn | undefined): void;
}

/** Takes a lookup table's column in place of the property's own value. It is hidden if there are no tables. */
export function LookedUpField({ property, lookup, onChange }: LookedUpFieldProps): ReactNode {
  const t = useTranslations();
  return (
    <LookupSelect
      label={t("eventAnalyses.lookedUp", { property })}
      none={t("eventFields.ownValue")}
      value={lookup}
      onChange={(column) => onChange(column)}
    />
  );
}
