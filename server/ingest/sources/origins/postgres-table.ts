// A PostgreSQL table's first load, which ends exactly where its replication slot begins.
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { z } from "zod";
import { CorralError } from "#shared/errors";
import type { Column, OriginOf } from "#shared/origins";
import { PostgresClient } from "../../connectors/postgres";
import type { Access } from "../../connectors/read";
import { type Page, plainQuery } from "../../connectors/rows";
import { withClient } from "../../connectors/sql";
import { picker, requireSameKey, type Shape } from "../copies/columns";

export const postgresPositionSchema = z.object({
  lsn: z.string(),
  shape: z.record(z.string(), z.string()),
  storage: z.string(),
});
export type PostgresPosition = z.infer<typeof postgresPositionSchema>;

export interface PostgresTable {
  readonly columns: Column[];
  readonly key: string[];
  readonly shape: Shape;
  /** Changes when rows may have changed unlogged: the table or a partition was swapped, or a column or its enum altered. */
  readonly storage: string;
}

type Origin = Pick<OriginOf<"table">, "schema" | "table">;

const SLOT_IN_USE = "55006";
const NOT_PERMITTED = "42501";
const SLOT_WAIT = { tries: 40, pauseMs: 500 };

/** The name of a source's replication slot, and of the publication that Corral makes for it. */
export function slotName(sourceId: string): string {
  return `corral_${sourceId.replaceAll("-", "")}`;
}

function tableName({ schema = "public", table }: Origin): string {
  return `${pg.escapeIdentifier(schema)}.${pg.escapeIdentifier(table)}`;
}

export function selectFrom(origin: Origin, columns: readonly Column[]): string {
  const names = columns.map(({ name }) => pg.escapeIdentifier(name));
  return `SELECT ${names.join(", ")} FROM ${tableName(origin)}`;
}

/** Refuses a table whose every change the log would not give. */
export async function describePostgresTable(
  client: PostgresClient,
  origin: Origin,
): Promise<PostgresTable> {
  const [table] = await client.rows<{ oid: number; fault: string | null; storage: string }>(
    `SELECT own.oid,
       CASE WHEN current_setting('wal_level') <> 'logical' THEN 'walLevel'
         WHEN own.relkind NOT IN ('r', 'p') OR (own.relkind = 'r' AND EXISTS (SELECT FROM pg_inherits WHERE inhparent = own.oid))
           OR EXISTS (SELECT FROM unnest(parts.kinds) kind WHERE kind NOT IN ('rp', 'pp')) THEN 'notTable'
         WHEN NOT parts.identified THEN 'identity' END AS fault,
       concat(own.oid, ' ', CASE WHEN own.relkind = 'p' THEN parts.files END, ' ', (
         SELECT md5(string_agg(concat(attnum, ' ', cell.xmin, ' ', enumlabel), ',' ORDER BY attnum, enumsortorder))
         FROM pg_attribute cell JOIN pg_type kind ON kind.oid = atttypid
           LEFT JOIN pg_enum ON enumtypid IN (kind.oid, typelem, typbasetype)
         WHERE attrelid = own.oid AND attnum > 0)) AS storage
     FROM pg_class own, LATERAL (
       SELECT array_agg(concat(relkind, relpersistence)) AS kinds, bool_and(relreplident IN ('d', 'f')) AS identified,
         string_agg(relfilenode::text, ',' ORDER BY oid) AS files
       FROM pg_class WHERE oid = own.oid OR oid IN (SELECT relid FROM pg_partition_tree(own.oid))) parts
     WHERE own.oid = to_regclass($1)`,
    [tableName(origin)],
  );
  if (!table) throw new CorralError("source.unknownTable", { table: origin.table });
  // Generated columns are not in the log.
  const columns = await client.rows<{
    name: string;
    type: number;
    modifier: number;
    isKey: boolean;
  }>(
    `SELECT attname AS name, atttypid AS type, atttypmod AS modifier, EXISTS (
       SELECT FROM pg_constraint WHERE conrelid = attrelid AND contype = 'p' AND NOT condeferrable AND attnum = ANY(conkey)) AS "isKey"
     FROM pg_attribute WHERE attrelid = $1 AND attnum > 0 AND NOT attisdropped AND attgenerated = '' ORDER BY attnum`,
    [table.oid],
  );
  const key = columns.filter(({ isKey }) => isKey).map(({ name }) => name);
  const fault = table.fault ?? (key.length === 0 && "noKey");
  if (fault) throw new CorralError("source.cannotFollow", { table: origin.table, fault });
  const typeOf = await client.types();
  return {
    columns: columns.map(({ name, type }) => ({ name, type: typeOf(type) })),
    key,
    shape: Object.fromEntries(
      columns.map(({ name, type, modifier }) => [name, `${type} ${modifier}`]),
    ),
    storage: table.storage,
  };
}

export async function requirePublication(
  client: PostgresClient,
  { schema = "public", table }: Origin,
  publication: string,
): Promise<void> {
  // Through JSON, because servers before 15 have no row filters.
  const found = await client.rows(
    `SELECT FROM pg_publication JOIN pg_publication_tables listed USING (pubname)
     WHERE pubname = $1 AND schemaname = $2 AND tablename = $3 AND to_jsonb(listed) ->> 'rowfilter' IS NULL
       AND pubinsert AND pubupdate AND pubdelete AND pubtruncate`,
    [publication, schema, table],
  );
  if (found.length === 0) throw new CorralError("source.badPublication", { publication, table });
}

/** Retries while the slot is in use, since its follower has been told to stop and may take a moment. */
async function dropSlot(client: PostgresClient, name: string): Promise<void> {
  for (let tries = 1; ; tries++) {
    try {
      await client.rows(
        "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE slot_name = $1",
        [name],
      );
      break;
    } catch (error) {
      if ((error as pg.DatabaseError).code !== SLOT_IN_USE || tries === SLOT_WAIT.tries)
        throw error;
      await sleep(SLOT_WAIT.pauseMs);
    }
  }
  await client.rows(`DROP PUBLICATION IF EXISTS ${name}`);
}

/** An unread slot makes the server keep its log for ever. */
export function releasePostgres(access: Access<"postgres">, sourceId: string): Promise<void> {
  return withClient(access, PostgresClient.open(access), undefined, (client) =>
    dropSlot(client, slotName(sourceId)),
  );
}

export function loadPostgresTable(
  access: Access<"postgres">,
  sourceId: string,
  origin: OriginOf<"table">,
  signal: AbortSignal,
  take: (page: Page) => Promise<void>,
): Promise<PostgresPosition> {
  const name = slotName(sourceId);
  return withClient(access, PostgresClient.open(access), signal, async (client) => {
    const { columns, key, shape, storage } = await describePostgresTable(client, origin);
    picker(origin.columns, columns);
    requireSameKey(origin, key);
    await dropSlot(client, name);
    if (origin.publication === undefined) {
      await client
        .rows(
          `CREATE PUBLICATION ${name} FOR TABLE ${tableName(origin)} WITH (publish_via_partition_root = true)`,
        )
        .catch((cause: pg.DatabaseError) => {
          throw cause.code === NOT_PERMITTED
            ? new CorralError("source.needsPublication", { table: tableName(origin) }, { cause })
            : cause;
        });
    }
    await requirePublication(client, origin, origin.publication ?? name);

    const replication = PostgresClient.open(access, { replication: "database" });
    return withClient(access, replication, signal, async (exporter) => {
      const [slot] = await exporter.rows<{ consistent_point: string; snapshot_name: string }>(
        `CREATE_REPLICATION_SLOT ${name} LOGICAL pgoutput EXPORT_SNAPSHOT`,
      );
      const query = plainQuery(selectFrom(origin, origin.columns));
      for await (const page of client.read(query, slot?.snapshot_name)) await take(page);
      return postgresPositionSchema.parse({ lsn: slot?.consistent_point, shape, storage });
    });
  });
}
