import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { ChoiceField } from "@/components/ui/choice-field";
import { type Interval, intervalSchema } from "@/server/shared/analyses";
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
