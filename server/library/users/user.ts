import { findCandidates } from "#engine/dictionary/aliases";
import { readPersons } from "#engine/persons/persons";
import type { Catalog } from "#kernel/catalog/catalog";
import type { StatementOptions } from "#platform/warehouse/shard";
import { sql } from "#platform/warehouse/sql";
import type { Warehouse } from "#platform/warehouse/warehouse";
import { CorralError } from "#shared/errors";

/** The code under which the ID's own data is stored. For an absorbed ID that is not its user's. */
async function findPart(
  warehouse: Warehouse,
  catalog: Catalog,
  id: string,
  options: StatementOptions,
): Promise<number | undefined> {
  if (!id.isWellFormed()) return undefined;
  const persons = await readPersons(warehouse, catalog.workspace);
  for (const part of await findCandidates(warehouse, id, options)) {
    const code = persons.personOf(part);
    const published = await warehouse.rowsOfEveryShard(
      sql`SELECT 1 FROM bitmaps
        WHERE version = ${catalog.workspace.everyone.allocation} AND field = 0
          AND bucket = ${code >>> warehouse.buckets.shift} AND bitmapContains(members, ${code})`,
      options,
    );
    if (published.length > 0) return part;
  }
  return undefined;
}

/** The code of the published user with this ID, whichever of their IDs it is. */
export async function findCode(
  warehouse: Warehouse,
  catalog: Catalog,
  id: string,
  options: StatementOptions,
): Promise<number | undefined> {
  const part = await findPart(warehouse, catalog, id, options);
  return part === undefined
    ? part
    : (await readPersons(warehouse, catalog.workspace)).personOf(part);
}

export async function requirePart(
  warehouse: Warehouse,
  catalog: Catalog,
  id: string,
  options: StatementOptions,
): Promise<number> {
  const part = await findPart(warehouse, catalog, id, options);
  if (part === undefined) throw new CorralError("user.notFound", { id });
  return part;
}

export async function requireCode(
  warehouse: Warehouse,
  catalog: Catalog,
  id: string,
  options: StatementOptions,
): Promise<number> {
  const part = await requirePart(warehouse, catalog, id, options);
  return (await readPersons(warehouse, catalog.workspace)).personOf(part);
}
