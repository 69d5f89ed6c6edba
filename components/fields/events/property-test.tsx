import { Checkbox, CloseButton, Group, NativeSelect, Stack, TagsInput, Text } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { ColumnType } from "@/server/shared/origins";
import { hasBounds, type LookupColumn, type PropertyTest } from "@/server/shared/rule";
import { useTRPC } from "../../ui/trpc";
import { Limit } from "../values/limit";
import classes from "./fields.module.css";
import { LookupSelect } from "./lookup-select";
import { isDateRange } from "./steps";

const MODES = ["values", "numbers", "dates"] as const;
type Mode = (typeof MODES)[number];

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

function Values({ event, test, onChange }: PropertyTestProps): ReactNode {
  const t = useTranslations("eventFields");
  const { property, lookup, in: chosen = [] } = test;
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
          in: texts.flatMap((text) => {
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
  const mode: Mode = test.in ? "values" : isDate ? "dates" : "numbers";

  function switchMode(next: Mode, column: LookupColumn | undefined): void {
    setWantsDates(next === "dates");
    onChange({ property, ...(column && { lookup: column }), ...(next === "values" && { in: [] }) });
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
          data={MODES.map((value) => ({ value, label: t(`modes.${value}`) }))}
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
      {test.in && <Values key={JSON.stringify(lookup)} {...props} />}
      {test.in && (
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
      {(!test.in || hasBounds(test)) &&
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
