import { Button, Group, Stack } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { ConditionOf } from "@/server/shared/rule";
import type { Tag } from "@/server/shared/tags";
import { Limit } from "../values/limit";
import { GuardedNote, useIsGuarded } from "./personal";
import { RangeHistogram } from "./range-histogram";

type Range = ConditionOf<"range">;

const RECENT_DAYS = [7, 30, 90, 365];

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
      {isDate && (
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
