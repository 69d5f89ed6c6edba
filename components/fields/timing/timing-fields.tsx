import { Checkbox, Group, NativeSelect, Stack, Text, TextInput } from "@mantine/core";
import { Cron } from "croner";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { LAST_DAY, REPEATS, type TimingDraft, toTiming } from "./timing-draft";
import { useTimingWords } from "./use-timing-words";

const WEEKDAYS = [1, 2, 3, 4, 5, 6, 0];
const DAYS = Array.from({ length: LAST_DAY }, (_, index) => String(index + 1));

/** A preview only. The server judges the expression, and says what is wrong with it. */
function previewNext(cron: string, timezone: string): Date | null {
  try {
    return new Cron(cron, { timezone, mode: "5-part" }).nextRun();
  } catch {
    return null;
  }
}

interface TimingFieldsProps {
  /** Offers only times, for work that cannot be started by a change in the data. */
  clockOnly?: boolean;
  value: TimingDraft;
  onChange(value: TimingDraft): void;
}

export function TimingFields({ clockOnly, value, onChange }: TimingFieldsProps): ReactNode {
  const t = useTranslations("timing");
  const { timeZone, weekday, moment } = useTimingWords();
  const { repeat } = value;
  const change = (fields: Partial<TimingDraft>): void => onChange({ ...value, ...fields });
  const cron = toTiming(value)?.cron;
  const next = cron && timeZone ? previewNext(cron, timeZone) : null;
  return (
    <Stack gap="sm">
      <Group gap="sm" align="flex-start">
        <NativeSelect
          w={176}
          label={t("repeat")}
          data={REPEATS.map((each) => ({ value: each, label: t(`repeats.${each}`) }))}
          value={repeat}
          onChange={(event) =>
            change({
              repeat: event.target.value as TimingDraft["repeat"],
              cron: cron ?? value.cron,
            })
          }
        />
        {repeat === "weekly" && (
          <NativeSelect
            label={t("weekday")}
            data={WEEKDAYS.map((day) => ({ value: String(day), label: weekday(day) }))}
            value={value.weekday}
            onChange={(event) => change({ weekday: Number(event.target.value) })}
          />
        )}
        {repeat === "monthly" && (
          <NativeSelect
            label={t("day")}
            data={DAYS}
            value={value.day}
            onChange={(event) => change({ day: Number(event.target.value) })}
          />
        )}
        {["daily", "weekly", "monthly"].includes(repeat) && (
          <TextInput
            type="time"
            label={t("time")}
            value={value.time}
            onChange={(event) => change({ time: event.target.value })}
          />
        )}
        {repeat === "custom" && (
          <TextInput
            flex={1}
            label={t("cron")}
            description={t("cronHint")}
            inputWrapperOrder={["label", "input", "description"]}
            placeholder="30 6 * * 1-5"
            maxLength={200}
            styles={{ input: { fontFamily: "var(--mantine-font-family-monospace)" } }}
            value={value.cron}
            onChange={(event) => change({ cron: event.target.value })}
          />
        )}
      </Group>
      {cron && timeZone && (
        <Text size="sm" c={next ? "dimmed" : "red"} role="status">
          {next ? t("preview", { when: moment(next) }) : t("noPreview")}
        </Text>
      )}
      {!clockOnly && (
        <Checkbox
          label={t("onChange")}
          description={t("onChangeHint")}
          checked={value.onChange}
          onChange={(event) => change({ onChange: event.target.checked })}
        />
      )}
    </Stack>
  );
}
