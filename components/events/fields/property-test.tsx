import { CloseButton, Group, NativeSelect, Stack, TagsInput, Text } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { hasBounds, type PropertyTest } from "@/server/shared/rule";
import { Limit } from "../../canvas/inspector/limit";
import { useTRPC } from "../../ui/trpc";
import { isDateRange } from "../steps";
import classes from "./fields.module.css";

const MODES = ["values", "numbers", "dates"] as const;
type Mode = (typeof MODES)[number];

interface PropertyTestProps {
  event: string;
  test: PropertyTest;
  onChange(test: PropertyTest, mergeKey?: string): void;
  onRemove(): void;
}

function Values({ event, test, onChange }: PropertyTestProps): ReactNode {
  const t = useTranslations("events.fields");
  const { property, in: chosen = [] } = test;
  const [typed, setTyped] = useState("");
  const [search] = useDebouncedValue(typed.trim().slice(0, 200), 200);
  const [isWanted, setWanted] = useState(false);
  const suggestions = useQuery(
    useTRPC().events.values.queryOptions(
      { event, property, search },
      { enabled: isWanted, placeholderData: keepPreviousData, trpc: { abortOnUnmount: true } },
    ),
  );
  return (
    <TagsInput
      size="xs"
      aria-label={t("valuesOf", { property })}
      placeholder={chosen.length === 0 ? t("chooseValues") : undefined}
      // A value may hold a comma.
      splitChars={["\n", "\t"]}
      data={suggestions.data?.values ?? []}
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
  const t = useTranslations("events.fields");
  const { test, onChange, onRemove } = props;
  const { property } = test;
  const [wantsDates, setWantsDates] = useState(false);
  // Only finished limits tell their kind: half a date is nothing, and so is half a number.
  const isDate = hasBounds(test) ? isDateRange(test) : wantsDates;
  const mode: Mode = test.in ? "values" : isDate ? "dates" : "numbers";

  function switchMode(next: Mode): void {
    setWantsDates(next === "dates");
    onChange(next === "values" ? { property, in: [] } : { property });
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
          onChange={(event) => switchMode(event.target.value as Mode)}
        />
        <CloseButton size="sm" aria-label={t("removeTest", { property })} onClick={onRemove} />
      </Group>
      {test.in && <Values {...props} />}
      {(!test.in || hasBounds(test)) &&
        (["lower", "upper"] as const).map((side) => (
          <Limit
            key={`${mode} ${side}`}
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
