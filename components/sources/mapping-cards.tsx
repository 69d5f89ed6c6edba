"use client";

import { Card, NativeSelect, Radio, SimpleGrid, Stack, Title } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { OriginOf } from "@/server/shared/origins";
import classes from "../imports/imports.module.css";
import { ColumnsTable } from "./columns-table";
import { KeysCard } from "./keys-card";
import { type Column, longOf, withEntry, withId, withLayout } from "./mapping";
import type { MappingProps } from "./tag-cells";

interface MappingCardsProps extends MappingProps {
  origin: OriginOf<"warehouse">;
  columns: Column[];
  onLatest(column: string | undefined): void;
}

function LayoutFields({
  origin,
  columns,
  mapping,
  onChange,
  onLatest,
}: MappingCardsProps): ReactNode {
  const t = useTranslations();
  const long = longOf(mapping);
  const namesOf = (fits: (column: Column) => boolean): string[] =>
    columns.filter(fits).map(({ name }) => name);
  const plain = namesOf(({ shape }) => shape === "value");
  return (
    <SimpleGrid cols={{ base: 1, sm: 3 }}>
      <NativeSelect
        label={t("imports.columns.id")}
        value={mapping.id}
        data={[
          ...(mapping.id
            ? []
            : [{ value: "", label: t("imports.columns.chooseId"), disabled: true }]),
          ...namesOf(({ shape, canBeId }) => shape === "value" && canBeId),
        ]}
        onChange={({ currentTarget }) => onChange(withId(mapping, currentTarget.value))}
      />
      <NativeSelect
        label={t("sources.layout.latest")}
        value={origin.latest ?? ""}
        data={[
          { value: "", label: t("sources.layout.allRows") },
          ...plain.map((column) => ({
            value: column,
            label: t("sources.layout.latestOf", { column }),
          })),
        ]}
        onChange={({ currentTarget }) => onLatest(currentTarget.value || undefined)}
      />
      <NativeSelect
        label={t("sources.layout.title")}
        value={long ? "long" : "wide"}
        data={(["wide", "long"] as const).map((value) => ({
          value,
          label: t(`sources.layout.${value}`),
        }))}
        onChange={() => onChange(withLayout(mapping, columns, long ? "wide" : "long"))}
      />
      {long && (
        <>
          <NativeSelect
            label={t("sources.layout.tagColumn")}
            value={long.column}
            data={plain}
            onChange={({ currentTarget }) =>
              onChange(withEntry(mapping, long, { column: currentTarget.value }))
            }
          />
          <NativeSelect
            label={t("sources.layout.valueColumn")}
            value={long.valueColumn}
            data={namesOf(({ shape }) => shape === "value" || shape === "array")}
            onChange={({ currentTarget }) =>
              onChange(withEntry(mapping, long, { valueColumn: currentTarget.value }))
            }
          />
        </>
      )}
    </SimpleGrid>
  );
}

export function MappingCards(props: MappingCardsProps): ReactNode {
  const t = useTranslations();
  const { origin, columns, mapping, onChange } = props;
  const shared = { columns, mapping, onChange };
  const table = { database: origin.database, table: origin.table };
  const mode = mapping.replace ? "replace" : "update";
  return (
    <>
      <Card p="lg" style={{ overflow: "visible" }}>
        <Stack>
          <Title order={2}>{t("imports.columns.title")}</Title>
          <LayoutFields {...props} />
          <ColumnsTable {...shared} />
        </Stack>
      </Card>
      {mapping.tags.map(
        (entry) =>
          entry.type !== "column" && (
            <KeysCard key={entry.column} table={table} entry={entry} {...shared} />
          ),
      )}
      <Card p="lg">
        <Radio.Group
          label={t("sources.mode.title")}
          labelProps={{ fz: "md", fw: 600 }}
          value={mapping.replace === undefined ? null : mode}
          onChange={(chosen) => onChange({ ...mapping, replace: chosen === "replace" })}
        >
          <Stack mt="sm" gap="sm" className={classes.choice}>
            <Radio
              value="update"
              label={t("imports.mode.update")}
              description={t("sources.mode.updateHint")}
            />
            <Radio
              value="replace"
              label={t("imports.mode.replace")}
              description={t("sources.mode.replaceHint")}
            />
          </Stack>
        </Radio.Group>
      </Card>
    </>
  );
}
