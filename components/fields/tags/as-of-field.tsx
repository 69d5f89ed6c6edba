import { Group, SegmentedControl, Stack } from "@mantine/core";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { type AsOf, asOfSchema } from "@/server/shared/rule";
import type { ListedTag } from "@/server/shared/tags";
import { Hint } from "../../ui/text";
import { useFormat } from "../../ui/use-format";
import { DateField } from "../values/date-field";

const USUAL_DAYS_AGO = 30;

/** A month ago, or as near to that as the history reaches. */
export function usualPastDay({ history }: ListedTag): AsOf {
  if (!history) return { daysAgo: USUAL_DAYS_AGO };
  const daysAgo = Math.min(USUAL_DAYS_AGO, history.days);
  return history.daysKnown >= daysAgo ? { daysAgo } : history.from;
}

interface AsOfFieldProps {
  tag: ListedTag;
  value: AsOf | undefined;
  onChange(value: AsOf | undefined): void;
}

/** Whether a condition is about the present or a past day. It is hidden for a tag without a history. */
export function AsOfField({ tag, value, onChange }: AsOfFieldProps): ReactNode {
  const t = useTranslations("tagFields.asOf");
  const format = useFormat();
  // While the field is empty the rule keeps its last day, since without one it would be about the present.
  const [cleared, setCleared] = useState<AsOf>();
  if (!tag.history && !value) return null;
  return (
    <Stack gap={4}>
      <SegmentedControl
        size="xs"
        aria-label={t("when")}
        data={(["now", "past"] as const).map((own) => ({ value: own, label: t(own) }))}
        value={value ? "past" : "now"}
        onChange={(when) => onChange(when === "past" ? usualPastDay(tag) : undefined)}
      />
      {value && (
        <>
          <Group gap={4} wrap="nowrap" onBlur={() => setCleared(undefined)}>
            <DateField
              label={t("day")}
              placeholder=""
              value={cleared === value ? undefined : value}
              onChange={(typed) => {
                const { data: day } = asOfSchema.safeParse(typed);
                setCleared(day ? undefined : value);
                if (day) onChange(day);
              }}
            />
          </Group>
          {tag.history && <Hint>{t("hint", { from: format.date(tag.history.from) })}</Hint>}
        </>
      )}
    </Stack>
  );
}
