import { NativeSelect, Stack } from "@mantine/core";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { Bound, Bounds } from "@/server/shared/rule";
import { Limit } from "../values/limit";

const RECENT_DAYS = [0, 3, 7, 14, 30, 90, 180, 365];

export interface Period {
  from?: Bound | undefined;
  to?: Bound | undefined;
}

function choiceOf({ from, to }: Period): string {
  if (from === undefined && to === undefined) return "any";
  const isListed = typeof from === "object" && RECENT_DAYS.includes(from.daysAgo);
  return isListed && to === undefined ? String(from.daysAgo) : "custom";
}

interface PeriodFieldsProps {
  period: Period;
  onChange(period: Period, mergeKey?: string): void;
}

export function PeriodFields({ period, onChange }: PeriodFieldsProps): ReactNode {
  const t = useTranslations("eventFields");
  const [wantsCustom, setWantsCustom] = useState(false);
  const choice = wantsCustom ? "custom" : choiceOf(period);
  const range: Bounds = { gte: period.from, lt: period.to };

  function choose(next: string): void {
    setWantsCustom(next === "custom");
    if (next === "custom") return;
    onChange({ from: next === "any" ? undefined : { daysAgo: Number(next) }, to: undefined });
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
