// The statements that keep a table of members in MySQL or MariaDB.

import mysql from "mysql2";
import type { Access } from "../kit/define";
import { BadRows, Stopped } from "../kit/failures";
import { type Column, type Database, ID_COLUMN } from "../kit/tables/database";
import { connect, type Session } from "./session";
import type { Settings } from "./settings";
import { findInexact, hasType, LONGEST_ID, toValue, typeOf } from "./values";

/** With more, MySQL may run out of memory for ranges, and read the whole table to delete a few rows. */
const MOST_ROWS = 1000;
const MOST_PLACEHOLDERS = 65_535;
/** A value's type and length, in the packet that binds it. */
const BYTES_BESIDE_VALUE = 12;

const FROM_TABLES = "FROM information_schema.tables WHERE table_schema = DATABASE()";

type Values = (string | null)[];

const quoted = (name: string): string => mysql.escapeId(name, true);
const define = (column: Column): string => `${quoted(column.name)} ${typeOf(column)}`;
const repeated = (text: string, times: number): string => Array(times).fill(text).join(",");

/** Groups rows into statements. The server hangs up on one that is longer than `packetBytes`. */
function* inStatements(rows: readonly Values[], packetBytes: number): Iterable<Values[]> {
  let group: Values[] = [];
  let bytes = 0;
  for (const row of rows) {
    let own = 0;
    for (const value of row) own += BYTES_BESIDE_VALUE + Buffer.byteLength(value ?? "");
    if (own > packetBytes) throw new BadRows("The row is longer than max_allowed_packet");
    const isFull =
      group.length === MOST_ROWS || (group.length + 1) * row.length > MOST_PLACEHOLDERS;
    if (isFull || bytes + own > packetBytes) {
      yield group;
      [group, bytes] = [[], 0];
    }
    group.push(row);
    bytes += own;
  }
  if (group.length > 0) yield group;
}

/** Under `utf8mb4_bin`, spaces at the end of an ID would not count. */
async function findExactCollation({ rows }: Session): Promise<string> {
  const [found] = await rows<{ name: string }>(`
    SELECT collation_name AS name FROM information_schema.collations
    WHERE collation_name IN ('utf8mb4_nopad_bin', 'utf8mb4_0900_bin') ORDER BY 1 DESC`);
  if (!found) throw new Stopped("Corral needs MySQL 8.0.17 or MariaDB 10.2, or a later one");
  return found.name;
}

export async function openDatabase(access: Access<Settings>): Promise<Database> {
  const session = await connect(access);
  const { rows } = session;
  let packetBytes = 0;

  const readColumns = (table: string): Promise<{ name: string; type: string }[]> =>
    rows<{ Field: string; Type: unknown }>(`SHOW COLUMNS FROM ${quoted(table)}`).then((found) =>
      found.map(({ Field, Type }) => ({ name: Field.toLowerCase(), type: String(Type) })),
    );

  return {
    async checkRights() {
      await findExactCollation(session);
      await session.prepare("CREATE TABLE corral_test (id int PRIMARY KEY)");
    },

    findTables: (name) =>
      rows(
        `SELECT table_name AS name, IF(table_type = 'VIEW', '', table_comment) AS comment ${FROM_TABLES}
         AND ${name === undefined ? "table_comment <> ?" : "table_name = ?"} ORDER BY 1`,
        [name ?? ""],
      ),

    async createTable(table, columns, comment) {
      const collation = await findExactCollation(session);
      const key = `${ID_COLUMN} varchar(${LONGEST_ID}) COLLATE ${collation} NOT NULL PRIMARY KEY`;
      await rows(`CREATE TABLE ${quoted(table)} (${[key, ...columns.map(define)].join(", ")})
        ENGINE = InnoDB ROW_FORMAT = DYNAMIC CHARACTER SET utf8mb4 COMMENT ${mysql.escape(comment)}`);
    },

    async findMisfits(table, columns) {
      const found = await readColumns(table);
      return columns.filter(
        (column) =>
          !found.some(
            ({ name, type }) => name === column.name.toLowerCase() && hasType(column, type),
          ),
      );
    },

    async remakeColumns(table, columns) {
      const present = new Set((await readColumns(table)).map(({ name }) => name));
      const changes = columns.flatMap((column) => [
        ...(present.has(column.name.toLowerCase()) ? [`DROP COLUMN ${quoted(column.name)}`] : []),
        `ADD COLUMN ${define(column)}`,
      ]);
      await rows(`ALTER TABLE ${quoted(table)} ${changes.join(", ")}`);
    },

    async begin(table) {
      await rows("START TRANSACTION");
      await rows(`SELECT 1 FROM ${quoted(table)} LIMIT 0`);
      const [found] = await rows<{ engine: string; packet: string }>(
        `SELECT engine AS engine, @@max_allowed_packet AS packet ${FROM_TABLES} AND table_name = ?`,
        [table],
      );
      if (found?.engine !== "InnoDB")
        throw new Stopped(`${table} has to be an InnoDB table, to be changed in one transaction`);
      packetBytes = Number(found.packet);
    },
    run: rows,
    deleteAll: (table) => rows(`DELETE FROM ${quoted(table)}`),

    async delete(table, ids) {
      const keys = ids.map((id) => [id]);
      for (const group of inStatements(keys, packetBytes)) {
        const list = repeated("?", group.length);
        await rows(`DELETE FROM ${quoted(table)} WHERE ${ID_COLUMN} IN (${list})`, group.flat());
      }
    },

    findFault: findInexact,

    async upsert(table, columns, members) {
      const names = [ID_COLUMN, ...columns.map(({ name }) => name)].map(quoted);
      // MariaDB has no other way than VALUES() to name the new row.
      const updates = names.map((name) => `${name} = VALUES(${name})`).join(", ");
      const placeholders = `(${repeated("?", names.length)})`;
      const given = members.map(({ id, cells }) => [
        id,
        ...columns.map((column, place) => toValue(column, cells[place])),
      ]);
      for (const group of inStatements(given, packetBytes)) {
        await rows(
          `INSERT INTO ${quoted(table)} (${names.join(", ")}) VALUES ${repeated(placeholders, group.length)}
           ON DUPLICATE KEY UPDATE ${updates}`,
          group.flat(),
        );
      }
    },
    close: session.close,
  };
}
