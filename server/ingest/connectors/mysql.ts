import { once } from "node:events";
import { connect, isIP, type Socket } from "node:net";
import mysql from "mysql2";
import type { RemoteTable } from "#shared/connections";
import { CorralError } from "#shared/errors";
import type { Column, ColumnType } from "#shared/origins";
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

/** A column, and how the values that a query gives become cells. */
export interface MysqlColumn extends Column {
  toCell(value: unknown): Cell;
}

const { Types } = mysql;
const UNSIGNED = 32;
const SET = 2048;
const BINARY_CHARSET = 63;

const KEEP_ALIVE_MS = 30_000;

/** mysql2 does not tell TLS an IP address, so Node would check the certificate against `_host`, or else `localhost`. */
function connectByAddress(host: string, port: number): Socket {
  const options = { noDelay: true, keepAlive: true, keepAliveInitialDelay: KEEP_ALIVE_MS };
  return Object.assign(connect({ host, port, ...options }), { _host: host });
}

export function connectionOptions(access: Login<"mysql">): mysql.ConnectionOptions {
  const { host, port, database, user, password } = access;
  const tls = tlsOptions(access);
  return {
    host,
    port,
    database,
    user,
    password,
    ssl: tls && { ...tls, verifyIdentity: tls.rejectUnauthorized },
    ...(tls?.rejectUnauthorized && isIP(host) && { stream: () => connectByAddress(host, port) }),
    // MySQL 8 has no other way to sign in without TLS.
    allowPublicKeyRetrieval: !tls,
    charset: "utf8mb4",
    timezone: "Z",
    dateStrings: true,
    jsonStrings: true,
    supportBigNumbers: true,
    bigNumberStrings: true,
    flags: ["-LOCAL_FILES"],
    connectTimeout: CONNECT_TIMEOUT_MS,
    enableKeepAlive: true,
    keepAliveInitialDelay: KEEP_ALIVE_MS,
  };
}

/** As hexadecimal, a text can be nothing else, whatever the server's way of escaping. */
export function textLiteral(text: string): string {
  return /^[\w :.-]*$/.test(text)
    ? `'${text}'`
    : `_utf8mb4 X'${Buffer.from(text).toString("hex")}'`;
}

function asText(value: unknown): string {
  if (Buffer.isBuffer(value)) return value.toString("hex");
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}

function asMoment(value: unknown): Cell {
  const text = String(value);
  return /^0000|-00/.test(text) ? null : text.replace(/(\.\d*?)0+$/, "$1").replace(/\.$/, "");
}

function readingOf(field: mysql.FieldPacket): [ColumnType, (value: unknown) => Cell] {
  const { columnLength: length = 0, characterSet } = field;
  const flags = Number(field.flags);
  switch (field.columnType) {
    // BOOLEAN is only another name for TINYINT(1), which holds up to 127.
    case Types.TINY:
    case Types.SHORT:
    case Types.INT24:
    case Types.LONG:
    case Types.YEAR:
      return ["integer", String];
    case Types.LONGLONG:
      return [flags & UNSIGNED ? "number" : "integer", String];
    case Types.FLOAT:
    case Types.DOUBLE:
    case Types.DECIMAL:
    case Types.NEWDECIMAL:
      return ["number", String];
    case Types.BIT:
      return [length === 1 ? "boolean" : "number", (bits) => String(BigInt(`0x${asText(bits)}`))];
    case Types.DATE:
    case Types.NEWDATE:
      return ["date", asMoment];
    case Types.DATETIME:
      return ["time", asMoment];
    case Types.TIMESTAMP:
      return ["time", (value) => asMoment(value)?.replace(/ (.*)/, "T$1Z") ?? null];
  }
  if (flags & SET) return ["list", (value) => listCell(String(value).split(",").filter(Boolean))];
  // A server may leave out the zeros that a BINARY is padded with.
  const isPadded = field.columnType === Types.STRING && characterSet === BINARY_CHARSET;
  return ["text", (value) => asText(value).padEnd(isPadded ? 2 * length : 0, "0")];
}

function describeField(field: mysql.FieldPacket, key: readonly string[]): MysqlColumn {
  const { name } = field;
  const [type, read] = readingOf(field);
  const isInKey = key.includes(name);
  function toCell(value: unknown): Cell {
    if (value === null) return null;
    const cell = read(value);
    // Every date with a zero part becomes an empty cell, so a key can hold only one of them: the one that is all zeros.
    if (cell === null && isInKey && /[1-9]/.test(String(value)))
      throw new CorralError("source.partialDateInKey", { column: name, value: String(value) });
    return cell;
  }
  return { name, type, toCell };
}

export class MysqlClient implements SqlClient {
  private readonly closing = new AbortController();

  private constructor(private readonly connection: mysql.Connection) {
    connection.on("error", (error) => this.closing.abort(error));
  }

  static async open(access: Access<"mysql">): Promise<MysqlClient> {
    const connection = mysql.createConnection(connectionOptions(access));
    const client = new MysqlClient(connection);
    await once(connection, "connect");
    // Without autocommit, a stream's first look at its table would keep anyone from altering it.
    await client.rows("SET time_zone = '+00:00', net_write_timeout = 3600, autocommit = 1");
    return client;
  }

  async rows<Found>(text: string, values?: string[]): Promise<Found[]> {
    const [rows] = await this.connection.promise().query(text, values);
    return rows as Found[];
  }

  /** The names and values that a SHOW of variables or of status lists. */
  async show(what: string): Promise<Map<string, string>> {
    const rows = await this.rows<{ Variable_name: string; Value: string }>(`SHOW ${what}`);
    return new Map(rows.map((row) => [row.Variable_name.toLowerCase(), row.Value]));
  }

  tables(): Promise<RemoteTable[]> {
    return this.rows(`
      SELECT table_schema AS \`schema\`, table_name AS \`table\` FROM information_schema.tables
      WHERE table_schema = DATABASE() ORDER BY 2 LIMIT ${MOST_TABLES}`);
  }

  async columnsOf(select: string, key: readonly string[]): Promise<MysqlColumn[]> {
    const [, fields] = await this.connection.promise().query(`${select} LIMIT 0`);
    return fields.map((field) => describeField(field, key));
  }

  /** The query runs as a subquery, since not every server that speaks this protocol has read-only transactions. */
  read(query: Query): AsyncIterable<Page> {
    // Those servers have no prepared statements either.
    const text = weave(query, (value) =>
      textLiteral(typeof value === "string" ? value : value.local),
    );
    return this.stream(`SELECT * FROM (\n${text}\n) AS given`, query.key);
  }

  async *stream(sql: string, key: readonly string[] = []): AsyncIterable<Page> {
    let columns: MysqlColumn[] = [];
    const stream = this.connection.query({ sql, rowsAsArray: true }).stream();
    stream.on("fields", (fields: mysql.FieldPacket[] = []) => {
      columns = fields.map((field) => describeField(field, key));
    });
    // A lost connection is reported to the connection alone, and would leave the stream open.
    const { signal } = this.closing;
    const end = (): unknown => stream.destroy(signal.reason);
    signal.addEventListener("abort", end);
    stream.once("close", () => signal.removeEventListener("abort", end));
    let rows: Cell[][] = [];
    for await (const values of stream as AsyncIterable<unknown[]>) {
      if (rows.push(columns.map(({ toCell }, at) => toCell(values[at]))) === ROWS_PER_READ) {
        yield { columns, rows };
        rows = [];
      }
    }
    yield { columns, rows };
  }

  async close(): Promise<void> {
    this.closing.abort();
    this.connection.destroy();
  }
}
