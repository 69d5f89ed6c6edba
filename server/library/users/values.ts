import type { CatalogTag } from "#kernel/catalog/catalog";
import { valueKey } from "#kernel/catalog/values";
import type { StatementOptions } from "#platform/warehouse/shard";
import { among, sql, tuple } from "#platform/warehouse/sql";
import type { Warehouse } from "#platform/warehouse/warehouse";
import type { Cells } from "./rows";

/** A merged value goes by the one it was merged into. */
export function asMerged(tag: CatalogTag, values: readonly string[]): string[] {
  return [
    ...new Set(
      values.map((value) => tag.mergesByKey.get(valueKey(tag, value) ?? "")?.into ?? value),
    ),
  ];
}

/** The user's values of the loaded tags. */
export async function nameValues(
  warehouse: Warehouse,
  tags: readonly CatalogTag[],
  ordinals: Cells<number>,
  options: StatementOptions,
): Promise<Map<CatalogTag, string[]>> {
  const held = tags.flatMap((tag) => {
    const layer = ordinals.current(tag.layers);
    const own = [...new Set(layer && ordinals.in(layer))].sort((left, right) => left - right);
    return layer && own.length > 0 ? { tag, layer, own } : [];
  });
  if (held.length === 0) return new Map();

  const addresses = held.flatMap(({ layer, own }) =>
    own.map((ordinal) => tuple(layer.allocation, layer.field, ordinal)),
  );
  const rows = await warehouse.home.rows<{ address: string; label: string }>(
    sql`SELECT concat(version, '.', field, '.', ordinal) AS address, label FROM tag_values
      PREWHERE ordinal IN ${among("UInt32", [...new Set(held.flatMap(({ own }) => own))])}
      WHERE (version, field, ordinal) IN ${among("Tuple(UInt32, UInt32, UInt32)", addresses)}`,
    options,
  );
  const spellings = new Map(rows.map(({ address, label }) => [address, label]));
  return new Map(
    held.map(({ tag, layer: { allocation, field }, own }) => {
      const values = own.flatMap(
        (ordinal) => spellings.get(`${allocation}.${field}.${ordinal}`) ?? [],
      );
      return [tag, asMerged(tag, values)];
    }),
  );
}
