import { Button, Group, Stack } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { Bounds, ConditionOf } from "@/server/shared/rule";
import type { Tag } from "@/server/shared/tags";
import { Hint } from "../../ui/text";
import { Limit } from "../values/limit";
import { GuardedNote, useIsGuarded } from "./personal";
import { RangeHistogram } from "./range-histogram";

type Range = ConditionOf<"range">;

const DAYS = [7, 30, 90, 365];
const NO_BOUNDS: Bounds = { gt: undefined, gte: undefined, lt: undefined, lte: undefined };
const WINDOWS = {
  last: (days: number): Bounds => ({ gt: { daysAgo: days }, lte: { daysAgo: 0 } }),
  next: (days: number): Bounds => ({ gte: { daysAhead: 0 }, lte: { daysAhead: days } }),
};

interface RangePickerProps {
  tag: Tag;
  combination: string[];
  range: Range;
  onChange(range: Range, mergeKey?: string): void;
}

export function RangePicker(props: RangePickerProps): ReactNode {
  const t = useTranslations("valueFields.range");
  const { tag, range, onChange } = props;
  const isGuarded = useIsGuarded(tag);
  const isDate = tag.kind === "date";
  return (
    <Stack gap={6}>
      {isGuarded ? <GuardedNote /> : <RangeHistogram {...props} />}
      <Limit range={range} side="lower" isDate={isDate} takesFocus onChange={onChange} />
      <Limit range={range} side="upper" isDate={isDate} onChange={onChange} />
      {isDate &&
        (["last", "next"] as const).map((side) => (
          <Group key={side} gap={4} wrap="nowrap">
            <Hint w={32} flex="none">
              {t(side)}
            </Hint>
            {DAYS.map((days) => (
              <Button
                key={days}
                size="compact-xs"
                variant="default"
                fw={500}
                flex={1}
                aria-label={t(`${side}Days`, { days })}
                title={t(`${side}Days`, { days })}
                onClick={() => onChange({ ...range, ...NO_BOUNDS, ...WINDOWS[side](days) })}
              >
                {t("days", { days })}
              </Button>
            ))}
          </Group>
        ))}
    </Stack>
  );
}
