import { NativeSelect, Stack } from "@mantine/core";
import { isEqual, upperFirst } from "es-toolkit";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { CALENDAR_UNITS } from "@/server/shared/relative-days";
import type { Bound, Bounds } from "@/server/shared/rule";
import { Limit } from "../values/limit";
import { useValueWords } from "../values/use-value-words";

const RECENT_DAYS = [0, 3, 7, 14, 30, 90, 180, 365];

/** This one and the last, of each unit. */
const CALENDAR = CALENDAR_UNITS.flatMap((unit) => [0, -1].map((offset) => ({ unit, offset })));

export interface Period {
  from?: Bound | undefined;
  to?: Bound | undefined;
}

/** A period that is still running has no end of its own, so that it stops where the future begins. */
const CHOICES = new Map<string, Period>([
  ...RECENT_DAYS.map((daysAgo): [string, Period] => [
    String(daysAgo),
    { from: { daysAgo }, to: undefined },
  ]),
  ...CALENDAR.map(({ unit: startOf, offset }): [string, Period] => [
    `${startOf} ${offset}`,
    { from: { startOf, offset }, to: offset < 0 ? { startOf, offset: 0 } : undefined },
  ]),
]);

function choiceOf({ from, to }: Period): string {
  if (from === undefined && to === undefined) return "any";
  const chosen = [...CHOICES].find(([, period]) => isEqual(period, { from, to }));
  return chosen?.[0] ?? "custom";
}

interface PeriodFieldsProps {
  period: Period;
  onChange(period: Period, mergeKey?: string): void;
}

export function PeriodFields({ period, onChange }: PeriodFieldsProps): ReactNode {
  const t = useTranslations("eventFields");
  const words = useValueWords();
  const [wantsCustom, setWantsCustom] = useState(false);
  const choice = wantsCustom ? "custom" : choiceOf(period);
  const range: Bounds = { gte: period.from, lt: period.to };

  function choose(next: string): void {
    setWantsCustom(next === "custom");
    if (next === "custom") return;
    onChange({ from: undefined, to: undefined, ...CHOICES.get(next) });
  }

  function changeRange({ gte, lt }: Bounds, mergeKey?: string): void {
    setWantsCustom(true);
    onChange({ from: gte, to: lt }, `period:${mergeKey}`);
  }

  return (
    <Stack gap={4}>
      <NativeSelect
        size="xs"
        label={t("period")}
        data={[
          { value: "any", label: t("anyTime") },
          ...RECENT_DAYS.map((days) => ({ value: String(days), label: t("recent", { days }) })),
          ...CALENDAR.map(({ unit, offset }) => ({
            value: `${unit} ${offset}`,
            label: upperFirst(words.period(unit, offset)),
          })),
          { value: "custom", label: t("custom") },
        ]}
        value={choice}
        onChange={(event) => choose(event.target.value)}
      />
      {choice === "custom" && (
        <>
          <Limit
            isDate
            range={range}
            side="lower"
            only="gte"
            label={t("from")}
            onChange={changeRange}
          />
          <Limit
            isDate
            range={range}
            side="upper"
            only="lt"
            label={t("to")}
            onChange={changeRange}
          />
        </>
      )}
    </Stack>
  );
}
