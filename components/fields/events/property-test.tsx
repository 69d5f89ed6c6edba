import { Checkbox, CloseButton, Group, NativeSelect, Stack, TagsInput, Text } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { ColumnType } from "@/server/shared/origins";
import { hasBounds, type LookupColumn, type PropertyTest } from "@/server/shared/rule";
import { textTestsOf } from "@/server/shared/text-tests";
import { useTRPC } from "../../ui/trpc";
import { Limit } from "../values/limit";
import { TextTestFields } from "../values/text-test";
import classes from "./fields.module.css";
import { LookupSelect } from "./lookup-select";
import { isDateRange } from "./steps";

/** What each kind of test starts with. */
const BLANKS = {
  values: { in: [] },
  others: { notIn: [] },
  text: { contains: "" },
  numbers: {},
  dates: {},
  set: { has: true },
  unset: { has: false },
} satisfies Record<string, Partial<PropertyTest>>;
type Mode = keyof typeof BLANKS;

/** Undefined for a range. */
function modeOf(test: PropertyTest): Mode | undefined {
  if (test.in) return "values";
  if (test.notIn) return "others";
  if (textTestsOf(test).length > 0) return "text";
  return test.has === undefined || hasBounds(test) ? undefined : test.has ? "set" : "unset";
}

const MODE_OF_TYPE: Partial<Record<ColumnType, Mode>> = {
  integer: "numbers",
  number: "numbers",
  date: "dates",
  time: "dates",
};

interface PropertyTestProps {
  event: string;
  test: PropertyTest;
  onChange(test: PropertyTest, mergeKey?: string): void;
  onRemove(): void;
}

function Values({
  event,
  test,
  field,
  onChange,
}: PropertyTestProps & { field: "in" | "notIn" }): ReactNode {
  const t = useTranslations("eventFields");
  const { property, lookup, [field]: chosen = [] } = test;
  const trpc = useTRPC();
  const [typed, setTyped] = useState("");
  const [search] = useDebouncedValue(typed.trim().slice(0, 200), 200);
  const [isWanted, setWanted] = useState(false);
  const options = { placeholderData: keepPreviousData, trpc: { abortOnUnmount: true } };
  const ofProperty = useQuery(
    trpc.events.values.queryOptions(
      { event, property, search },
      { ...options, enabled: isWanted && !lookup },
    ),
  );
  const ofColumn = useQuery(
    trpc.events.lookupValues.queryOptions(
      { table: "", column: "", ...lookup, search },
      { ...options, enabled: isWanted && !!lookup },
    ),
  );
  return (
    <TagsInput
      size="xs"
      aria-label={t("valuesOf", { property })}
      placeholder={chosen.length === 0 ? t("chooseValues") : undefined}
      // A value may hold a comma.
      splitChars={["\n", "\t"]}
      isDuplicate={test.caseSensitive ? (text, texts) => texts.includes(text) : undefined}
      data={(lookup ? ofColumn : ofProperty).data?.values ?? []}
      searchValue={typed}
      onSearchChange={setTyped}
      onFocus={() => setWanted(true)}
      value={[...new Set(chosen.map(String))]}
      onChange={(texts) =>
        onChange({
          ...test,
          // The number 1 and the text "1" may match other events, so a value keeps its type.
          [field]: texts.flatMap((text) => {
            const kept = chosen.filter((value) => String(value) === text);
            return kept.length > 0 ? kept : text;
          }),
        })
      }
    />
  );
}

export function PropertyTestFields(props: PropertyTestProps): ReactNode {
  const t = useTranslations("eventFields");
  const { test, onChange, onRemove } = props;
  const { property, lookup } = test;
  const [wantsDates, setWantsDates] = useState(false);
  // Only finished limits tell their kind: half a date is nothing, and so is half a number.
  const isDate = hasBounds(test) ? isDateRange(test) : wantsDates;
  const mode: Mode = modeOf(test) ?? (isDate ? "dates" : "numbers");

  function switchMode(next: Mode, column: LookupColumn | undefined): void {
    setWantsDates(next === "dates");
    // The values stay when a list is only turned round.
    const values = column === lookup && (test.in ?? test.notIn);
    const kept = values && { values: { in: values }, others: { notIn: values } }[next as string];
    onChange({ property, ...(column && { lookup: column }), ...(kept || BLANKS[next]) });
  }

  return (
    <Stack gap={4} className={classes.test} role="group" aria-label={property}>
      <Group gap={4} wrap="nowrap">
        <Text size="xs" fw={600} flex={1} title={property} truncate>
          {property}
        </Text>
        <NativeSelect
          size="xs"
          aria-label={t("testOf", { property })}
          data={Object.keys(BLANKS).map((value) => ({ value, label: t(`modes.${value as Mode}`) }))}
          value={mode}
          onChange={(event) => switchMode(event.target.value as Mode, lookup)}
        />
        <CloseButton size="sm" aria-label={t("removeTest", { property })} onClick={onRemove} />
      </Group>
      <LookupSelect
        aria-label={t("lookupOf", { property })}
        none={t("ownValue")}
        value={lookup}
        onChange={(column, type = "text") => switchMode(MODE_OF_TYPE[type] ?? "values", column)}
      />
      {(["in", "notIn"] as const).map(
        (field) =>
          test[field] && <Values key={JSON.stringify([field, lookup])} field={field} {...props} />,
      )}
      <TextTestFields tests={test} onChange={onChange} />
      {["values", "others", "text"].includes(mode) && (
        <Checkbox
          size="xs"
          label={t("matchCase")}
          checked={test.caseSensitive ?? false}
          onChange={({ target }) => {
            const { caseSensitive, ...rest } = test;
            onChange(target.checked ? { ...rest, caseSensitive: true } : rest);
          }}
        />
      )}
      {(!modeOf(test) || hasBounds(test)) &&
        (["lower", "upper"] as const).map((side) => (
          <Limit
            key={JSON.stringify([mode, side, lookup])}
            range={test}
            side={side}
            isDate={isDate}
            onChange={(next, mergeKey) => {
              setWantsDates(isDate);
              onChange(next, mergeKey);
            }}
          />
        ))}
    </Stack>
  );
}
