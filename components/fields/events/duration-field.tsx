import { Group, NativeSelect } from "@mantine/core";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { WholeNumberInput } from "../../ui/whole-number-input";

const UNITS = ["s", "m", "h", "d"] as const;

interface DurationFieldProps {
  label: string;
  /** Such as `7d`. */
  value: string;
  onChange(value: string, mergeKey?: string): void;
}

export function DurationField({ label, value, onChange }: DurationFieldProps): ReactNode {
  const t = useTranslations("eventFields");
  const length = Number.parseInt(value, 10);
  const unit = value.slice(-1);
  // A duration cannot be empty, but its field is for a moment while it is retyped.
  const [isEmpty, setEmpty] = useState(false);
  return (
    <Group gap={4} wrap="nowrap" align="flex-end">
      <WholeNumberInput
        size="xs"
        flex={1}
        label={label}
        max={999_999}
        clampBehavior="strict"
        value={isEmpty ? null : length}
        onBlur={() => setEmpty(false)}
        onChange={(typed) => {
          setEmpty(!typed);
          if (typed) onChange(`${typed}${unit}`, "duration");
        }}
      />
      <NativeSelect
        size="xs"
        w={100}
        aria-label={t("unit")}
        data={UNITS.map((each) => ({ value: each, label: t(`units.${each}`) }))}
        value={unit}
        onChange={(event) => onChange(`${length}${event.target.value}`)}
      />
    </Group>
  );
}
