import { join, type Sql, sql } from "#platform/warehouse/sql";
import type { Format } from "#shared/packages";
import { cellsOfLine } from "./files/row-cells";

/** An Array(String) with a cell for each of `idsOf(format)`, which is empty where the row has no such ID. */
export function idsOfLine(format: Format, line: Sql): Sql {
  return sql`[${join(cellsOfLine(format, line))}]`;
}
