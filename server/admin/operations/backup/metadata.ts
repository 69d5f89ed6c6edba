// Every table that PostgreSQL has, as lines of JSON strings. Each holds a row in PostgreSQL's own text form, which is exact for any type.
import { Readable } from "node:stream";
import { escapeIdentifier } from "pg";
import type { Connection } from "#platform/db/migrate";
import type { Transaction } from "#platform/db/types";
import type { ArchiveWriter } from "./archive";
import { type Manifest, streamNames } from "./manifest";

const ROWS_PER_FETCH = 500;

export const LIST_TABLES = `
  SELECT tablename::text AS name FROM pg_tables WHERE schemaname = current_schema() ORDER BY 1`;

export async function dumpMetadata(
  transaction: Transaction,
  archive: ArchiveWriter,
  signal: AbortSignal,
): Promise<Manifest["metadata"]> {
  await transaction.$executeRaw`SET LOCAL DateStyle = ISO`;
  const names = await transaction.$queryRawUnsafe<{ name: string }[]>(LIST_TABLES);
  // Restoring writes the history anew, by applying the migrations.
  const tables = names.flatMap(({ name }) =>
    name === "_prisma_migrations" ? [] : { name, rows: 0 },
  );

  async function* linesOf(table: { name: string; rows: number }): AsyncIterable<Uint8Array> {
    await transaction.$executeRawUnsafe(`DECLARE backup NO SCROLL CURSOR FOR
      SELECT whole_row::text AS line FROM ${escapeIdentifier(table.name)} whole_row`);
    for (;;) {
      signal.throwIfAborted();
      const rows = await transaction.$queryRawUnsafe<{ line: string }[]>(
        `FETCH ${ROWS_PER_FETCH} FROM backup`,
      );
      if (rows.length === 0) break;
      table.rows += rows.length;
      for (const { line } of rows) yield Buffer.from(`${JSON.stringify(line)}\n`);
    }
    await transaction.$executeRaw`CLOSE backup`;
  }

  for (const table of tables) await archive.add(streamNames.metadata(table.name), linesOf(table));
  return tables;
}

export function readSequences(db: Transaction): Promise<Manifest["sequences"]> {
  return db.$queryRaw`
    SELECT sequencename::text AS name, last_value::text AS value FROM pg_sequences
    WHERE schemaname = current_schema() AND last_value IS NOT NULL`;
}

export function readAppliedMigrations(db: Transaction): Promise<Manifest["migrations"]> {
  return db.$queryRaw`
    SELECT migration_name AS name, checksum FROM _prisma_migrations
    WHERE finished_at IS NOT NULL AND rolled_back_at IS NULL ORDER BY 1`;
}

/** Lets `load` fill the tables in any order. Putting the foreign keys back checks every row. */
export async function withoutForeignKeys(
  connection: Connection,
  load: () => Promise<void>,
): Promise<void> {
  const { rows } = await connection.query(`
    SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname) AS remove,
      format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid)) AS add
    FROM pg_constraint WHERE contype = 'f' AND connamespace = current_schema()::regnamespace`);
  const keys = rows as { remove: string; add: string }[];
  for (const { remove } of keys) await connection.exec(remove);
  await load();
  for (const { add } of keys) await connection.exec(add);
}

/** Returns how many rows the table has afterwards. */
export async function loadMetadataTable(
  connection: Connection,
  name: string,
  chunks: AsyncIterable<Uint8Array>,
): Promise<number> {
  const table = escapeIdentifier(name);
  // A migration may have put rows here, which the backup has too if they were still wanted.
  await connection.exec(`DELETE FROM ${table}`);
  let unfinished = "";
  for await (const text of Readable.from(chunks, { objectMode: false }).setEncoding("utf8")) {
    const lines = (unfinished + text).split("\n");
    unfinished = lines.pop() ?? "";
    // `OFFSET 0` keeps each row from being parsed once for every column.
    await connection.query(
      `INSERT INTO ${table} SELECT (parsed).* FROM (
        SELECT value::${table} AS parsed FROM json_array_elements_text($1::text::json) OFFSET 0) lines`,
      [`[${lines.join()}]`],
    );
  }
  const { rows } = await connection.query(`SELECT count(*)::float8 AS count FROM ${table}`);
  return (rows[0] as { count: number }).count;
}

export async function setSequences(connection: Connection, { sequences }: Manifest): Promise<void> {
  for (const { name, value } of sequences) {
    await connection.query("SELECT setval($1::text::regclass, $2::text::bigint)", [
      escapeIdentifier(name),
      value,
    ]);
  }
}
