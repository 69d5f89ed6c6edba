import { countOnShards } from "#engine/counts/count";
import { whileWaiting } from "#engine/counts/options";
import { selectValueCounts } from "#engine/layers/value-counts";
import type { SetBuilder, SetNode } from "#engine/rules/sets";
import type { Catalog, CatalogTag } from "#kernel/catalog/catalog";
import { quantilesOf } from "#kernel/catalog/layout";
import type { Stores } from "#kernel/stores";
import { refuseGuardedTags } from "#library/personal/tags";
import { bound, join, raw, sql } from "#platform/warehouse/sql";
import { CorralError } from "#shared/errors";
import type { Sample } from "./statistics";

/** What the steps of one lift share. */
export interface Counting {
  readonly stores: Stores;
  readonly catalog: Catalog;
  readonly sets: SetBuilder;
  readonly signal: AbortSignal | undefined;
}

export function count(
  { stores, catalog, sets, signal }: Counting,
  groups: readonly SetNode[],
): Promise<number[]> {
  return countOnShards(stores, catalog, sets.everyone, groups, signal);
}

export async function countConversions(
  counting: Counting,
  groups: readonly SetNode[],
  converts: SetNode,
): Promise<Sample[]> {
  const counts = await count(counting, [
    ...groups,
    ...groups.map((group) => counting.sets.and([group, converts])),
  ]);
  return groups.map((_, index) => {
    const converted = counts[groups.length + index] ?? 0;
    return { size: counts[index] ?? 0, converted, total: converted };
  });
}

export function requireNumberTag(catalog: Catalog, key: string): CatalogTag {
  const tag = catalog.requirePlainTag(key);
  if (tag.kind !== "number" || tag.multiple)
    throw new CorralError("lift.notANumber", { tag: tag.key });
  return tag;
}

/** A user with no value counts as 0: leaving them out would compare only those who bought. */
export async function sumNumbers(
  counting: Counting,
  groups: readonly SetNode[],
  tag: CatalogTag,
): Promise<Sample[]> {
  const { stores, catalog, sets, signal } = counting;
  await refuseGuardedTags(stores, catalog, [tag]);
  // Squares are taken around a typical value, or large numbers that differ little would cancel out.
  const edges = quantilesOf(tag.layers[0]?.layout);
  const centre = Number(edges[Math.floor(edges.length / 2)] ?? 0);
  const sums = groups.map((_, index) => {
    const users = raw(`count${index}`);
    return sql`[toFloat64(sum(${users})), sumIf(${users}, number != 0), sumKahan(${users} * offset), sumKahan(${users} * offset * offset)]`;
  });
  const sizes = await count(counting, groups);
  const { figures } = await stores.warehouse.home.row<{ figures: number[][] }>(
    sql`WITH toFloat64(toString(number)) - ${bound("Float64", centre)} AS offset
      SELECT [${join(sums)}] AS figures FROM (${selectValueCounts(stores.warehouse, sets, [tag], groups)})`,
    whileWaiting(signal),
  );
  return sizes.map((size, index) => {
    const [withValue = 0, converted = 0, offsets = 0, squaredOffsets = 0] = figures[index] ?? [];
    const missing = size - withValue;
    const around = offsets - missing * centre;
    const squares = squaredOffsets + missing * centre ** 2 - around ** 2 / Math.max(1, size);
    return { size, converted, total: offsets + withValue * centre, squares: Math.max(0, squares) };
  });
}
