import { whileWaiting } from "#engine/counts/options";
import type { Stores } from "#kernel/stores";
import { trimmed } from "#platform/warehouse/cells";
import { join, raw, sql } from "#platform/warehouse/sql";
import { IMPORT_LIMITS } from "#shared/imports";
import type { TableName } from "#shared/origins";
import type { KeyQuery, TableList, TablePreview, TableQuery } from "#shared/sources";
import { holdsIds, kindOfType } from "../connectors/column-types";
import { cellOf, isOffered, openTable, requireWarehouse } from "../connectors/warehouse-table";
import { isLikelyId, likelyIdentifier } from "../imports/headings";

const ROWS_SHOWN = 20;
const LONGEST_CELL = 200;
const KEY_SEARCH_SECONDS = 5;

export async function listTables(
  stores: Stores,
  { database, search, limit }: TableQuery,
  signal?: AbortSignal,
): Promise<TableList> {
  requireWarehouse(stores);
  const { home } = stores.warehouse;
  const offered = sql`FROM system.tables WHERE ${isOffered(stores.warehouse)}`;
  const databases = await home.rows<{ database: string }>(
    sql`SELECT DISTINCT database ${offered} ORDER BY database`,
    whileWaiting(signal),
  );
  const tables = await home.rows<TableList["tables"][number]>(
    sql`SELECT database, name AS table, engine, comment, total_rows AS rows ${offered}
      AND ${database === undefined ? sql`1` : sql`database = ${database}`}
      AND positionCaseInsensitiveUTF8(concat(database, '.', name), ${search.trim()}) > 0
      ORDER BY database, name LIMIT ${limit + 1}`,
    whileWaiting(signal),
  );
  return {
    databases: databases.map((row) => row.database),
    tables: tables.slice(0, limit),
    more: tables.length > limit,
  };
}

export async function previewTable(
  stores: Stores,
  name: TableName,
  signal?: AbortSignal,
): Promise<TablePreview> {
  const table = await openTable(stores, name);
  const catalog = await stores.catalog.read();
  const cells = table.columns.map((column) =>
    column.shape === "unsupported"
      ? sql`''`
      : sql`leftUTF8(toValidUTF8(ifNull(toString(${cellOf(column)}), '')), ${LONGEST_CELL})`,
  );
  const first = sql`LIMIT ${ROWS_SHOWN}`;
  const rows = await stores.warehouse.home
    .rows<{ shown: string[] }>(
      sql`SELECT shown FROM ${table.select(sql`[${join(cells)}] AS shown`, first)} ${first}`,
      whileWaiting(signal),
    )
    .catch(table.explain);

  const candidates = table.columns.filter((column) => column.shape === "value" && holdsIds(column));
  const likelyId = candidates.find((column) => isLikelyId(column.name) || column.name === "user");
  return {
    rows: rows.map(({ shown }) => shown),
    columns: table.columns.map((column) => ({
      name: column.name,
      type: column.type,
      shape: column.shape,
      kind: column.isList ? "multiple" : (kindOfType(column) ?? null),
      canBeId: column.shape !== "map" && holdsIds(column),
      likelyId: column === likelyId,
      likelyIdentifier: likelyIdentifier(catalog, column.name),
    })),
  };
}

/** The tags that a Map column or a long table names, as far as a short search finds them. A load finds them all. */
export async function listKeys(
  stores: Stores,
  { column: name, ...tableName }: KeyQuery,
  signal?: AbortSignal,
): Promise<{ keys: string[] }> {
  const table = await openTable(stores, tableName);
  const column = table.column(name);
  const key = column.shape === "map" ? sql`arrayJoin(mapKeys(${cellOf(column)}))` : cellOf(column);
  const first = sql`LIMIT ${IMPORT_LIMITS.columns}`;
  const spellings = table.select(sql`DISTINCT ifNull(toString(${key}), '') AS spelling`, first);
  const rows = await stores.warehouse.home
    .rows<{ key: string }>(
      sql`SELECT DISTINCT toValidUTF8(${trimmed(raw("spelling"))}) AS key FROM ${spellings} WHERE key != '' ${first}`,
      {
        signal,
        settings: { max_execution_time: KEY_SEARCH_SECONDS, timeout_overflow_mode: "break" },
      },
    )
    .catch(table.explain);
  return { keys: rows.map((row) => row.key).sort() };
}
