import { Group, NativeSelect, TextInput } from "@mantine/core";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { Bound, Bounds } from "@/server/shared/rule";
import { DateField } from "./date-field";
import { exactNumber } from "./values";

type Comparison = keyof Bounds;

const SIDES = { lower: ["gte", "gt"], upper: ["lte", "lt"] } as const;

interface LimitProps<Range extends Bounds> {
  range: Range;
  side: keyof typeof SIDES;
  isDate: boolean;
  /** For a limit that can be compared in one way only. */
  only?: Comparison;
  label?: string;
  placeholder?: string;
  takesFocus?: boolean;
  onChange(range: Range, mergeKey?: string): void;
}

/** One end of a range of numbers or dates. */
export function Limit<Range extends Bounds>(props: LimitProps<Range>): ReactNode {
  const { range, side, isDate, only, onChange } = props;
  const t = useTranslations("valueFields.range");
  const [inclusive, strict] = SIDES[side];
  // An empty limit is left out of the rule, so its comparison is kept here.
  const [emptyComparison, setEmptyComparison] = useState<Comparison>(only ?? inclusive);
  const used = SIDES[side].find((candidate) => range[candidate] !== undefined);
  const comparison = used ?? emptyComparison;
  const bound: Bound | undefined = range[comparison];
  const { label = t(side), placeholder = t("noLimit"), takesFocus } = props;

  function set(next: Comparison, value: Bound | undefined): void {
    setEmptyComparison(next);
    onChange({ ...range, [inclusive]: undefined, [strict]: undefined, [next]: value }, side);
  }

  return (
    <Group gap={4} wrap="nowrap">
      <NativeSelect
        size="xs"
        w={116}
        flex="none"
        aria-label={t(`${side}Comparison`)}
        value={comparison}
        onChange={(event) => set(event.target.value as Comparison, bound)}
        data={(only ? [only] : SIDES[side]).map((value) => ({
          value,
          label: t(`${isDate ? "date" : "number"}.${value}`),
        }))}
      />
      {isDate || typeof bound === "object" ? (
        <DateField
          value={bound}
          label={label}
          placeholder={placeholder}
          takesFocus={takesFocus}
          onChange={(value) => set(comparison, value)}
        />
      ) : (
        <TextInput
          size="xs"
          flex={1}
          miw={0}
          maxLength={100}
          inputMode="decimal"
          data-autofocus={takesFocus || undefined}
          aria-label={label}
          placeholder={placeholder}
          value={bound ?? ""}
          onChange={({ target }) => {
            const text = target.value.trim();
            set(comparison, text === "" ? undefined : exactNumber(text));
          }}
        />
      )}
    </Group>
  );
}
