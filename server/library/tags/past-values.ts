// A past day has no stored totals. Its layers name the values that it may have had, and rules count those.
import type { Catalog, CatalogTag, TagLayer } from "#kernel/catalog/catalog";
import type { Stores } from "#kernel/stores";
import { among, type Sql, sql, tuple } from "#platform/warehouse/sql";
import type { RuleNode } from "#shared/rule";
import type { ValueQuery } from "#shared/tags";
import { countNodes } from "./computed";

/** The columns of `selectTotals`. A user who is in several layers counts in each, so `total` only serves to rank. */
export function selectRoughTotals(layers: readonly TagLayer[]): Sql {
  const addresses = [...new Set(layers)].map(({ allocation, field }) => tuple(allocation, field));
  return sql`SELECT number, key, spelling AS label, total FROM (
    SELECT number, key, argMax(label, users) AS spelling, toUInt64(sum(users)) AS total FROM tag_values
    WHERE (version, field) IN ${among("Tuple(UInt32, UInt32)", addresses)} AND users > 0 GROUP BY number, key)`;
}

/** With their exact counts on the query's day. A stored value that nobody had then is left out. */
export async function countOnPastDay(
  stores: Stores,
  catalog: Catalog,
  tag: CatalogTag,
  { asOf, dimensions: given = [] }: ValueQuery,
  rows: readonly { value: string }[],
  signal: AbortSignal | undefined,
): Promise<{ value: string; count: number }[]> {
  const dimensions = Object.fromEntries(tag.dimensions.map((name, at) => [name, given[at] ?? ""]));
  const nodes = rows.map(
    ({ value }): RuleNode => ({ type: "tag", tag: tag.key, dimensions, in: [value], asOf }),
  );
  const counts = await countNodes(stores, catalog, nodes, { signal });
  return rows
    .map(({ value }, index) => ({ value, count: counts[index]?.[0] ?? 0 }))
    .filter(({ count }) => tag.derived || count > 0);
}
