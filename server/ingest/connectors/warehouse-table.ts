import { ClickHouseError } from "@clickhouse/client";
import type { Stores } from "#kernel/stores";
import { identifier, type Sql, sql } from "#platform/warehouse/sql";
import type { Warehouse } from "#platform/warehouse/warehouse";
import { CorralError } from "#shared/errors";
import type { TableName } from "#shared/origins";
import { canCutInRanges, describeColumn, holdsIds, type TableColumn } from "./column-types";

/** A ReplacingMergeTree and its kin are read as their merges will leave them. */
export const READ_SETTINGS = { final: 1, enable_extended_results_for_datetime_functions: 1 };

export function requireWarehouse({ settings }: Stores): void {
  if (!settings.clickhouseUrl) throw new CorralError("source.needsWarehouse");
}

/**
 * A test of a row of `system.tables`. The databases of this and any other workspace hold identifiers,
 * and reading a queue would take its messages away.
 */
export function isOffered({ database }: Warehouse): Sql {
  return sql`database NOT IN (${database}, ${`${database}_query`}, ${`${database}_streams`}) AND lower(database) NOT IN ('system', 'information_schema')
    AND database NOT IN (
      SELECT database FROM system.tables WHERE name IN ('stamps', 'dictionary', 'postings')
      GROUP BY database HAVING count() = 3)
    AND NOT is_temporary AND NOT startsWith(name, '.inner')
    AND engine NOT IN ('Kafka', 'RabbitMQ', 'NATS', 'S3Queue', 'AzureQueue', 'FileLog', 'Set', 'Null')`;
}

/** A column of the table in `WarehouseTable.select`. */
export function cellOf({ name, cell }: TableColumn): Sql {
  return cell ?? sql`source.${identifier(name)}`;
}

/** A table that tags are loaded from: someone else's in the connected ClickHouse, or rows of a copy. It is only read. */
export class WarehouseTable {
  constructor(
    readonly label: string,
    readonly columns: readonly TableColumn[],
    private readonly selectFrom: (columns: Sql, rest: Sql) => Sql,
    /** The column that it is sorted by first, if ranges of that can be read apart. */
    readonly rangeColumn?: TableColumn,
  ) {}

  column(name: string): TableColumn {
    const column = this.columns.find((each) => each.name === name);
    if (!column) throw new CorralError("source.unknownColumn", { table: this.label, column: name });
    return column;
  }

  /** For a FROM clause on the first shard. */
  select(columns: Sql, rest: Sql = sql``): Sql {
    return this.selectFrom(columns, rest);
  }

  /** A missing grant or a broken view is for the table's owner to mend, so they get the engine's words. */
  readonly explain = (cause: unknown): never => {
    if (!(cause instanceof ClickHouseError)) throw cause;
    const reason = cause.message.trim().slice(0, 300);
    throw new CorralError("source.unreadable", { table: this.label, reason }, { cause });
  };
}

type Use = "id" | "identifier" | "value" | "map" | "key" | "latest";

const FITS: Record<Use, (column: TableColumn) => boolean> = {
  id: (column) => column.shape === "value" && holdsIds(column),
  identifier: (column) => column.shape !== "map" && holdsIds(column),
  value: ({ shape }) => shape === "value" || shape === "array",
  map: ({ shape }) => shape === "map",
  key: ({ shape }) => shape === "value",
  latest: ({ shape }) => shape === "value",
};

export function requireColumn(table: WarehouseTable, name: string, use: Use): TableColumn {
  const column = table.column(name);
  if (!FITS[use](column)) {
    throw new CorralError("source.wrongType", { column: name, type: column.type, use });
  }
  return column;
}

interface Entry {
  engine: string;
  definition: string;
  sortingKey: string;
}

/** A Distributed table has no order of its own, but the tables behind it do. */
async function sortingKeyOf({ home }: Warehouse, entry: Entry): Promise<string> {
  const [, database, table] =
    /^Distributed\('[^']*', '([^']*)', '([^']*)'/.exec(entry.definition) ?? [];
  if (database === undefined || table === undefined) return entry.sortingKey;
  const [behind] = await home.rows<Entry>(sql`
    SELECT sorting_key AS sortingKey FROM system.tables WHERE database = ${database} AND name = ${table}`);
  return behind?.sortingKey ?? "";
}

export async function openTable(stores: Stores, name: TableName): Promise<WarehouseTable> {
  requireWarehouse(stores);
  const { warehouse } = stores;
  const { database, table } = name;
  const label = `${database}.${table}`;
  const find = sql`
    SELECT engine, engine_full AS definition, sorting_key AS sortingKey FROM system.tables
    WHERE database = ${database} AND name = ${table} AND ${isOffered(warehouse)}`;
  const [[entry] = [], ...elsewhere] = await Promise.all(
    warehouse.shards.map((shard) => shard.rows<Entry>(find)),
  );
  if (!entry) throw new CorralError("source.unknownTable", { table: label });

  // Each shard may have a part of the rows or a copy of them all. Equal rows count once, so both are right.
  const copies = entry.engine === "Distributed" ? 0 : elsewhere.flat().length;
  if (copies > 0 && copies < elsewhere.length) {
    throw new CorralError("source.onSomeShards", { table: label });
  }
  const described = await warehouse.home.rows<{ name: string; type: string }>(sql`
    SELECT name, type FROM system.columns
    WHERE database = ${database} AND table = ${table} AND default_kind != 'EPHEMERAL' ORDER BY position`);
  const columns = described.map((column) => describeColumn(column.name, column.type));
  const [firstKey] = (await sortingKeyOf(warehouse, entry)).split(", ");
  const rangeColumn = columns.find(
    (column) =>
      [column.name, `\`${column.name}\``].includes(firstKey ?? "") && canCutInRanges(column),
  );
  function selectFrom(cells: Sql, rest: Sql): Sql {
    const select = sql`SELECT ${cells} FROM ${identifier(database)}.${identifier(table)} AS source ${rest}`;
    return copies > 0 ? warehouse.distributed(select) : sql`(${select})`;
  }
  return new WarehouseTable(label, columns, selectFrom, rangeColumn);
}
