import { Anchor, Button, Card, Group, NativeSelect, Stack, Title } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { IconDatabaseOff } from "@tabler/icons-react";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { Rows } from "@/components/ui/rows";
import { SearchInput } from "@/components/ui/search-input";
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
  const link = ({ database, table }: TableName): ReactNode => (
    <Anchor
      component="button"
      size="sm"
      fw={500}
      ta="left"
      onClick={() => onPick({ database, table })}
    >
      {database}.{table}
    </Anchor>
  );
  return (
    <>
      <Rows<TableList["tables"][number]>
        rows={tables}
        keyOf={({ database, table }) => JSON.stringify([database, table])}
        columns={[
          { heading: t("table"), width: "34%", cell: link },
          { heading: t("comment"), cell: ({ comment }) => <Hint size="sm">{comment}</Hint> },
          {
            heading: t("engine"),
            width: 220,
            cell: ({ engine }) => <Hint size="sm">{engine}</Hint>,
          },
          {
            heading: t("rows"),
            kind: "number",
            width: 140,
            cell: ({ rows }) => format.count(rows),
          },
        ]}
      />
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
          <SearchInput
            w={260}
            label={t("picker.search")}
            maxLength={200}
            value={typed}
            onChange={setTyped}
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
