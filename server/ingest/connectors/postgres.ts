import pg from "pg";
import Cursor from "pg-cursor";
import { requirePostgresVersion } from "#platform/db/version";
import type { RemoteTable } from "#shared/connections";
import type { ColumnType } from "#shared/origins";
import { type Access, CONNECT_TIMEOUT_MS, type Login, tlsOptions } from "./read";
import {
  type Cell,
  listCell,
  MOST_TABLES,
  type Page,
  type Query,
  ROWS_PER_READ,
  type SqlClient,
  weave,
} from "./rows";

const AS_TEXT = { getTypeParser: () => (text: string) => text } as pg.CustomTypesConfig;
const parseArray = pg.types.getTypeParser(1009 as number) as (text: string) => unknown[];

const TYPES: Record<string, ColumnType> = {
  int2: "integer",
  int4: "integer",
  int8: "integer",
  numeric: "number",
  float4: "number",
  float8: "number",
  bool: "boolean",
  date: "date",
  timestamp: "time",
  timestamptz: "time",
};

const SPELLING = [
  "TimeZone = 'UTC'",
  "DateStyle = ISO",
  "IntervalStyle = iso_8601",
  "extra_float_digits = 1",
  "row_security = off",
];

/**
 * A query and the replication log must spell values alike, whatever the server's defaults. A pooler
 * refuses start-up options and shares its sessions, so a query sets these for its transaction alone.
 */
export function setSpelling(scope: "LOCAL" | "SESSION"): string {
  return SPELLING.map((setting) => `SET ${scope} ${setting}`).join("; ");
}

export function clientConfig(access: Login<"postgres">): pg.ClientConfig {
  const { host, port, database, user, password } = access;
  return {
    host,
    port,
    database,
    user,
    // As a function, so that an empty one is not replaced by this machine's own.
    password: () => password,
    ssl: tlsOptions(access) ?? false,
    application_name: "corral",
    client_encoding: "UTF8",
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    keepAlive: true,
    keepAliveInitialDelayMillis: 30_000,
  };
}

export function postgresCell(type: ColumnType, text: Cell): Cell {
  if (text === null || type === "text") return text;
  if (type === "list") return listCell(parseArray(text));
  if (type === "boolean") return String(text === "t");
  if (/^(NaN|-?infinity)$/i.test(text)) return null;
  return type === "time" ? text.replace(/ (.*)\+00$/, "T$1Z") : text;
}

export class PostgresClient implements SqlClient {
  private typeOf: ((oid: number) => ColumnType) | undefined;

  private constructor(private readonly client: pg.Client) {}

  static async open(access: Access<"postgres">, extra: object = {}): Promise<PostgresClient> {
    const client = new pg.Client({ ...clientConfig(access), ...extra });
    // An unhandled error event would end the process. The next statement fails with the same error.
    client.on("error", () => {});
    await client.connect();
    return new PostgresClient(client);
  }

  async rows<Found>(text: string, values?: unknown[]): Promise<Found[]> {
    return (await this.client.query(text, values)).rows;
  }

  requireVersion(): Promise<void> {
    return requirePostgresVersion(this.client);
  }

  tables(): Promise<RemoteTable[]> {
    return this.rows(
      `SELECT nspname AS schema, relname AS "table"
       FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
       WHERE relkind IN ('r', 'p', 'v', 'm') AND NOT relispartition AND nspname !~ '^pg_'
         AND nspname <> 'information_schema' AND has_table_privilege(pg_class.oid, 'SELECT')
       ORDER BY 1, 2 LIMIT $1`,
      [MOST_TABLES],
    );
  }

  /** Returns a look-up of types by their OID. A domain counts as the type that it is over. */
  async types(): Promise<(oid: number) => ColumnType> {
    const found = await this.rows<{ oid: number; name: string; category: string }>(
      `SELECT own.oid, coalesce(base.typname, own.typname) AS name, own.typcategory AS category
       FROM pg_type own LEFT JOIN pg_type base ON base.oid = own.typbasetype
       WHERE own.typcategory IN ('A', 'B', 'D', 'N')`,
    );
    const types = new Map(
      found.map(({ oid, name, category }) => [oid, category === "A" ? "list" : TYPES[name]]),
    );
    return (oid) => types.get(oid) ?? "text";
  }

  /** `snapshot` names one that another connection has exported. */
  async *read(query: Query, snapshot?: string): AsyncIterable<Page> {
    await this.rows("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
    if (snapshot) await this.rows(`SET TRANSACTION SNAPSHOT ${pg.escapeLiteral(snapshot)}`);
    await this.client.query(setSpelling("LOCAL"));
    // The catalogue has a type for each table, and a comparison reads a hundred times.
    this.typeOf ??= await this.types();
    const { typeOf } = this;
    const values: string[] = [];
    const text = weave(
      query,
      (value) => `$${values.push(typeof value === "string" ? value : value.local + value.offset)}`,
    );
    const cursor = this.client.query(
      new Cursor(text, values, { rowMode: "array", types: AS_TEXT }),
    );
    for (let size = ROWS_PER_READ; size === ROWS_PER_READ; ) {
      const { rows, fields } = await new Promise<pg.QueryResult<Cell[]>>((resolve, reject) =>
        cursor.read(ROWS_PER_READ, (error, rows, result) =>
          error ? reject(error) : resolve({ ...result, rows }),
        ),
      );
      const columns = fields.map(({ name, dataTypeID }) => ({ name, type: typeOf(dataTypeID) }));
      size = rows.length;
      yield {
        columns,
        rows: rows.map((row) => columns.map(({ type }, at) => postgresCell(type, row[at] ?? null))),
      };
    }
    await this.rows("COMMIT");
  }

  close(): Promise<void> {
    return this.client.end();
  }
}
