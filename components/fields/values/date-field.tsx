import { ActionIcon, Menu, NativeSelect, TextInput } from "@mantine/core";
import { IconCalendar, IconCheck, IconHistory } from "@tabler/icons-react";
import { range, upperFirst } from "es-toolkit";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { CALENDAR_UNITS, MOST_DAYS } from "@/server/shared/relative-days";
import type { Bound } from "@/server/shared/rule";
import { useValueWords } from "./use-value-words";

const MODES = ["fixed", "daysAgo", "daysAhead", ...CALENDAR_UNITS] as const;
type Mode = (typeof MODES)[number];

const OFFSETS = range(-12, 13);

function modeOf(bound: Bound): Mode {
  if (typeof bound !== "object") return "fixed";
  if ("startOf" in bound) return bound.startOf;
  return "daysAgo" in bound ? "daysAgo" : "daysAhead";
}

interface DateFieldProps {
  value: Bound | undefined;
  label: string;
  placeholder: string;
  takesFocus?: boolean | undefined;
  onChange(value: Bound | undefined): void;
}

/** A fixed day or one that moves with today, and the menu that chooses between those. It goes in a `Group`. */
export function DateField({
  value,
  label,
  placeholder,
  takesFocus,
  onChange,
}: DateFieldProps): ReactNode {
  const t = useTranslations("valueFields.range");
  const words = useValueWords();
  // An empty date is left out of the rule, so its mode is kept here.
  const [emptyMode, setEmptyMode] = useState<Mode>("fixed");
  const mode = value === undefined ? emptyMode : modeOf(value);
  const isDays = mode === "daysAgo" || mode === "daysAhead";
  const common = { size: "xs", flex: 1, miw: 0, "aria-label": label } as const;

  function choose(next: Mode): void {
    const unit = CALENDAR_UNITS.find((each) => each === next);
    setEmptyMode(unit ? "fixed" : next);
    if (next !== mode) onChange(unit && { startOf: unit, offset: 0 });
  }

  function type(text: string): void {
    setEmptyMode(mode);
    const days = Math.max(-MOST_DAYS, Math.min(MOST_DAYS, Math.trunc(Number(text))));
    if (text === "" || !isDays) onChange(text || undefined);
    else onChange(mode === "daysAgo" ? { daysAgo: days } : { daysAhead: days });
  }

  const Icon = mode === "fixed" ? IconCalendar : IconHistory;
  return (
    <>
      {typeof value === "object" && "startOf" in value ? (
        <NativeSelect
          {...common}
          data={[...new Set([...OFFSETS, value.offset ?? 0])].map((offset) => ({
            value: String(offset),
            label: t("firstDay", { period: upperFirst(words.period(value.startOf, offset)) }),
          }))}
          value={String(value.offset ?? 0)}
          onChange={({ target }) => onChange({ ...value, offset: Number(target.value) })}
        />
      ) : (
        <TextInput
          {...common}
          maxLength={100}
          // A date field would show a time of day, which the API accepts, as if nothing were set.
          type={
            isDays ? "number" : typeof value === "string" && value.includes(":") ? "text" : "date"
          }
          data-autofocus={takesFocus || undefined}
          placeholder={placeholder}
          rightSection={isDays && t(mode)}
          rightSectionWidth={isDays ? 64 : undefined}
          rightSectionProps={{ style: { fontSize: 11 } }}
          value={typeof value === "object" ? Object.values(value)[0] : (value ?? "")}
          onChange={({ target }) => type(target.value.trim())}
        />
      )}
      <Menu position="bottom-end">
        <Menu.Target>
          <ActionIcon
            variant="subtle"
            color="gray"
            aria-label={t("kindOfDate", { label })}
            title={t("kindOfDate", { label })}
          >
            <Icon size={16} />
          </ActionIcon>
        </Menu.Target>
        <Menu.Dropdown>
          {MODES.map((each) => (
            <Menu.Item
              key={each}
              rightSection={each === mode && <IconCheck size={14} />}
              onClick={() => choose(each)}
            >
              {t(`modes.${each}`)}
            </Menu.Item>
          ))}
        </Menu.Dropdown>
      </Menu>
    </>
  );
}
