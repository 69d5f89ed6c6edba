// How many users have each value of a tag. One layer records that itself; for several it is worked out once.
import type { StoredSet, TagLayer } from "../catalog/catalog";
import { SetBuilder } from "../rules/sets";
import type { StatementOptions } from "../warehouse/shard";
import { array, raw, type Sql, sql } from "../warehouse/sql";
import type { Warehouse } from "../warehouse/warehouse";
import { selectValueCounts } from "./counts";

/** A row per value that anyone has: `number`, `key`, `label` and `total`. */
export function selectTotals(layers: readonly TagLayer[]): Sql {
  const { version = 0, field = 0 } = layers.at(-1) ?? {};
  return sql`SELECT number, key, label, users AS total FROM ${raw(layers.length > 1 ? "value_totals" : "tag_values")}
    WHERE version = ${version} AND field = ${field}`;
}

/**
 * Stores the totals of tags whose newest layers are the fields of `version`, which is not published yet.
 * Returns each tag's number of values.
 */
export async function writeTotals(
  warehouse: Warehouse,
  everyone: StoredSet,
  version: number,
  stacks: readonly (readonly TagLayer[])[],
  options: StatementOptions,
): Promise<number[]> {
  const { home } = warehouse;
  const tags = stacks.map((layers) => ({ id: layers.at(-1)?.field ?? 0, layers }));
  // Left by an earlier try, which another import overtook.
  const stale = await home.rows<{ field: number }>(
    sql`SELECT DISTINCT field FROM value_totals WHERE version = ${version}`,
    options,
  );
  for (const { field } of stale) {
    await home.run(sql`ALTER TABLE value_totals DROP PARTITION (${raw(version)}, ${raw(field)})`);
  }

  const layered = tags.filter(({ layers }) => layers.length > 1);
  if (layered.length > 0) {
    await home.run(
      sql`INSERT INTO value_totals SELECT ${version}, tag, '', number, key, label, total
        FROM (${selectValueCounts(warehouse, new SetBuilder(everyone), layered, [])})`,
      options,
    );
  }
  const layeredFields = array(
    "UInt32",
    layered.map(({ id }) => id),
  );
  const rows = await home.rows<{ field: number; values: number }>(
    sql`SELECT field, count() AS values FROM value_totals WHERE version = ${version} GROUP BY field
      UNION ALL
      SELECT field, count() AS values FROM tag_values WHERE version = ${version} AND field NOT IN ${layeredFields} GROUP BY field`,
    options,
  );
  return tags.map(({ id }) => rows.find(({ field }) => field === id)?.values ?? 0);
}

/** Hands the totals of `layers` on to a field that will take the newest one's place. */
export function copyTotals(
  { home }: Warehouse,
  layers: readonly TagLayer[],
  version: number,
  field: number,
  options: StatementOptions,
): Promise<void> {
  return home.run(
    sql`INSERT INTO value_totals SELECT ${version}, ${field}, '', number, key, label, total FROM (${selectTotals(layers)})`,
    options,
  );
}
