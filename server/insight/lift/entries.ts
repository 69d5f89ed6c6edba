// When each user entered a delivery. A merged user entered when the first of their parts did.
import { readPersons } from "#engine/persons/persons";
import { isMember } from "#engine/rules/membership";
import { assignmentsTable } from "#platform/warehouse/schema";
import { array, type Sql, sql } from "#platform/warehouse/sql";
import type { Counting } from "./outcomes";

export interface Entries {
  /** For a FROM clause on each shard: each `code` with its `arm` and when it `entered`. */
  readonly rows: Sql;
  /** Covers all that they are read from. */
  readonly key: string;
}

/** Nothing while the delivery has assigned nobody. */
export async function readEntries(
  { stores: { db, warehouse }, catalog, sets, signal }: Counting,
  deliveryId: string,
): Promise<Entries | undefined> {
  const { assignmentsId } = await db.delivery.findUniqueOrThrow({ where: { id: deliveryId } });
  if (assignmentsId === null) return undefined;
  const table = assignmentsTable(assignmentsId);
  const key = `${assignmentsId} ${sets.absorbed.key}`;
  if (sets.absorbed === sets.nobody) return { rows: table, key };

  const { buckets } = warehouse;
  const persons = await readPersons(warehouse, catalog.workspace);
  const absorbed = await warehouse.rowsOfEveryShard<Record<"code" | "arm" | "moment", number>>(
    sql`SELECT code, arm, toUInt32(entered) AS moment FROM ${table} WHERE ${isMember(sets.absorbed, buckets)}`,
    { signal },
  );
  const listOf = (read: (row: (typeof absorbed)[number]) => number): Sql =>
    array("UInt32", absorbed.map(read));
  // Each shard keeps the rows of its own users, whichever shard the part was on.
  const rows = sql`(
    SELECT code, argMin(ownArm, moment) AS arm, toDateTime(min(moment), 'UTC') AS entered FROM (
      SELECT code, toUInt32(arm) AS ownArm, toUInt32(entered) AS moment FROM ${table}
      UNION ALL SELECT code, ownArm, moment FROM system.one ARRAY JOIN
        ${listOf(({ code }) => persons.personOf(code))} AS code, ${listOf(({ arm }) => arm)} AS ownArm,
        ${listOf(({ moment }) => moment)} AS moment)
    WHERE ${isMember(sets.everyone, buckets)} GROUP BY code)`;
  return { rows, key: `${key} ${sets.everyone.key}` };
}
