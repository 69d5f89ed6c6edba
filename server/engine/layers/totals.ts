// How many users have each value of a tag. One layer records that itself; for several it is worked out once.

import type { Catalog, CatalogTag, Everyone, TagLayer } from "#kernel/catalog/catalog";
import type { StatementOptions } from "#platform/warehouse/shard";
import { array, raw, type Sql, sql } from "#platform/warehouse/sql";
import type { Warehouse } from "#platform/warehouse/warehouse";
import { countInEngine } from "../counts/evaluate";
import { holdErased, throughLayers, withAnyValue } from "../rules/layers";
import { SetBuilder } from "../rules/sets";
import { selectValueCounts } from "./value-counts";
import type { Workbench } from "./workbench";

/** A row per value that anyone has: `number`, `key`, `label` and `total`. */
export function selectTotals(
  warehouse: Warehouse,
  catalog: Catalog,
  layers: readonly TagLayer[],
): Sql {
  // The stored ones count the erased until they are purged.
  if (holdErased(layers)) {
    const sets = new SetBuilder(catalog.workspace.everyone);
    return sql`SELECT number, key, label, total FROM (${selectValueCounts(warehouse, sets, [{ id: 0, layers }], [])})`;
  }
  const { allocation = 0, field = 0 } = layers.at(-1) ?? {};
  return sql`SELECT number, key, label, users AS total FROM ${raw(layers.length > 1 ? "value_totals" : "tag_values")}
    WHERE version = ${allocation} AND field = ${field}`;
}

/**
 * Stores the totals of tags whose newest layers are the fields of `allocation`, which is not published yet. Returns
 * each tag's number of values.
 */
export async function writeTotals(
  warehouse: Warehouse,
  everyone: Everyone,
  allocation: number,
  stacks: readonly (readonly TagLayer[])[],
  options: StatementOptions,
): Promise<number[]> {
  const { home } = warehouse;
  const tags = stacks.map((layers) => ({ id: layers.at(-1)?.field ?? 0, layers }));
  // An earlier try, which another import overtook, may have left totals here.
  const stale = await home.rows<{ field: number }>(
    sql`SELECT DISTINCT field FROM value_totals WHERE version = ${allocation}`,
    options,
  );
  for (const { field } of stale) {
    await home.run(
      sql`ALTER TABLE value_totals DROP PARTITION (${raw(allocation)}, ${raw(field)})`,
    );
  }

  const layered = tags.filter(({ layers }) => layers.length > 1 || holdErased(layers));
  if (layered.length > 0) {
    await home.run(
      sql`INSERT INTO value_totals SELECT ${allocation}, tag, number, key, label, total
        FROM (${selectValueCounts(warehouse, new SetBuilder(everyone), layered, [])})`,
      options,
    );
  }
  const layeredFields = array(
    "UInt32",
    layered.map(({ id }) => id),
  );
  const rows = await home.rows<{ field: number; values: number }>(
    sql`SELECT field, count() AS values FROM value_totals WHERE version = ${allocation} GROUP BY field
      UNION ALL
      SELECT field, count() AS values FROM tag_values WHERE version = ${allocation} AND field NOT IN ${layeredFields} GROUP BY field`,
    options,
  );
  return tags.map(({ id }) => rows.find(({ field }) => field === id)?.values ?? 0);
}

/** Hands the totals of `layers` on to a field that will take the newest one's place. */
export function copyTotals(
  bench: Workbench,
  layers: readonly TagLayer[],
  field: number,
): Promise<void> {
  const totals = selectTotals(bench.stores.warehouse, bench.catalog, layers);
  return bench.run(
    sql`INSERT INTO value_totals SELECT ${bench.allocation}, ${field}, number, key, label, total FROM (${totals})`,
  );
}

/** How many users and values the tag has. The catalog's figures count the erased until they are purged. */
export async function measureTag(
  warehouse: Warehouse,
  catalog: Catalog,
  tag: CatalogTag,
  options: StatementOptions,
): Promise<Pick<CatalogTag, "users" | "valueCount">> {
  if (!holdErased(tag.layers)) return { users: tag.users, valueCount: tag.valueCount };
  const sets = new SetBuilder(catalog.workspace.everyone);
  const holders = throughLayers(sets, tag.layers, (layer) => withAnyValue(sets, layer));
  const [users = 0] = await countInEngine(warehouse, [holders], catalog.workspace.codeEnd, options);
  const values = sql`(${selectTotals(warehouse, catalog, tag.layers)})`;
  return { users, valueCount: await warehouse.home.countRows(values, options) };
}
