// Reading a tag with dimensions, one combination at a time.

import { whileWaiting } from "#engine/counts/options";
import { selectTotals } from "#engine/layers/totals";
import { selectCombination } from "#engine/rules/conditions/selection";
import type { Catalog, CatalogTag } from "#kernel/catalog/catalog";
import type { Stores } from "#kernel/stores";
import { type Sql, sql } from "#platform/warehouse/sql";
import type { Warehouse } from "#platform/warehouse/warehouse";
import { DIMENSION_SEPARATOR } from "#shared/dimensions";
import { CorralError } from "#shared/errors";
import { foldValue } from "#shared/spelling";
import type { DimensionQuery } from "#shared/tags";
import { foldName } from "#shared/text";
import { refuseGuardedTags, showValue } from "../personal/tags";

const MOST_LISTED = 100;

function partOf(column: Sql, position: number): Sql {
  return sql`splitByString(${DIMENSION_SEPARATOR}, ${column})[${position + 1}]`;
}

/** As `selectTotals`, for the values of one combination. `given` is in the order of the tag's dimensions. */
export function selectTotalsFor(
  warehouse: Warehouse,
  catalog: Catalog,
  tag: CatalogTag,
  given: readonly string[] = [],
  totals = selectTotals(warehouse, catalog, tag.layers),
): Sql {
  if (given.length !== tag.dimensions.length) {
    throw new CorralError("tag.dimensionCount", {
      tag: tag.key,
      dimensions: tag.dimensions.join(", ") || "none",
    });
  }
  if (given.length === 0) return totals;
  const named = Object.fromEntries(tag.dimensions.map((name, index) => [name, given[index] ?? ""]));
  const combination = selectCombination(tag, named, (code, params) => {
    throw new CorralError(code, { ...params, node: "query" });
  });
  return sql`
    SELECT number, substring(stored, length(${combination}) + 1) AS key,
      arrayStringConcat(arraySlice(splitByString(${DIMENSION_SEPARATOR}, shown), ${given.length + 1}), ${DIMENSION_SEPARATOR}) AS label, total
    FROM (SELECT number, key AS stored, label AS shown, total FROM (${totals})) WHERE startsWith(stored, ${combination})`;
}

/** The values that a dimension has, those with the most assignments first. */
export async function listDimensionValues(
  stores: Stores,
  { key, dimension, search = "" }: DimensionQuery,
  signal?: AbortSignal,
): Promise<{ values: string[]; more: boolean }> {
  const catalog = await stores.catalog.read();
  const tag = catalog.requireTag(key);
  await refuseGuardedTags(stores, catalog, [tag]);
  const position = tag.dimensions.map(foldName).indexOf(foldName(dimension));
  if (position < 0)
    throw new CorralError("rule.unknownDimension", { tag: tag.key, dimension, node: "query" });
  const rows = await stores.warehouse.home.rows<{ value: string }>(
    sql`SELECT ${partOf(sql`key`, position)} AS part, min(${partOf(sql`label`, position)}) AS value
      FROM (${selectTotals(stores.warehouse, catalog, tag.layers)})
      WHERE position(part, ${foldValue(search).toWellFormed()}) > 0
      GROUP BY part ORDER BY sum(total) DESC, part LIMIT ${MOST_LISTED + 1}`,
    whileWaiting(signal),
  );
  return {
    values: rows
      .slice(0, MOST_LISTED)
      .flatMap(({ value }) => (showValue(stores, tag, value) === value ? value : [])),
    more: rows.length > MOST_LISTED,
  };
}
