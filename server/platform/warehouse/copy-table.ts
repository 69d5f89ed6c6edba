// A source's rows, kept in the engine so that any change can be worked out without asking the origin.
// The table only grows. Each write has a turn, and a reader sees a key's last row up to some turn.
import { z } from "zod";
import { type Column, columnSchema } from "#shared/origins";
import type { Source as SourceRow } from "../db/generated/client";
import { cellOfColumn, type SqlColumn } from "./big-numbers";
import { DURABLE } from "./schema";
import type { Shard, StatementOptions } from "./shard";
import { join, quotedName, raw, type Sql, sql } from "./sql";

/** What a copy remembers of the source's definition that made it, to be compared with an edited one. */
const makerSchema = z.object({
  type: z.string(),
  connection: z.string(),
  key: z.array(z.string()),
  /** The topic, the prefix, or whether its rows are in windows. */
  place: z.string(),
  /** Pairs of what the mapping read, such as a tag, and the column that it read it from. */
  roles: z.array(z.tuple([z.string(), z.string()])),
});
export type Maker = z.infer<typeof makerSchema>;

const copySchema = z.object({
  version: z.int(),
  /** The revision of the source's definition that made it. */
  revision: z.int(),
  /** Says what the copy's keys mean. Rows can be carried over to a new copy that has the same identity. */
  identity: z.string(),
  maker: makerSchema.optional(),
  columns: z.array(columnSchema),
  /** For a lookup table: the column that was its key when the copy was made. */
  lookupKey: z.string().optional(),
  /**
   * For a topic: how a message gives its row's key. A copy of format 1 has neither, and hands that
   * on with its rows, since a message that is read again must give the key that it gave before.
   */
  messageKeys: z
    .object({
      /** Whether an ENUM, a SET or a BIT in the key is decoded. */
      areDecoded: z.boolean(),
      /** A later message of a source without a key has its time in its row's key. */
      timedAfter: z.number(),
    })
    .optional(),
  /** For a source that is matched by an identifier: the table of whom each stood for, and its batches that count. */
  links: z
    .object({
      version: z.int(),
      batches: z.array(z.int()),
      type: z.string(),
      country: z.string().optional(),
    })
    .optional(),
  /** The last turn that is stored whole. */
  received: z.int(),
  /** The last turn that is published. */
  published: z.int(),
  /** Turns that a writer may have begun and never finished. */
  voided: z.array(z.int()),
  /** How many rows the copy began with, and how many it has now. */
  firstRows: z.int(),
  rows: z.int(),
});
export type Copy = z.infer<typeof copySchema>;

export function copyOf({ copy }: Pick<SourceRow, "copy">): Copy | undefined {
  return copy === null ? undefined : copySchema.parse(copy);
}

/** The copy's table. It is on the first shard, and for a lookup table on the others too. */
export function copyTable({ version: allocation }: Pick<Copy, "version">): Sql {
  return raw(`copy_${allocation}`);
}

export function cellAt(index: number): Sql {
  return raw(`c${index}`);
}

export function cellsOf({ columns }: Pick<Copy, "columns">): Sql {
  return join(columns.map((_, index) => cellAt(index)));
}

/** `age` falls with each row written, so that a key's last row comes first. */
export async function createCopyTable(
  home: Shard,
  copy: Pick<Copy, "version" | "columns">,
  options: StatementOptions,
): Promise<void> {
  const cells = copy.columns.map((_, at) => sql`${cellAt(at)} Nullable(String) CODEC(ZSTD(1))`);
  await home.run(
    sql`CREATE TABLE IF NOT EXISTS ${copyTable(copy)} (
        key String, age Int64 CODEC(Delta, LZ4), turn UInt32, gone Bool, user String, ${join(cells)},
        keyDiffers Bool MATERIALIZED user != '' AND key != user,
        INDEX turns turn TYPE minmax GRANULARITY 1
      ) ENGINE = MergeTree ORDER BY (key, age) SETTINGS index_granularity = 2048, ${DURABLE}`,
    options,
  );
}

function isStored({ voided }: Copy, upTo: number): Sql {
  return raw(`turn <= ${upTo} AND NOT has([${[0, ...voided]}], turn)`);
}

/**
 * For a FROM clause: the rows as they were after the turn `upTo`. `keys` may test only the `key`.
 * Without that it binds no value, so it can stand in a view.
 */
export function rowsAt(copy: Copy, upTo: number, keys: Sql = sql`1`): Sql {
  return sql`(SELECT * FROM (
      SELECT * FROM ${copyTable(copy)} WHERE ${isStored(copy, upTo)} AND ${keys} ORDER BY key, age LIMIT 1 BY key
    ) WHERE NOT gone)`;
}

/** A test of `key`: whether it has been written since the copy was last published. */
export function isUnpublished(copy: Copy): Sql {
  return sql`key IN (SELECT key FROM ${copyTable(copy)} WHERE turn > ${copy.published} AND ${isStored(copy, copy.received)})`;
}

/** The columns under their own names and types, from rows whose cells are as `cellAt` names them. */
export function selectTyped(
  rows: Sql,
  columns: readonly SqlColumn[],
  timeZone: string,
  isShown: (column: Column) => boolean = () => true,
): Sql {
  const shown = [...columns.entries()].filter(([, column]) => isShown(column));
  const typed = shown.map(([at, column]) => {
    const cell = sql`stored.${cellAt(at)}`;
    return sql`${cellOfColumn(cell, column, timeZone)} AS ${quotedName(column.name)}`;
  });
  return sql`SELECT ${join(typed)} FROM ${rows} AS stored`;
}
