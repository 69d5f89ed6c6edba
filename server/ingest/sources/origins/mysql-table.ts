// A MySQL or MariaDB table's first load, and the place in the binary log that it is as of.
import mysql from "mysql2";
import { z } from "zod";
import { CorralError } from "#shared/errors";
import type { Column, OriginOf } from "#shared/origins";
import { MysqlClient, type MysqlColumn } from "../../connectors/mysql";
import type { Access } from "../../connectors/read";
import type { Page } from "../../connectors/rows";
import { withClient } from "../../connectors/sql";
import { picker, requireSameKey, type Shape } from "../copies/columns";

export const mysqlPositionSchema = z.object({
  file: z.string(),
  offset: z.number(),
  /** A place means nothing in another server's log. */
  server: z.string(),
  shape: z.record(z.string(), z.string()),
});
export type MysqlPosition = z.infer<typeof mysqlPositionSchema>;
export type LogPlace = Pick<MysqlPosition, "file" | "offset">;

export interface MysqlTable {
  readonly schema: string;
  readonly columns: MysqlColumn[];
  readonly key: string[];
  readonly shape: Shape;
  readonly server: string;
}

type Origin = Pick<OriginOf<"table">, "schema" | "table">;

const REQUIRED_SETTINGS = {
  log_bin: "ON",
  binlog_format: "ROW",
  binlog_row_image: "FULL",
  binlog_transaction_compression: "OFF",
  binlog_row_value_options: "",
};

const CASCADING = /^ *CONSTRAINT .* ON (DELETE|UPDATE) (CASCADE|SET)/m;

function tableName({ schema, table }: Origin): string {
  return [schema ?? [], table]
    .flat()
    .map((name) => mysql.escapeId(name, true))
    .join(".");
}

export function selectFrom(origin: Origin, columns: readonly Pick<Column, "name">[]): string {
  const names = columns.map(({ name }) => mysql.escapeId(name, true));
  return `SELECT ${names.join(", ")} FROM ${tableName(origin)}`;
}

async function show(client: MysqlClient, what: string): Promise<Map<string, string>> {
  const rows = await client.rows<{ Variable_name: string; Value: string }>(`SHOW ${what}`);
  return new Map(rows.map((row) => [row.Variable_name.toLowerCase(), row.Value]));
}

/** Refuses a table whose every change the log would not give. */
export async function describeMysqlTable(client: MysqlClient, origin: Origin): Promise<MysqlTable> {
  const { table } = origin;
  const settings = await show(
    client,
    "GLOBAL VARIABLES WHERE Variable_name REGEXP '^(log_bin$|binlog_|server_(uu)?id$)'",
  );
  for (const [setting, value] of Object.entries(REQUIRED_SETTINGS)) {
    if ((settings.get(setting) ?? value).toUpperCase() !== value) {
      throw new CorralError("source.needsSetting", { setting, value });
    }
  }
  const isOurs = "table_schema = coalesce(nullif(?, ''), DATABASE()) AND table_name = ?";
  const names = [origin.schema ?? "", table];
  const [found] = await client.rows<{ owner: string; engine: string | null }>(
    `SELECT table_schema AS owner, engine AS engine FROM information_schema.tables WHERE ${isOurs} AND table_type = 'BASE TABLE'`,
    names,
  );
  if (!found) throw new CorralError("source.unknownTable", { table });
  const listed = await client.rows<{ name: string; type: string; role: string }>(
    `SELECT column_name AS name, concat(column_type, ' ', coalesce(character_set_name, '')) AS type, column_key AS role
     FROM information_schema.columns WHERE ${isOurs} ORDER BY ordinal_position`,
    names,
  );
  const key = listed.filter(({ role }) => role === "PRI").map(({ name }) => name);
  // MariaDB's information_schema hides foreign keys from a user who may only read.
  const [creation] = await client.rows<{ "Create Table": string }>(
    `SHOW CREATE TABLE ${tableName(origin)}`,
  );
  const fault =
    (key.length === 0 && "noKey") ||
    (found.engine !== "InnoDB" && "engine") ||
    (CASCADING.test(creation?.["Create Table"] ?? "") && "cascade");
  if (fault) throw new CorralError("source.cannotFollow", { table, fault });
  const readable = listed.filter(
    ({ type }) => !/geometry|point|polygon|linestring|^vector/.test(type.split("(")[0] ?? ""),
  );
  return {
    schema: found.owner,
    columns: await client.columnsOf(selectFrom(origin, readable)),
    key,
    shape: Object.fromEntries(listed.map(({ name, type }, at) => [name, `${at} ${type}`])),
    server: `${settings.get("server_id")} ${settings.get("server_uuid") ?? ""}`,
  };
}

/** Its files, oldest first, each with its end. */
export async function listLog(client: MysqlClient): Promise<LogPlace[]> {
  const rows = await client.rows<{ Log_name: string; File_size: string }>("SHOW BINARY LOGS");
  return rows.map((row) => ({ file: row.Log_name, offset: Number(row.File_size) }));
}

async function beginSnapshot(
  access: Access<"mysql">,
  client: MysqlClient,
  origin: Origin,
  signal: AbortSignal,
): Promise<LogPlace | undefined> {
  const begin = (): Promise<unknown> =>
    client.rows("START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY");
  await client.rows("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ");
  await begin();
  const status = await show(client, "STATUS LIKE 'binlog_snapshot_%'");
  const file = status.get("binlog_snapshot_file");
  if (file) return { file, offset: Number(status.get("binlog_snapshot_position")) };

  // MySQL does not say where a snapshot lies, so the table's writers wait for the moment of taking one.
  return withClient(access, MysqlClient.open(access), signal, async (locker) => {
    await locker.rows("SET SESSION lock_wait_timeout = 10");
    await locker.rows(`LOCK TABLES ${tableName(origin)} READ`);
    await begin();
    return (await listLog(client)).at(-1);
  });
}

export function loadMysqlTable(
  access: Access<"mysql">,
  origin: OriginOf<"table">,
  signal: AbortSignal,
  take: (page: Page) => Promise<void>,
): Promise<MysqlPosition> {
  return withClient(access, MysqlClient.open(access), signal, async (client) => {
    const { columns, key, shape, server } = await describeMysqlTable(client, origin);
    picker(origin.columns, columns);
    requireSameKey(origin, key);
    // Fails now, rather than after a long load, if the user may not read the log.
    await listLog(client);
    const place = await beginSnapshot(access, client, origin, signal);
    for await (const page of client.stream(selectFrom(origin, origin.columns))) await take(page);
    return mysqlPositionSchema.parse({ ...place, shape, server });
  });
}
