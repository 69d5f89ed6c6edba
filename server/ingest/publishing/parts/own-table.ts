// Work on many parts keeps their own values in a scratch table, by field, and stores what it has changed.
import { slicesOf } from "#engine/layers/held";
import type { Workbench } from "#engine/layers/workbench";
import { CELLS, OWN_COLUMNS, selectOwn } from "#engine/persons/own-values";
import { array, raw, type Sql, sql } from "#platform/warehouse/sql";
import type { FieldPolicy } from "./policies";

export function createOwnTable(bench: Workbench, name: string): Promise<Sql> {
  return bench.createTable(
    name,
    sql`code UInt32, field UInt32, changed UInt32, whileMerged Bool, isCleared Bool, cells ${CELLS}`,
    "code",
  );
}

/** A test of the column `field`. */
export function isFieldOf(
  policies: readonly FieldPolicy[],
  isWanted: (policy: FieldPolicy) => boolean,
): Sql {
  const fields = policies.filter(isWanted).map(({ field }) => field);
  return sql`has(${array("UInt32", fields)}, field)`;
}

function listsOf(policies: readonly FieldPolicy[]): { owners: Sql; fields: Sql } {
  return {
    owners: array(
      "Int32",
      policies.map(({ owner }) => owner),
    ),
    fields: array(
      "UInt32",
      policies.map(({ field }) => field),
    ),
  };
}

/** For a FROM clause on the first shard: the stored rows, in the table's form. Each shard runs the test `users`. */
export function storedOwn(bench: Workbench, policies: readonly FieldPolicy[], users: Sql): Sql {
  const { owners, fields } = listsOf(policies);
  const rows = selectOwn(
    bench.catalog,
    policies.map(({ owner }) => owner),
    users,
  );
  return bench.stores.warehouse.gathered(
    sql`SELECT code, ${fields}[indexOf(${owners}, owner)] AS field, ${OWN_COLUMNS} FROM (${rows})`,
  );
}

/** Adds rows of the table's form to `own_values`. They count once the batch is committed. */
export function storeOwn(
  bench: Workbench,
  policies: readonly FieldPolicy[],
  batch: number,
  rows: Sql,
): Promise<void> {
  const { owners, fields } = listsOf(policies);
  return bench.run(sql`
    INSERT INTO ${bench.stores.warehouse.spread(raw("own_values"))} (batch, owner, code, ${OWN_COLUMNS})
    SELECT ${batch}, ${owners}[indexOf(${fields}, field)], code, ${OWN_COLUMNS} FROM ${rows}`);
}

/** Runs a statement on each of the runs of codes that the table has to be cut into. */
export async function inSlices(
  bench: Workbench,
  table: Sql,
  statementOf: (slice: Sql) => Sql,
): Promise<void> {
  // Unlike assignments, these rows are grouped into lists, which takes several times the memory.
  for (const slice of await slicesOf(bench, table, 1_000_000)) await bench.run(statementOf(slice));
}
