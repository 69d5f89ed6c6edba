// The statements that keep a table of members in PostgreSQL.

import pg from "pg";
import type { Access } from "../kit/define";
import { Denied } from "../kit/failures";
import {
  type Column,
  type Database,
  ID_COLUMN,
  LOCK_WAIT_SECONDS,
  type Member,
} from "../kit/tables/database";
import { connect } from "./session";
import type { Settings } from "./settings";

const { escapeIdentifier: quoted, escapeLiteral } = pg;

const TYPES = { choice: "text", number: "numeric", date: "date", boolean: "boolean" } as const;
/** What a B-tree takes of a text that does not compress. */
const LONGEST_ID_BYTES = 2692;
/** A pooler shares its sessions, so the timeout is set for the transaction alone. */
const BEGIN = `BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = '${LOCK_WAIT_SECONDS}s'`;

const typeOf = ({ kind, multiple }: Column): string => TYPES[kind] + (multiple ? "[]" : "");
const define = (column: Column): string => `${quoted(column.name)} ${typeOf(column)}`;

function findFault(_columns: readonly Column[], { id, cells }: Member): string | undefined {
  if (Buffer.byteLength(id) > LONGEST_ID_BYTES)
    return `The ID is longer than the ${LONGEST_ID_BYTES} bytes that a key of PostgreSQL holds`;
  const hasNul = (text: string): boolean => text.includes("\0");
  return hasNul(id) || cells.some((texts) => texts.some(hasNul))
    ? "PostgreSQL holds no text with a NUL character"
    : undefined;
}

/** All rows are bound as one JSON text. Every value in it is a string, so that no digit is lost. */
function toJson(columns: readonly Column[], members: readonly Member[]): string {
  const records = members.map(({ id, cells }) => {
    const record: Record<string, unknown> = { id };
    for (const [place, texts] of cells.entries())
      if (texts.length > 0) record[`c${place}`] = columns[place]?.multiple ? texts : texts[0];
    return record;
  });
  return JSON.stringify(records);
}

function upsertInto(path: string, columns: readonly Column[]): string {
  const names = columns.map(({ name }) => quoted(name));
  const given = columns.map((column, place) => `c${place} ${typeOf(column)}`);
  const updates = names.map((name) => `${name} = excluded.${name}`);
  return `INSERT INTO ${path} AS member (${[ID_COLUMN, ...names].join(", ")})
    SELECT * FROM json_to_recordset($1) AS given (${["id text", ...given].join(", ")})
    ON CONFLICT (${ID_COLUMN}) DO ${names.length > 0 ? `UPDATE SET ${updates.join(", ")}` : "NOTHING"}`;
}

export async function openDatabase(access: Access<Settings>): Promise<Database> {
  const { schema } = access.settings;
  const { rows, close } = await connect(access);
  const pathOf = (table: string): string => `${quoted(schema)}.${quoted(table)}`;

  return {
    async checkRights() {
      const [rights] = await rows<{ mayCreate: boolean }>(
        `SELECT has_schema_privilege($1, 'USAGE') AND has_schema_privilege($1, 'CREATE') AS "mayCreate"`,
        [schema],
      );
      if (!rights?.mayCreate) throw new Denied(`The user may not create tables in ${schema}`);
    },

    findTables: (name) =>
      rows(
        `SELECT relname AS name, CASE relkind WHEN 'r' THEN coalesce(description, '') ELSE '' END AS comment
         FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
           LEFT JOIN pg_description ON objoid = pg_class.oid AND classoid = 'pg_class'::regclass AND objsubid = 0
         WHERE nspname = $1 AND coalesce(relname = $2, description IS NOT NULL) ORDER BY 1`,
        [schema, name ?? null],
      ),

    async createTable(table, columns, comment) {
      // Every default collation takes two texts as equal only if their bytes are.
      const definitions = [`${ID_COLUMN} text PRIMARY KEY`, ...columns.map(define)];
      await rows(`${BEGIN};
        CREATE TABLE ${pathOf(table)} (${definitions.join(", ")});
        COMMENT ON TABLE ${pathOf(table)} IS ${escapeLiteral(comment)};
        COMMIT`);
    },

    async findMisfits(table, columns) {
      const found = await rows<{ name: string; type: string }>(
        `SELECT attname AS name, format_type(atttypid, atttypmod) AS type FROM pg_attribute
         WHERE attrelid = $1::regclass AND NOT attisdropped`,
        [pathOf(table)],
      );
      return columns.filter(
        (column) =>
          !found.some(({ name, type }) => name === column.name && type === typeOf(column)),
      );
    },

    async remakeColumns(table, columns) {
      const changes = columns.map(
        (column) => `DROP COLUMN IF EXISTS ${quoted(column.name)}, ADD COLUMN ${define(column)}`,
      );
      await rows(`${BEGIN}; ALTER TABLE ${pathOf(table)} ${changes.join(", ")}; COMMIT`);
    },

    async begin(table) {
      await rows(`${BEGIN}; LOCK TABLE ONLY ${pathOf(table)} IN ROW EXCLUSIVE MODE`);
    },
    run: rows,
    // Without ONLY, the rows of a table that inherits from this one would go too.
    deleteAll: (table) => rows(`DELETE FROM ONLY ${pathOf(table)}`),
    delete: (table, ids) =>
      rows(`DELETE FROM ONLY ${pathOf(table)} WHERE ${ID_COLUMN} = ANY ($1::text[])`, [ids]),
    findFault,
    upsert: (table, columns, members) =>
      rows(upsertInto(pathOf(table), columns), [toJson(columns, members)]),
    close,
  };
}
