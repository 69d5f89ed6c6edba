import type { Prisma } from "#platform/db/generated/client";
import type { Transaction } from "#platform/db/types";
import { type Copy, cellAt, copyOf, rowsAt } from "#platform/warehouse/copy-table";
import { foldedValue, tidied } from "#platform/warehouse/spelling";
import { type Sql, sql } from "#platform/warehouse/sql";
import { typedCell } from "#platform/warehouse/user-cells";
import type { ColumnType } from "#shared/origins";

/** A lookup table that has been loaded. Its rows are the copy's, as of the turn that is published. */
export interface Lookup {
  readonly name: string;
  /** The column that an event's property is matched with. */
  readonly key: string;
  readonly copy: Copy;
  /** Changes whenever the table's rows do. */
  readonly state: string;
}

/** The `identity` of a copy that a file filled. */
export const OF_FILE = "file";

export function toLookup(name: string, key: string, copy: Copy): Lookup {
  return { name, key, copy, state: `${copy.version}.${copy.published}` };
}

export async function loadLookups(db: Transaction): Promise<ReadonlyMap<string, Lookup>> {
  const rows = await db.$queryRaw<{ name: string; copy: Prisma.JsonValue }[]>`
    SELECT lookup AS name, copy FROM "Source" WHERE lookup IS NOT NULL
    UNION ALL SELECT name, copy FROM "LookupFile" ORDER BY name`;
  const lookups = rows.flatMap((row) => {
    const copy = copyOf(row);
    return copy?.lookupKey ? toLookup(row.name, copy.lookupKey, copy) : [];
  });
  return new Map(lookups.map((lookup) => [lookup.name, lookup]));
}

/** Spelt as an event's property would be, so that the same tests apply. A list gives a row for each item. */
function asProperty(cell: Sql, type: ColumnType, timeZone: string): Sql {
  switch (type) {
    case "text":
      return cell;
    case "integer":
    case "number":
      return sql`toString(toDecimal256OrNull(nullIf(${cell}, ''), 18))`;
    case "boolean":
    case "date":
      return sql`toString(${typedCell(cell, type, timeZone)})`;
    case "time":
      return sql`toString(toDate32(${typedCell(cell, type, timeZone)}))`;
    case "list":
      return sql`arrayJoin(${typedCell(cell, type, timeZone)})`;
  }
}

/** A subquery for any shard: each row's `lookup_key`. Keys are matched as the values of events are. */
export function keysOfLookup({ copy, key }: Lookup): Sql {
  const cell = cellAt(copy.columns.findIndex(({ name }) => name === key));
  return sql`(SELECT ${foldedValue(tidied(sql`ifNull(${cell}, '')`))} AS lookup_key FROM ${rowsAt(copy, copy.published)})`;
}

/** For a FROM clause on any shard: each row's `lookup_key`, folded, with the `lookup_text` of its cell in a column. */
export function cellsOfColumn({ copy, key }: Lookup, place: number, timeZone: string): Sql {
  const keyCell = cellAt(copy.columns.findIndex(({ name }) => name === key));
  const text = asProperty(cellAt(place), copy.columns[place]?.type ?? "text", timeZone);
  return sql`(
    SELECT ${foldedValue(tidied(sql`own_key`))} AS lookup_key, normalizeUTF8NFC(${tidied(sql`own_text`)}) AS lookup_text
    FROM (SELECT ifNull(${keyCell}, '') AS own_key, ifNull(${text}, '') AS own_text FROM ${rowsAt(copy, copy.published)})
    WHERE lookup_key != '' AND lookup_text != '')`;
}
