// The tables that a merge's report is made of.
import { Stack, Title } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { MergeReport } from "@/server/shared/identity";
import { Pager, usePaging } from "../../ui/paging";
import { type Column, Rows } from "../../ui/rows";
import { Hint } from "../../ui/text";
import { useFormat } from "../../ui/use-format";
import { SharedValue, UserLinks } from "./names";

interface PagedRowsProps<Row> {
  rows: readonly Row[];
  columns: readonly Column<Row>[];
  empty?: string;
  pageSize?: number;
}

export function PagedRows<Row>(props: PagedRowsProps<Row>): ReactNode {
  const { rows, columns, empty, pageSize = 10 } = props;
  const paging = usePaging(pageSize);
  const { offset, limit } = paging.range;
  return (
    <>
      <Rows
        fixed
        rows={rows.slice(offset, offset + limit)}
        keyOf={(row) => JSON.stringify(row)}
        columns={columns}
        empty={empty}
      />
      <Pager paging={paging} total={rows.length} />
    </>
  );
}

interface ReportTableProps<Row> extends Omit<PagedRowsProps<Row>, "empty"> {
  title: string;
  hint?: string;
}

/** A table under a heading, or nothing if it has no rows. */
export function ReportTable<Row>({ title, hint, ...table }: ReportTableProps<Row>): ReactNode {
  if (table.rows.length === 0) return null;
  return (
    <Stack component="section" aria-label={title} gap={4}>
      <Title order={3}>{title}</Title>
      {hint && <Hint>{hint}</Hint>}
      <PagedRows {...table} />
    </Stack>
  );
}

export function useGroupColumns(): Column<MergeReport["largest"][number]>[] {
  const t = useTranslations("identity.report");
  const format = useFormat();
  return [
    { heading: t("size"), width: 70, cell: ({ size }) => format.count(size) },
    { heading: t("ids"), cell: ({ ids, size }) => <UserLinks ids={ids} total={size} /> },
    {
      heading: t("joinedBy"),
      cell: ({ values }) =>
        values.length === 0
          ? t("pairs")
          : values.map((own) => <SharedValue key={`${own.type}:${own.value}`} {...own} />),
    },
  ];
}
