import {
  Anchor,
  Button,
  Card,
  Group,
  NativeSelect,
  Stack,
  Table,
  TextInput,
  Title,
} from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { IconDatabaseOff, IconSearch } from "@tabler/icons-react";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { TableName } from "@/server/shared/origins";
import type { TableList } from "@/server/shared/sources";
import { EmptyState, QueryState } from "../../../ui/states";
import { Hint } from "../../../ui/text";
import { useTRPC } from "../../../ui/trpc";
import { useFormat } from "../../../ui/use-format";

const SEARCH_DELAY_MS = 200;

interface TablePickerProps {
  onPick(table: TableName): void;
  onCancel(): void;
}

function Tables({ tables, more, onPick }: TableList & Pick<TablePickerProps, "onPick">): ReactNode {
  const t = useTranslations("sources.picker");
  const format = useFormat();
  if (tables.length === 0) {
    return <EmptyState icon={<IconDatabaseOff />} title={t("none")} description={t("noneHint")} />;
  }
  return (
    <>
      <Table layout="fixed" highlightOnHover>
        <Table.Thead>
          <Table.Tr>
            <Table.Th w="34%">{t("table")}</Table.Th>
            <Table.Th>{t("comment")}</Table.Th>
            <Table.Th w={220}>{t("engine")}</Table.Th>
            <Table.Th w={140} ta="right">
              {t("rows")}
            </Table.Th>
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {tables.map(({ database, table, engine, comment, rows }) => (
            <Table.Tr key={JSON.stringify([database, table])}>
              <Table.Td>
                <Anchor
                  component="button"
                  size="sm"
                  fw={500}
                  maw="100%"
                  display="block"
                  truncate
                  onClick={() => onPick({ database, table })}
                >
                  {database}.{table}
                </Anchor>
              </Table.Td>
              <Table.Td>
                <Hint size="sm" truncate>
                  {comment}
                </Hint>
              </Table.Td>
              <Table.Td>
                <Hint size="sm" truncate>
                  {engine}
                </Hint>
              </Table.Td>
              <Table.Td ta="right">{rows === null ? "–" : format.count(rows)}</Table.Td>
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
      {more && <Hint size="sm">{t("more")}</Hint>}
    </>
  );
}

export function TablePicker({ onPick, onCancel }: TablePickerProps): ReactNode {
  const t = useTranslations("sources");
  const [database, setDatabase] = useState("");
  const [typed, setTyped] = useState("");
  const [search] = useDebouncedValue(typed, SEARCH_DELAY_MS);
  const list = useQuery(
    useTRPC().sources.tables.queryOptions(
      { database: database || undefined, search },
      { placeholderData: keepPreviousData },
    ),
  );
  return (
    <Card p="lg">
      <Stack>
        <Group gap="xs">
          <Title order={2} flex={1}>
            {t("picker.title")}
          </Title>
          <NativeSelect
            w={200}
            aria-label={t("picker.database")}
            value={database}
            data={[{ value: "", label: t("picker.all") }, ...(list.data?.databases ?? [])]}
            onChange={({ currentTarget }) => setDatabase(currentTarget.value)}
          />
          <TextInput
            w={260}
            aria-label={t("picker.search")}
            placeholder={t("picker.search")}
            leftSection={<IconSearch size={16} />}
            maxLength={200}
            value={typed}
            onChange={({ currentTarget }) => setTyped(currentTarget.value)}
          />
          <Button variant="default" onClick={onCancel}>
            {t("editor.cancel")}
          </Button>
        </Group>
        <QueryState query={list}>{(data) => <Tables {...data} onPick={onPick} />}</QueryState>
      </Stack>
    </Card>
  );
}
