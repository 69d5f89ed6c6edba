import { sumBy } from "es-toolkit";
import type { StoredSet } from "#kernel/catalog/catalog";
import type { StatementOptions } from "#platform/warehouse/shard";
import { sql } from "#platform/warehouse/sql";
import type { Warehouse } from "#platform/warehouse/warehouse";
import { CorralError } from "#shared/errors";

/**
 * Refuses a count of everyone that is not the published one: a shard that has lost its data would make every count
 * smaller.
 */
export function requireEveryone(found: number, { users }: Pick<StoredSet, "users">): void {
  if (found !== users) throw new CorralError("warehouse.incomplete", { found, expected: users });
}

export async function measureSet(
  warehouse: Warehouse,
  allocation: number,
  options: StatementOptions,
): Promise<StoredSet> {
  const shares = await warehouse.rowsOfEveryShard<{ users: number }>(
    sql`SELECT sum(bitmapCardinality(members)) AS users FROM bitmaps WHERE version = ${allocation} AND field = 0`,
    options,
  );
  return { allocation, users: sumBy(shares, ({ users }) => users) };
}

/** Asks the shards themselves, for callers that read them in other ways than by counting. */
export async function requireWhole(
  warehouse: Warehouse,
  everyone: StoredSet,
  options: StatementOptions,
): Promise<void> {
  requireEveryone((await measureSet(warehouse, everyone.allocation, options)).users, everyone);
}
