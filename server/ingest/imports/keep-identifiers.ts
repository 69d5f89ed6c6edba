import { selectOwnIdentifiers } from "#engine/identifiers/own";
import { storesCanonical } from "#engine/layers/table";
import type { Workbench } from "#engine/layers/workbench";
import type { Catalog } from "#kernel/catalog/catalog";
import { fieldColumn, layerTable } from "#platform/warehouse/schema";
import { sql } from "#platform/warehouse/sql";
import { CorralError } from "#shared/errors";
import type { IdentifierField } from "./columns";

/** A layer replaces its users' identifiers. So to add to them, the new layer has to repeat the earlier ones. */
export async function keepEarlierIdentifiers(
  { stores: { warehouse }, catalog, allocation, options }: Workbench,
  identifiers: readonly IdentifierField[],
): Promise<void> {
  const newLayer = layerTable(allocation);
  for (const { field, type } of identifiers.filter(({ type }) => type.layers.length > 0)) {
    const column = fieldColumn(field);
    const isPhone = storesCanonical(type);
    await warehouse.runOnEveryShard(
      sql`INSERT INTO ${newLayer} (code, ${column}${isPhone ? sql`, ${column}_canonical` : sql``})
        SELECT DISTINCT code, [stored]${isPhone ? sql`, [canonical]` : sql``}
        FROM (${selectOwnIdentifiers(catalog, type, warehouse.buckets)})
        WHERE bitmapContains((SELECT groupBitmapState(code) FROM ${newLayer}), code)
          AND (code, stored) NOT IN (SELECT code, arrayJoin(${column}) FROM ${newLayer})`,
      options,
    );
  }
}

/**
 * Refuses if another instance has published identifiers meanwhile: the new layer does not repeat those, and would
 * lose them.
 */
export function refuseIfChanged(current: Catalog, identifiers: readonly IdentifierField[]): void {
  for (const { type } of identifiers) {
    const known = new Set(type.layers.map((layer) => layer.allocation));
    const { layers } = current.requireIdentifierType(type.key);
    if (layers.some((layer) => !known.has(layer.allocation))) {
      throw new CorralError("import.identifiersChanged", { type: type.key });
    }
  }
}
