import { Badge, Group, NativeSelect, Table, Text, TextInput } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { TagColumns } from "@/server/shared/sources";
import { Hint } from "../../../ui/text";
import { useIdentifierTypes } from "../../../ui/use-identifier-types";
import {
  type Column,
  kindOf,
  longOf,
  type Use,
  usageOf,
  withEntry,
  withRenamed,
  withUse,
} from "./mapping";
import { type MappingProps, TagCells } from "./tag-cells";

type ColumnProps = MappingProps & { column: Column };

function UseSelect({ column, mapping, onChange }: ColumnProps): ReactNode {
  const t = useTranslations();
  const types = useIdentifierTypes().data?.types ?? [];
  const { name, shape, canBeId } = column;
  const isId = name === mapping.id;
  const items = types.map((type) => ({ value: `identifier:${type.key}`, label: type.name }));
  const tag = {
    value: "tag",
    label: t(shape === "map" ? "sources.columns.map" : "imports.columns.tag"),
  };
  return (
    <NativeSelect
      size="xs"
      aria-label={t("imports.columns.useOf", { name })}
      value={usageOf(mapping, name)}
      data={[
        ...(isId ? [] : [tag]),
        { value: "skip", label: t(isId ? "imports.columns.onlyId" : "imports.columns.skip") },
        ...(canBeId
          ? [
              {
                group: t(isId ? "imports.columns.alsoIdentifier" : "imports.columns.identifier"),
                items,
              },
            ]
          : []),
      ]}
      onChange={({ currentTarget }) =>
        onChange(withUse(mapping, column, currentTarget.value as Use))
      }
    />
  );
}

function TagSettings({
  column,
  entry,
  mapping,
  onChange,
}: ColumnProps & { entry: Extract<TagColumns, { type: "column" }> }): ReactNode {
  const t = useTranslations("sources.columns");
  const { name, shape, kind } = column;
  const tag = entry.tag ?? name;
  const isSplit = entry.separator !== undefined;

  function rename(typed: string): void {
    const renamed = withEntry(mapping, entry, { tag: typed || undefined });
    onChange(withRenamed(renamed, [[tag, typed || name]]));
  }

  return (
    <>
      <Table.Td>
        <Group gap={6} wrap="nowrap">
          <TextInput
            size="xs"
            flex={1}
            aria-label={t("keyOf", { name })}
            placeholder={name}
            maxLength={200}
            defaultValue={entry.tag}
            onBlur={({ currentTarget }) => rename(currentTarget.value.trim())}
          />
          {(isSplit || (shape === "value" && kindOf(mapping, tag) === "multiple")) && (
            <TextInput
              size="xs"
              w={72}
              aria-label={t("separatorOf", { name })}
              placeholder={t("separator")}
              maxLength={8}
              value={entry.separator ?? ""}
              onChange={({ currentTarget }) =>
                onChange(withEntry(mapping, entry, { separator: currentTarget.value || undefined }))
              }
            />
          )}
        </Group>
      </Table.Td>
      <TagCells
        tag={tag}
        typed={isSplit ? "multiple" : (kind ?? "choice")}
        mapping={mapping}
        onChange={onChange}
      />
    </>
  );
}

function ColumnRow(props: ColumnProps): ReactNode {
  const t = useTranslations();
  const { column, mapping } = props;
  const { name, type, shape } = column;
  const long = longOf(mapping);
  const entry = mapping.tags.find((each) => each.column === name);
  const isMatched = name === mapping.id && !!mapping.match;
  const fixedUse =
    (isMatched && t("imports.columns.findsUser")) ||
    (shape === "unsupported" && t("sources.columns.unsupported")) ||
    (name === long?.column && t("sources.columns.tagNames")) ||
    (name === long?.valueColumn && t("sources.columns.values"));
  return (
    <Table.Tr>
      <Table.Td>
        <Group gap="xs" wrap="nowrap">
          <Text size="sm" fw={500} title={name} truncate>
            {name}
          </Text>
          {name === mapping.id && (
            <Badge flex="none">{t(`imports.columns.${isMatched ? "matchedBy" : "id"}`)}</Badge>
          )}
        </Group>
        <Hint title={type} truncate>
          {type}
        </Hint>
      </Table.Td>
      <Table.Td>{fixedUse ? <Hint>{fixedUse}</Hint> : <UseSelect {...props} />}</Table.Td>
      {entry?.type === "column" ? (
        <TagSettings {...props} entry={entry} />
      ) : (
        <Table.Td colSpan={3} />
      )}
    </Table.Tr>
  );
}

export function ColumnsTable({
  columns,
  ...props
}: MappingProps & { columns: Column[] }): ReactNode {
  const t = useTranslations();
  return (
    <Table layout="fixed" verticalSpacing={6} stickyHeader stickyHeaderOffset="var(--shell-height)">
      <Table.Thead>
        <Table.Tr>
          <Table.Th>{t("imports.columns.column")}</Table.Th>
          <Table.Th w={190}>{t("imports.columns.use")}</Table.Th>
          <Table.Th w={240}>{t("sources.columns.key")}</Table.Th>
          <Table.Th w={230}>{t("imports.columns.kind")}</Table.Th>
          <Table.Th w={110}>{t("imports.columns.case")}</Table.Th>
        </Table.Tr>
      </Table.Thead>
      <Table.Tbody>
        {columns.map((column) => (
          <ColumnRow key={column.name} column={column} {...props} />
        ))}
      </Table.Tbody>
    </Table>
  );
}
