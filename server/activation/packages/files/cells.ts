import { join, type Sql, sql } from "#platform/warehouse/sql";

/** As a CSV cell, in quotes only if it needs them. */
export function quoted(text: Sql): Sql {
  return sql`if(match(${text}, '[",;\\t\\r\\n]'), concat('"', replaceAll(${text}, '"', '""'), '"'), ${text})`;
}

export function withCommas(cells: readonly Sql[]): Sql {
  return cells.length === 1 ? join(cells) : sql`concat(${join(cells, ", ',', ")})`;
}

/** A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first. */
export function guarded(text: Sql): Sql {
  return sql`if(match(${text}, '^[-=+@\\t\\r]'), concat(${"'"}, ${text}), ${text})`;
}

export function asText(text: Sql): Sql {
  return quoted(guarded(text));
}

/** A cell's text as it was before `asText`. */
export function withoutApostrophe(text: Sql): Sql {
  return sql`if(match(${text}, ${String.raw`^'[-=+@\t\r]`}), substring(${text}, 2), ${text})`;
}
