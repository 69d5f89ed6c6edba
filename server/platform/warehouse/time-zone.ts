import { CorralError } from "#shared/errors";
import { sql } from "./sql";
import type { Warehouse } from "./warehouse";

/** Both Node and ClickHouse work in the zone, so both must know it. */
export async function requireTimeZone(warehouse: Warehouse, zone: string): Promise<string> {
  const [known] = await warehouse.home.rows<{ name: string }>(
    sql`SELECT time_zone AS name FROM system.time_zones WHERE lower(time_zone) = lower(${zone})`,
  );
  try {
    new Intl.DateTimeFormat("en", { timeZone: known?.name ?? "" });
  } catch (cause) {
    throw new CorralError("workspace.unknownTimeZone", { zone }, { cause });
  }
  return known?.name ?? zone;
}
