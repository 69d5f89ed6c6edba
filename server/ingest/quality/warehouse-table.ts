// A warehouse table has no copy, so its rows are put in the form of one.

import type { Workbench } from "#engine/layers/workbench";
import type { Source as SourceRow } from "#platform/db/generated/client";
import { trimmed, withoutZeroFraction } from "#platform/warehouse/cells";
import { cellAt } from "#platform/warehouse/copy-table";
import { join, quotedName, raw, type Sql, sql } from "#platform/warehouse/sql";
import { cellFromEngine, typeFromEngine } from "#platform/warehouse/user-cells";
import type { Column } from "#shared/origins";
import type { UsersMapping } from "#shared/sources";
import type { TableColumn } from "../connectors/column-types";
import type { Latest } from "../connectors/latest-partition";
import { cellOf, READ_SETTINGS, WarehouseTable } from "../connectors/warehouse-table";
import type { Examination } from "./data";
import type { Rule } from "./rules";
import { TableData } from "./table-data";

function readable({ columns }: WarehouseTable): TableColumn[] {
  return columns.filter(({ shape }) => shape !== "unsupported");
}

export function columnsOfTable(table: WarehouseTable): Column[] {
  return readable(table).map(({ name, type }) => ({ name, type: typeFromEngine(type) }));
}

function namesIn({ test }: Rule): (string | undefined)[] {
  if (test.type === "unique") return test.columns;
  return [test.type === "consistent" ? test.sum : "column" in test ? test.column : undefined];
}

/** The columns that the mapping and the rules read, as they are now. What is judged is then what is loaded. */
export async function freezeTable(
  bench: Workbench,
  table: WarehouseTable,
  mapping: UsersMapping,
  latest: Latest | undefined,
  rules: readonly Rule[],
): Promise<WarehouseTable> {
  const needed = [
    mapping.id,
    ...mapping.identifiers.map(({ column }) => column),
    ...mapping.tags.flatMap((own) => [own.column, own.type === "long" && own.valueColumn]),
    ...rules.flatMap(namesIn),
  ];
  const kept = table.columns.filter(({ name }) => needed.includes(name));
  const frozen = bench.table("frozen");
  const cells = kept.map((column, at) => sql`${cellOf(column)} AS ${frozenCell(at)}`);
  await bench
    .run(
      sql`CREATE TABLE ${frozen} ENGINE = MergeTree ORDER BY tuple() AS
        SELECT * FROM ${table.select(join(cells), sql`WHERE ${latest?.test ?? raw("1")}`)}`,
      { ...READ_SETTINGS, allow_suspicious_low_cardinality_types: 1 },
    )
    .catch(table.explain);
  return new WarehouseTable(
    table.label,
    kept.map((column, at) => ({ ...column, cell: frozenCell(at) })),
    (columns, rest) =>
      sql`(SELECT ${columns} FROM ${bench.stores.warehouse.local(frozen)} ${rest})`,
  );
}

function frozenCell(at: number): Sql {
  return quotedName(`_frozen${at}`);
}

export function dataOfTable(
  examination: Examination,
  source: SourceRow,
  table: WarehouseTable,
  { id }: UsersMapping,
): Promise<TableData> {
  const textOf = (column: TableColumn): Sql =>
    sql`CAST(${cellFromEngine(cellOf(column), typeFromEngine(column.type))}, 'Nullable(String)')`;
  const cells = readable(table).map((column, at) => sql`${textOf(column)} AS ${cellAt(at)}`);
  const user = withoutZeroFraction(trimmed(sql`ifNull(${textOf(table.column(id))}, '')`));
  const rows = table.select(join([...cells, sql`${user} AS user`]));
  return TableData.of(examination, source, columnsOfTable(table), rows);
}
