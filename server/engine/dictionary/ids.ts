import { among, sql } from "#platform/warehouse/sql";
import type { Warehouse } from "#platform/warehouse/warehouse";

/** The IDs of a few users, by their codes. */
export async function findIds(
  warehouse: Warehouse,
  codes: readonly number[],
): Promise<(code: number) => string | undefined> {
  const rows = await warehouse.rowsOfEveryShard<{ code: number; id: string }>(
    sql`SELECT code, id FROM dictionary WHERE code IN ${among("UInt32", codes)}`,
  );
  const ids = new Map(rows.map(({ code, id }) => [code, id]));
  return (code) => ids.get(code);
}
