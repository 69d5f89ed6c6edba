// Values that format 1 kept apart, such as "New York" with and without a no-break space, are one value today.

import type { Layer } from "#kernel/catalog/catalog";
import { addressOf } from "#kernel/catalog/layout";
import { loadCatalog } from "#kernel/catalog/load";
import type { WriteContext } from "#kernel/jobs/context";
import { sql } from "#platform/warehouse/sql";
import type { Warehouse } from "#platform/warehouse/warehouse";
import { mergeLayers } from "./job";

type Address = Pick<Layer, "allocation" | "field">;

async function readUnfolded(warehouse: Warehouse): Promise<Set<number>> {
  const rows = await warehouse.home.rows<Address>(
    sql`SELECT version AS allocation, field FROM unfolded_layers`,
  );
  return new Set(rows.map(addressOf));
}

/** A test of whether a layer has such values. */
export async function findUnfolded(warehouse: Warehouse): Promise<(layer: Address) => boolean> {
  const addresses = await readUnfolded(warehouse);
  return (layer) => addresses.has(addressOf(layer));
}

/** Writes each tag again that has such values. Call it before serving. */
export async function refoldValues(context: WriteContext): Promise<void> {
  const { db, warehouse } = context.stores;
  const addresses = await readUnfolded(warehouse);
  while (addresses.size > 0) {
    const catalog = await loadCatalog(db);
    const tag = catalog.tags.find(({ layers }) =>
      layers.some((layer) => addresses.has(addressOf(layer))),
    );
    if (!tag) return;
    const allocations = tag.layers.map(({ allocation }) => allocation);
    const merge = { allocations, tags: [tag], identifierTypes: [], refolds: true };
    await mergeLayers(context, catalog, merge);
  }
}
