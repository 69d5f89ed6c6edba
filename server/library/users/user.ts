import type { Catalog } from "#kernel/catalog/catalog";
import type { StatementOptions } from "#platform/warehouse/shard";
import { sql } from "#platform/warehouse/sql";
import type { Warehouse } from "#platform/warehouse/warehouse";
import { CorralError } from "#shared/errors";

/** The code of the published user with exactly this ID. */
export async function findCode(
  warehouse: Warehouse,
  catalog: Catalog,
  id: string,
  options: StatementOptions,
): Promise<number | undefined> {
  if (!id.isWellFormed()) return undefined;
  // The dictionary also keeps the codes of imports that were never published.
  const candidates = await warehouse.rowsOfEveryShard<{ code: number }>(
    sql`SELECT code FROM dictionary WHERE hash = xxh3(${id}) AND id = ${id}`,
    options,
  );
  for (const { code } of candidates) {
    const published = await warehouse.rowsOfEveryShard(
      sql`SELECT 1 FROM bitmaps
        WHERE version = ${catalog.workspace.everyone.allocation} AND field = 0
          AND bucket = ${code >>> warehouse.buckets.shift} AND bitmapContains(members, ${code})`,
      options,
    );
    if (published.length > 0) return code;
  }
  return undefined;
}

export async function requireCode(
  warehouse: Warehouse,
  catalog: Catalog,
  id: string,
  options: StatementOptions,
): Promise<number> {
  const code = await findCode(warehouse, catalog, id, options);
  if (code === undefined) throw new CorralError("user.notFound", { id });
  return code;
}
