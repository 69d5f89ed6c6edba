import { Button, Group, NativeSelect, Stack, TextInput } from "@mantine/core";
import { IconCalendar, IconHistory } from "@tabler/icons-react";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { Bound, ConditionOf } from "@/server/shared/rule";
import type { Tag } from "@/server/shared/tags";
import { Tool } from "../flow/tools";
import { RangeHistogram } from "./range-histogram";
import { exactNumber } from "./values";

type Range = ConditionOf<"range">;
type Comparison = "gt" | "gte" | "lt" | "lte";

const SIDES = { lower: ["gte", "gt"], upper: ["lte", "lt"] } as const;
const RECENT_DAYS = [7, 30, 90, 365];
const MOST_DAYS = 36_500;

interface RangePickerProps {
  tag: Tag;
  range: Range;
  onChange(range: Range, mergeKey?: string): void;
}

function Limit({
  tag,
  range,
  side,
  onChange,
}: RangePickerProps & { side: keyof typeof SIDES }): ReactNode {
  const t = useTranslations("canvas.range");
  const [inclusive, strict] = SIDES[side];
  // While the field is empty the rule has nowhere to hold these two choices.
  const [emptyComparison, setEmptyComparison] = useState<Comparison>(inclusive);
  const [emptyRelative, setEmptyRelative] = useState(false);
  const used = SIDES[side].find((candidate) => range[candidate] !== undefined);
  const comparison = used ?? emptyComparison;
  const bound = range[comparison];
  const isDate = tag.kind === "date";
  const relative = bound === undefined ? emptyRelative : typeof bound === "object";

  function set(next: Comparison, value: Bound | undefined, nextRelative = relative): void {
    setEmptyComparison(next);
    setEmptyRelative(nextRelative);
    onChange({ ...range, [inclusive]: undefined, [strict]: undefined, [next]: value }, side);
  }

  function read(text: string): Bound | undefined {
    if (text === "") {
      return undefined;
    }
    if (relative) {
      return { daysAgo: Math.max(-MOST_DAYS, Math.min(MOST_DAYS, Math.trunc(Number(text)))) };
    }
    return isDate ? text : exactNumber(text);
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
        data={SIDES[side].map((value) => ({
          value,
          label: t(`${isDate ? "date" : "number"}.${value}`),
        }))}
      />
      <TextInput
        size="xs"
        flex={1}
        miw={0}
        maxLength={100}
        type={relative ? "number" : isDate ? "date" : "text"}
        inputMode={isDate ? undefined : "decimal"}
        data-autofocus={side === "lower" || undefined}
        aria-label={t(side)}
        placeholder={t("noLimit")}
        rightSection={relative && t("daysAgo")}
        rightSectionWidth={relative ? 58 : undefined}
        rightSectionProps={{ style: { fontSize: 11 } }}
        value={typeof bound === "object" ? bound.daysAgo : (bound ?? "")}
        onChange={(event) => set(comparison, read(event.target.value.trim()))}
      />
      {isDate && (
        <Tool
          label={t(relative ? "useFixed" : "useRelative")}
          icon={relative ? IconCalendar : IconHistory}
          onClick={() => set(comparison, undefined, !relative)}
        />
      )}
    </Group>
  );
}

export function RangePicker(props: RangePickerProps): ReactNode {
  const t = useTranslations("canvas.range");
  const { tag, range, onChange } = props;
  return (
    <Stack gap={6}>
      <RangeHistogram {...props} />
      <Limit {...props} side="lower" />
      <Limit {...props} side="upper" />
      {tag.kind === "date" && (
        <Group gap={4} grow>
          {RECENT_DAYS.map((days) => (
            <Button
              key={days}
              size="compact-xs"
              variant="default"
              fw={500}
              aria-label={t("lastDays", { days })}
              title={t("lastDays", { days })}
              onClick={() =>
                onChange({
                  ...range,
                  gte: undefined,
                  gt: { daysAgo: days },
                  lt: undefined,
                  lte: { daysAgo: 0 },
                })
              }
            >
              {t("days", { days })}
            </Button>
          ))}
        </Group>
      )}
    </Stack>
  );
}
