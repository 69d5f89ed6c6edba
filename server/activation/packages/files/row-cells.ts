// A row of several IDs is stored as one `line`, so that rows are compared and counted as single IDs are.
// Tabs separate its cells, and a tab or percent sign within an ID is percent-encoded.

import { join, raw, type Sql, sql } from "#platform/warehouse/sql";
import { type Format, idsOf } from "#shared/packages";

/** The `line` of a row. A single ID is its own line. */
export function lineOfCells(cells: readonly Sql[]): Sql {
  if (cells.length === 1) return join(cells);
  const encoded = cells.map(
    (cell) => sql`replaceAll(replaceAll(${cell}, '%', '%25'), '\\t', '%09')`,
  );
  return sql`concat(${join(encoded, ", '\\t', ")})`;
}

/** A String for each of `idsOf(format)`, which is empty where the row has no such ID. */
export function cellsOfLine(format: Format, line: Sql): Sql[] {
  if (format.moreIds.length === 0) return [line];
  return idsOf(format).map((_, index) => {
    const encoded = sql`splitByChar('\\t', ${line})[${raw(index + 1)}]`;
    return sql`replaceAll(replaceAll(${encoded}, '%09', '\\t'), '%25', '%')`;
  });
}
