import { DAYS_FROM_JULIAN_EPOCH } from "#platform/warehouse/cells";
import { NUMBER_TYPE } from "#platform/warehouse/schema";
import { foldedValue, tidied } from "#platform/warehouse/spelling";
import { raw, type Sql, sql } from "#platform/warehouse/sql";
import { IMPORT_LIMITS } from "#shared/limits/imports";
import type { TagKind } from "#shared/tags";

const NUMBER_OF_CELL: Record<Exclude<TagKind, "choice">, Sql> = {
  number: sql`accurateCastOrNull(cell, '${raw(NUMBER_TYPE)}')`,
  date: sql`toModifiedJulianDayOrNull(cell) - ${raw(DAYS_FROM_JULIAN_EPOCH)}`,
  boolean: sql`multiIf(cell = 'true', 1, cell = 'false', 0, NULL)`,
};

/**
 * Assignments in field 1, from rows of `code` and `cell`. A cell is a text, a number, an ISO date, or `true` or
 * `false`. One that is blank or that no tag could hold gives no value.
 */
export function selectAssignments(kind: TagKind, rows: Sql): Sql {
  if (kind === "choice") {
    return sql`SELECT code, 1, 0, ${foldedValue(raw("text"))} AS key, text
      FROM (SELECT code, ${tidied(raw("valid"))} AS text FROM (SELECT code, toValidUTF8(cell) AS valid FROM ${rows}))
      WHERE key != '' AND length(text) <= ${IMPORT_LIMITS.valueBytes}`;
  }
  return sql`SELECT code, 1, CAST(assumeNotNull(parsed), '${raw(NUMBER_TYPE)}') AS number, '',
      ${kind === "number" ? sql`toString(number)` : sql`cell`}
    FROM (SELECT code, cell, ${NUMBER_OF_CELL[kind]} AS parsed FROM ${rows} WHERE cell != '') WHERE isNotNull(parsed)`;
}
