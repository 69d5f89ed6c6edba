import { Select } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { Tag } from "@/server/shared/tags";
import { foldName } from "@/server/shared/text";
import { useTRPC } from "../../ui/trpc";
import { useNotice } from "../../ui/use-notice";

export type Dimensions = Record<string, string>;

export function chosenFor(dimensions: Dimensions | undefined, name: string): string | undefined {
  return Object.entries(dimensions ?? {}).find(([own]) => foldName(own) === foldName(name))?.[1];
}

/** The values in the order of the tag's dimensions, or nothing while one is missing. */
export function combinationIn(tag: Tag, dimensions: Dimensions | undefined): string[] | undefined {
  const values = tag.dimensions.flatMap((name) => chosenFor(dimensions, name) ?? []);
  return values.length === tag.dimensions.length ? values : undefined;
}

interface DimensionSelectProps {
  tag: Tag;
  dimension: string;
  takesFocus: boolean | undefined;
  value: string | undefined;
  onChange(value: string): void;
}

function DimensionSelect({
  tag,
  dimension,
  takesFocus,
  value,
  onChange,
}: DimensionSelectProps): ReactNode {
  const t = useTranslations("tagFields.dimensions");
  const { errorText } = useNotice();
  const [typed, setTyped] = useState("");
  // The input also shows the chosen value, and that text must not be sent as a search.
  const [search] = useDebouncedValue(typed === value ? "" : typed.trim().slice(0, 200), 150);
  const { data, error } = useQuery(
    useTRPC().tags.dimensionValues.queryOptions(
      { key: tag.key, dimension, search },
      { placeholderData: keepPreviousData, trpc: { abortOnUnmount: true } },
    ),
  );
  const found = data?.values ?? [];
  return (
    <Select
      size="xs"
      searchable
      allowDeselect={false}
      label={dimension}
      placeholder={t(data?.more ? "search" : "choose")}
      nothingFoundMessage={data && t("noMatch")}
      error={error && errorText(error)}
      data-autofocus={(takesFocus && value === undefined) || undefined}
      data={value === undefined || found.includes(value) ? found : [value, ...found]}
      onSearchChange={setTyped}
      value={value ?? null}
      onChange={(next) => next !== null && onChange(next)}
    />
  );
}

interface DimensionFieldsProps {
  tag: Tag;
  takesFocus?: boolean;
  value: Dimensions | undefined;
  onChange(value: Dimensions): void;
}

export function DimensionFields({
  tag,
  takesFocus,
  value,
  onChange,
}: DimensionFieldsProps): ReactNode {
  function choose(dimension: string, next: string): void {
    const entries = tag.dimensions.map((name) => [
      name,
      name === dimension ? next : chosenFor(value, name),
    ]);
    onChange(Object.fromEntries(entries.filter(([, chosen]) => chosen !== undefined)));
  }
  return tag.dimensions.map((dimension) => (
    <DimensionSelect
      key={dimension}
      tag={tag}
      dimension={dimension}
      takesFocus={takesFocus}
      value={chosenFor(value, dimension)}
      onChange={(next) => choose(dimension, next)}
    />
  ));
}
