// Layers hold a merged user's combined values. What each part has of its own is in the table `own_values`.
import type { Catalog, CatalogIdentifierType, CatalogTag } from "#kernel/catalog/catalog";
import { among, type Sql, sql } from "#platform/warehouse/sql";
import { isCommitted } from "../rules/conditions/event-sql";

/** A value's `number`, `key` and `label`, as a layer's assignments have them. */
export type Cell = [number: string, key: string, label: string];

/** A row of assignments as a cell. */
export const CELL = sql`(toString(number), key, label)`;
export const CELLS = sql`Array(Tuple(String, String, String))`;

/** The columns that say what one part has in one tag or identifier type. */
export const OWN_COLUMNS = sql`changed, whileMerged, isCleared, cells`;

/** Tags and identifier types are numbered apart, so a type's number is negative. */
export function ownerOf(holder: Pick<CatalogTag, "id"> | CatalogIdentifierType): number {
  return "form" in holder ? -holder.id : holder.id;
}

/**
 * On each shard: the `owner`, `code`, `batch` and `OWN_COLUMNS` of the rows that count. `users` is a test of `code`.
 * A user who is not merged may have rows too. Those say when a value changed, and have no cells.
 */
export function selectOwn({ workspace }: Catalog, owners: readonly number[], users: Sql): Sql {
  const rows = sql`own_values WHERE owner IN ${among("Int32", owners)} AND ${users} AND ${isCommitted(workspace.events)}`;
  return sql`SELECT owner, code, batch, ${OWN_COLUMNS} FROM ${rows}
    AND (owner, code, batch) IN (SELECT owner, code, max(batch) FROM ${rows} GROUP BY owner, code)`;
}
