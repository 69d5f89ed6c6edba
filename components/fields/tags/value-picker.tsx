import { Anchor, Button, Checkbox, Group, Stack, Text } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ClipboardEvent, type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { SearchInput } from "@/components/ui/search-input";
import { Hint } from "@/components/ui/text";
import type { RuleValue } from "@/server/shared/rule";
import { foldName } from "@/server/shared/text";
import { ErrorState, LoadingState, QueryState } from "../../ui/states";
import { useTRPC } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";
import { useValueLabel } from "../values/use-value-label";
import { valueIdentity } from "../values/value-identity";
import { splitValuesOf, withValues } from "../values/values";
import { ChosenValues, type ValuePickerProps } from "./chosen-values";
import { PasteDialog } from "./paste-dialog";
import classes from "./pickers.module.css";
import { useValueLookUps } from "./use-value-look-ups";

const PAGE = 50;

export function ValuePicker({
  tag,
  combination,
  asOf,
  chosen,
  onChange,
}: ValuePickerProps): ReactNode {
  const t = useTranslations("tagFields.values");
  const format = useFormat();
  const labelOf = useValueLabel();
  const [search, setSearch] = useState("");
  const [asked] = useDebouncedValue(search.trim(), 150);
  const [limit, setLimit] = useState(PAGE);
  const [entered, setEntered] = useState(false);
  const [pasting, setPasting] = useState(false);
  const query = useQuery(
    useTRPC().tags.values.queryOptions(
      { key: tag.key, dimensions: combination, asOf, search: asked || undefined, limit },
      { placeholderData: keepPreviousData, trpc: { abortOnUnmount: true } },
    ),
  );
  const listed = query.data?.values ?? [];
  const largest = Math.max(1, ...listed.map(({ count }) => count));

  // A pasted "beijing" ticks "Beijing", unless the tag tells the two apart, and so does a merged "BJ".
  const exact = new Set(listed.map(({ value }) => value));
  const folded = (value: string): string => valueIdentity(tag, value);
  const spellings = new Map(listed.map(({ value }) => [folded(value), value]));
  const rowOf = (value: RuleValue): string =>
    exact.has(String(value))
      ? String(value)
      : (spellings.get(folded(String(value))) ?? String(value));
  const ticked = new Set(chosen.map(rowOf));

  const add = (values: string[]): void =>
    onChange(
      withValues(
        chosen,
        values.filter((value) => !ticked.has(value)),
      ),
    );
  const toggle = (row: string): void =>
    ticked.has(row) ? onChange(chosen.filter((value) => rowOf(value) !== row)) : add([row]);

  const { findAll, resolve } = useValueLookUps(tag, combination, asOf);
  const adding = useMutation({
    mutationFn: (find: () => Promise<string[]>) => find(),
    onSuccess(values) {
      add(values);
      setPasting(false);
    },
  });

  function pasteList(event: ClipboardEvent): void {
    const text = event.clipboardData.getData("text/plain");
    const texts = /[\n\t]/.test(text.trim()) && splitValuesOf(tag, text);
    if (texts) {
      event.preventDefault();
      adding.mutate(() => resolve(texts));
    }
  }

  // Enter takes the best match for what was typed, and so may have to wait for the search.
  const addFound = useEffectEvent((value: string) => add([value]));
  const isCurrent = asked === search.trim() && query.isSuccess && !query.isPlaceholderData;
  const labelled = listed.find(
    ({ label }) => label !== undefined && foldName(label) === foldName(asked),
  );
  const bestMatch = spellings.get(folded(asked)) ?? (labelled ?? listed[0])?.value;
  useEffect(() => {
    if (entered && isCurrent) {
      setEntered(false);
      if (bestMatch !== undefined) {
        addFound(bestMatch);
        setSearch("");
      }
    }
  }, [entered, isCurrent, bestMatch]);

  return (
    <Stack gap={8}>
      {tag.kind !== "boolean" && (
        <SearchInput
          data-autofocus
          size="xs"
          maxLength={200}
          label={t("searchLabel")}
          placeholder={
            combination.length > 0 ? t("searchLabel") : t("search", { count: tag.valueCount })
          }
          value={search}
          onChange={setSearch}
          onKeyDown={({ key, nativeEvent }) =>
            setEntered(key === "Enter" && !nativeEvent.isComposing && search.trim() !== "")
          }
          onPaste={pasteList}
        />
      )}
      <QueryState
        query={query}
        loading={<LoadingState rows={Math.min(tag.valueCount, 5)} height={24} />}
      >
        {({ more }) => (
          <div className={classes.values}>
            {listed.map(({ value, count, merged = [] }) => (
              // biome-ignore lint/a11y/noLabelWithoutControl: Checkbox renders the input
              <label key={value} className={classes.value}>
                <Checkbox
                  size="xs"
                  radius="sm"
                  aria-label={labelOf(tag, value)}
                  checked={ticked.has(value)}
                  onChange={() => toggle(value)}
                />
                <Text span inherit truncate title={[value, ...merged].join(", ")}>
                  {labelOf(tag, value)}
                </Text>
                <Hint span>{format.count(count)}</Hint>
                <span className={classes.bar} style={{ width: `${(100 * count) / largest}%` }} />
              </label>
            ))}
            {listed.length === 0 && <Hint p={6}>{t("noMatch")}</Hint>}
            {more && (
              <Button
                variant="subtle"
                size="compact-xs"
                fullWidth
                onClick={() => setLimit(limit + 2 * PAGE)}
              >
                {t("more")}
              </Button>
            )}
          </div>
        )}
      </QueryState>
      {tag.kind !== "boolean" && (
        <>
          <Group gap="sm">
            <Anchor
              component="button"
              size="xs"
              onClick={() => adding.mutate(() => findAll(search.trim()))}
            >
              {t(search.trim() ? "selectMatches" : "selectAll")}
            </Anchor>
            <Anchor component="button" size="xs" onClick={() => setPasting(true)}>
              {t("paste")}
            </Anchor>
            {chosen.length > 0 && (
              <Anchor component="button" size="xs" ml="auto" onClick={() => onChange([])}>
                {t("clear", { count: chosen.length })}
              </Anchor>
            )}
          </Group>
          <ChosenValues
            tag={tag}
            combination={combination}
            asOf={asOf}
            chosen={chosen}
            onChange={onChange}
          />
        </>
      )}
      {adding.error && !pasting && <ErrorState error={adding.error} />}
      {pasting && (
        <PasteDialog
          tag={tag}
          onAdd={(texts) => adding.mutateAsync(() => resolve(texts))}
          onClose={() => setPasting(false)}
        />
      )}
    </Stack>
  );
}
