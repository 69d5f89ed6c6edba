// How many users have each value of a tag. One layer records that itself, and for several it is worked out when the
// newest is published. A small layer keeps only what it changes of the totals beneath it, and so does a merge of
// such layers.

import type { Catalog, CatalogTag, Everyone, TagLayer } from "#kernel/catalog/catalog";
import { addressOf } from "#kernel/catalog/layout";
import type { StatementOptions } from "#platform/warehouse/shard";
import { array, raw, type Sql, sql } from "#platform/warehouse/sql";
import type { Warehouse } from "#platform/warehouse/warehouse";
import { countInEngine } from "../counts/evaluate";
import { findAddresses } from "../resident/members";
import { holdErased, throughLayers, withAnyValue } from "../rules/layers";
import { SetBuilder } from "../rules/sets";
import { selectValueCounts } from "./value-counts";
import type { Workbench } from "./workbench";

/** Where the totals of some layers are kept. */
export interface TotalsPlan {
  /** The layer that has them in full, as they were when it was the newest, and the table that they are in. */
  readonly base: TagLayer | undefined;
  readonly table: "tag_values" | "value_totals";
  /** Those above it, which keep what they change. */
  readonly changes: readonly TagLayer[];
}

export function planTotals(layers: readonly TagLayer[]): TotalsPlan {
  const place = Math.max(
    0,
    layers.findLastIndex(({ layout }) => !layout.keepsChanges),
  );
  const table = place === 0 ? "tag_values" : "value_totals";
  return { base: layers[place], table, changes: layers.slice(place + 1) };
}

/** As `selectTotals`, but it may count erased users. */
function selectStoredTotals(layers: readonly TagLayer[]): Sql {
  const { base, table, changes } = planTotals(layers);
  const ofBase = sql`FROM ${raw(table)} WHERE version = ${base?.allocation ?? 0} AND field = ${base?.field ?? 0}`;
  const unchanged = sql`SELECT number, key, label, toUInt64(users) AS total ${ofBase}`;
  if (changes.length === 0) return unchanged;
  const ofChanges = sql`FROM value_totals WHERE ${findAddresses(changes).test}`;
  const changed = sql`(SELECT number, key ${ofChanges})`;
  // Only the changed values are grouped, since a tag may have millions. The oldest spelling is kept.
  return sql`${unchanged} AND (number, key) NOT IN ${changed}
    UNION ALL
    SELECT number, key, argMin(spelling, age) AS label, toUInt64(sum(change)) AS total FROM (
      SELECT number, key, label AS spelling, toInt64(users) AS change, toUInt64(0) AS age
      ${ofBase} AND (number, key) IN ${changed}
      UNION ALL
      SELECT number, key, label, users, indexOf(${array(
        "UInt32",
        changes.map(({ allocation }) => allocation),
      )}, version) ${ofChanges}
    ) GROUP BY number, key HAVING sum(change) > 0`;
}

/** A row per value that anyone has: `number`, `key`, `label` and `total`. */
export function selectTotals(
  warehouse: Warehouse,
  { workspace }: Catalog,
  layers: readonly TagLayer[],
): Sql {
  // The stored ones count the erased until they are purged.
  if (!holdErased(layers)) return selectStoredTotals(layers);
  const counts = selectValueCounts(
    warehouse,
    new SetBuilder(workspace.everyone),
    [{ id: 0, layers }],
    [],
  );
  return sql`SELECT number, key, label, total FROM (${counts})`;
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
  if (stacks.length === 0) return [];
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

/** Adds up the changes that some layers keep, for the fields that take their place. The layers are oldest first. */
export async function sumChanges(
  bench: Workbench,
  merges: readonly { readonly layers: readonly TagLayer[]; readonly field: number }[],
): Promise<void> {
  const sources = merges.flatMap(({ layers, field }) =>
    layers.map((layer, age) => ({ layer, field, age })),
  );
  if (sources.length === 0) return;
  const addresses = array(
    "UInt64",
    sources.map(({ layer }) => addressOf(layer)),
  );
  const ofSource = (part: "field" | "age"): Sql =>
    sql`transform(toUInt64(version) * 65536 + field, ${addresses}, ${array(
      "UInt32",
      sources.map((source) => source[part]),
    )}, 0)`;
  await bench.run(sql`
    INSERT INTO value_totals SELECT ${bench.allocation}, target, number, key, argMin(label, age), sum(users) AS change
    FROM (
      SELECT ${ofSource("field")} AS target, ${ofSource("age")} AS age, number, key, label, users FROM value_totals
      WHERE ${findAddresses(sources.map(({ layer }) => layer)).test}
    ) GROUP BY target, number, key HAVING change != 0`);
}

export type Extent = Pick<CatalogTag, "users" | "valueCount">;

export async function measureLayers(
  warehouse: Warehouse,
  catalog: Catalog,
  layers: readonly TagLayer[],
  options: StatementOptions,
): Promise<Extent> {
  const sets = new SetBuilder(catalog.workspace.everyone);
  const holders = throughLayers(sets, layers, (layer) => withAnyValue(sets, layer));
  const [users = 0] = await countInEngine(warehouse, [holders], catalog.workspace.codeEnd, options);
  const values = sql`(${selectTotals(warehouse, catalog, layers)})`;
  return { users, valueCount: await warehouse.home.countRows(values, options) };
}

/** How many users and values the tag has. The catalog's figures count the erased until they are purged. */
export async function measureTag(
  warehouse: Warehouse,
  catalog: Catalog,
  { users, valueCount, layers }: CatalogTag,
  options: StatementOptions,
): Promise<Extent> {
  return holdErased(layers)
    ? measureLayers(warehouse, catalog, layers, options)
    : { users, valueCount };
}
