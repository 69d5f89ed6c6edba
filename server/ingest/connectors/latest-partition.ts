import type { Stores } from "#kernel/stores";
import { type Sql, sql } from "#platform/warehouse/sql";
import { cellOf, READ_SETTINGS, requireColumn, type WarehouseTable } from "./warehouse-table";

/** The greatest value of a column, and a test of the rows that have it. */
export interface Latest {
  readonly text: string;
  readonly test: Sql;
}

export async function findLatest(
  { warehouse }: Stores,
  table: WarehouseTable,
  name: string,
  signal?: AbortSignal,
): Promise<Latest> {
  const column = requireColumn(table, name, "latest");
  // A moment's text is ambiguous in the hour when clocks go back, except in UTC.
  const isMoment = column.item.startsWith("DateTime");
  const top = isMoment ? sql`toTimeZone(max(marker), 'UTC')` : sql`max(marker)`;
  const { text, type } = await warehouse.home
    .row<{ text: string | null; type: string }>(
      sql`SELECT toString(${top}) AS text, toTypeName(${top}) AS type FROM ${table.select(sql`${cellOf(column)} AS marker`)}`,
      { signal, settings: READ_SETTINGS },
    )
    .catch(table.explain);
  return {
    text: text ?? "",
    test: text === null ? sql`0` : sql`${cellOf(column)} = CAST(${text}, ${type})`,
  };
}
