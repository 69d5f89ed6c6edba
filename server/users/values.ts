import type { CatalogTag } from "../catalog/catalog";
import { MOST_VALUES_SHOWN, type UserProfile } from "../shared/users";
import type { StatementOptions } from "../warehouse/shard";
import { array, sql, tuple } from "../warehouse/sql";
import type { Warehouse } from "../warehouse/warehouse";
import type { Cells } from "./rows";

/** The user's values, for each tag in which they have any. */
export async function nameValues(
  warehouse: Warehouse,
  tags: readonly CatalogTag[],
  ordinals: Cells<number>,
  options: StatementOptions,
): Promise<UserProfile["tags"]> {
  const held = tags.flatMap((tag) => {
    const layer = ordinals.current(tag.layers);
    const own = [...new Set(layer && ordinals.in(layer))].sort((left, right) => left - right);
    return layer && own.length > 0
      ? { tag, layer, shown: own.slice(0, MOST_VALUES_SHOWN), total: own.length }
      : [];
  });
  if (held.length === 0) return [];

  const addresses = held.flatMap(({ layer, shown }) =>
    shown.map((ordinal) => tuple(layer.version, layer.field, ordinal)),
  );
  const rows = await warehouse.home.rows<{ address: string; label: string }>(
    sql`SELECT concat(version, '.', field, '.', ordinal) AS address, label FROM tag_values
      PREWHERE ordinal IN ${array("UInt32", [...new Set(held.flatMap(({ shown }) => shown))])}
      WHERE (version, field, ordinal) IN ${array("Tuple(UInt32, UInt32, UInt32)", addresses)}`,
    options,
  );
  const labels = new Map(rows.map(({ address, label }) => [address, label]));
  return held.map(({ tag: { key, name }, layer: { version, field }, shown, total }) => ({
    key,
    name,
    values: shown.flatMap((ordinal) => labels.get(`${version}.${field}.${ordinal}`) ?? []),
    total,
  }));
}
