import { Card, NativeSelect, SimpleGrid, Stack, Title } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { columnsNamedBy } from "@/server/shared/sources";
import { MatchFields } from "../../imports/match-fields";
import { ModeCard } from "../../imports/mode-card";
import { ColumnsTable } from "./columns-table";
import { KeysCard, type KeysFrom } from "./keys-card";
import { LostColumns } from "./lost-columns";
import {
  type Column,
  longOf,
  lostColumns,
  withEntry,
  withId,
  withLayout,
  withMatch,
  withReplacedColumn,
} from "./mapping";
import type { MappingProps } from "./tag-cells";

interface MappingCardsProps extends MappingProps {
  keysFrom: KeysFrom;
  columns: Column[];
  /** One more field, beside the ID's. */
  children?: ReactNode;
}

function LayoutFields({ columns, mapping, onChange, children }: MappingCardsProps): ReactNode {
  const t = useTranslations();
  const long = longOf(mapping);
  const namesOf = (fits: (column: Column) => boolean): string[] =>
    columns.filter(fits).map(({ name }) => name);
  const plain = namesOf(({ shape }) => shape === "value");
  return (
    <SimpleGrid cols={{ base: 1, sm: 3 }}>
      <NativeSelect
        label={t(`imports.columns.${mapping.match ? "matchedBy" : "id"}`)}
        value={mapping.id}
        data={[
          ...(mapping.id
            ? []
            : [{ value: "", label: t("imports.columns.chooseId"), disabled: true }]),
          ...namesOf(({ shape, canBeId }) => shape === "value" && canBeId),
        ]}
        onChange={({ currentTarget }) => onChange(withId(mapping, currentTarget.value))}
      />
      {children}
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
  const { keysFrom, columns, mapping, onChange } = props;
  const shared = { columns, mapping, onChange };
  const lost = lostColumns(mapping, columns);
  const read = columnsNamedBy({ ...mapping, replace: false });
  return (
    <>
      <LostColumns
        isMapped
        lost={lost}
        unused={columns.flatMap(({ name, shape }) =>
          shape === "unsupported" || read.includes(name) ? [] : name,
        )}
        onSettle={(name, found) => onChange(withReplacedColumn(mapping, name, found))}
      />
      <Card p="lg" style={{ overflow: "visible" }}>
        <Stack>
          <Title order={2}>{t("imports.columns.title")}</Title>
          <LayoutFields {...props} />
          <MatchFields
            match={mapping.match}
            onChange={(match) => onChange(withMatch(mapping, match))}
          />
          <ColumnsTable {...shared} />
        </Stack>
      </Card>
      {mapping.tags.map(
        (entry) =>
          entry.type !== "column" &&
          lost.length === 0 && (
            <KeysCard key={entry.column} keysFrom={keysFrom} entry={entry} {...shared} />
          ),
      )}
      <ModeCard
        of="sources"
        replace={mapping.replace}
        onChange={(replace) => onChange({ ...mapping, replace })}
      />
    </>
  );
}
