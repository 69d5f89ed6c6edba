import { Button, Group, MultiSelect, SegmentedControl, Stack, TextInput } from "@mantine/core";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { MOST_WINDOWS } from "@/server/shared/behaviours";
import { CALENDAR_UNITS } from "@/server/shared/relative-days";
import { readWindow, writeWindow } from "@/server/shared/windows";
import { Disclosure } from "../../ui/disclosure";
import { useWindowWords } from "./use-window-words";

const USUAL = [
  ...[1, 3, 7, 14, 30, 90, 180, 365].map((from) => writeWindow({ type: "days", from })),
  ...[7, 30, 90, 365].map((to) => writeWindow({ type: "days", from: 2 * to, to })),
  ...CALENDAR_UNITS.flatMap((unit) =>
    [0, 1, 2].map((ago) => writeWindow({ type: "calendar", unit, ago })),
  ),
];

/** The windows that a typed number may be the beginning of. */
function suggest(typed: string): string[] {
  const count = Number(/\d+/.exec(typed)?.[0]);
  return [
    writeWindow({ type: "days", from: count }),
    ...CALENDAR_UNITS.map((unit) =>
      count > 1 ? writeWindow({ type: "calendar", unit, ago: count }) : "",
    ),
  ];
}

function EndedWindow({ onAdd }: { onAdd(window: string): void }): ReactNode {
  const t = useTranslations("behaviours.ended");
  const [type, setType] = useState<"days" | "dates">("days");
  const [ends, setEnds] = useState(["", ""]);
  const [start = "", end = ""] = ends;
  const window =
    type === "days"
      ? writeWindow({ type, from: Number(start), to: Number(end) })
      : writeWindow({ type, first: start, last: end });
  return (
    <>
      <SegmentedControl<typeof type>
        size="xs"
        aria-label={t("title")}
        data={(["days", "dates"] as const).map((value) => ({ value, label: t(`${value}.title`) }))}
        value={type}
        onChange={(next) => {
          setType(next);
          setEnds(["", ""]);
        }}
      />
      <Group gap="xs" align="flex-end" wrap="nowrap">
        {(["from", "to"] as const).map((side, place) => (
          <TextInput
            key={side}
            size="xs"
            flex={1}
            type={type === "days" ? "number" : "date"}
            label={t(`${type}.${side}`)}
            value={ends[place]}
            onChange={({ currentTarget }) => setEnds(ends.with(place, currentTarget.value))}
          />
        ))}
        <Button
          size="xs"
          variant="default"
          disabled={end === "" || !readWindow(window)}
          onClick={() => onAdd(window)}
        >
          {t("add")}
        </Button>
      </Group>
    </>
  );
}

interface WindowsFieldProps {
  value: string[];
  /** Whether a new choice takes the place of the old. */
  isSingle?: boolean;
  onChange(windows: string[]): void;
}

export function WindowsField({ value, isSingle, onChange }: WindowsFieldProps): ReactNode {
  const t = useTranslations("behaviours");
  const words = useWindowWords();
  const [typed, setTyped] = useState("");
  const offered = new Set([...suggest(typed), ...USUAL, ...value].filter(readWindow));
  const change = (next: string[]): void =>
    onChange([...new Set(next)].slice(isSingle ? -1 : -MOST_WINDOWS));
  return (
    <Stack gap={4}>
      <MultiSelect
        size="xs"
        searchable
        hidePickedOptions
        label={t("windows")}
        description={!isSingle && t("windowsHint")}
        inputWrapperOrder={["label", "input", "description"]}
        placeholder={value.length === 0 ? t("allTime") : undefined}
        maxValues={MOST_WINDOWS}
        data={[...offered].map((window) => ({ value: window, label: words(window) }))}
        onSearchChange={setTyped}
        value={value}
        onChange={change}
      />
      {value.length < MOST_WINDOWS && (
        <Disclosure label={t("ended.title")}>
          <EndedWindow onAdd={(window) => change([...value, window])} />
        </Disclosure>
      )}
    </Stack>
  );
}
