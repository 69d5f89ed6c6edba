// For conditions that put a test to a tag's values. A layer never changes, so each is searched once for a test.
import pLimit from "p-limit";
import type { Catalog, TagLayer } from "#kernel/catalog/catalog";
import { addressOf } from "#kernel/catalog/layout";
import type { Stores } from "#kernel/stores";
import type { StatementOptions } from "#platform/warehouse/shard";
import { sql } from "#platform/warehouse/sql";
import { readColumn } from "../resident/columns";
import type { Locations } from "../rules/normalise";
import type { TagCondition } from "../rules/resolve";
import { keyOf, remember } from "../searches/cache";
import { findHolders } from "../searches/holders";

type Condition = Pick<TagCondition, "tag" | "selection" | "combination">;

function nameOf(layer: TagLayer, { selection, combination }: Omit<Condition, "tag">): string {
  return keyOf(addressOf(layer), combination, selection.type === "matching" && selection.name);
}

export async function locateMatching(
  stores: Stores,
  catalog: Catalog,
  conditions: readonly Condition[],
  options: StatementOptions,
): Promise<Locations["holders"]> {
  const search = { stores, catalog, options };
  const searches = conditions.flatMap((condition) => {
    const { tag, selection, combination } = condition;
    if (selection.type !== "matching") return [];
    const test = combination
      ? sql`startsWith(key, ${combination}) AND ${selection.test(sql`substring(key, length(${combination}) + 1)`)}`
      : selection.test(sql`key`);
    return tag.layers.map((layer) => ({ tag, layer, test, name: nameOf(layer, condition) }));
  });
  const found = new Map(
    await pLimit(4).map(searches, async ({ tag, layer, test, name }) => {
      const select = sql`SELECT ordinal FROM tag_values
        WHERE version = ${layer.allocation} AND field = ${layer.field} AND ${test}`;
      const ordinals = await remember(search, name, () =>
        readColumn(stores.warehouse.home, select, options),
      );
      return [name, await findHolders(search, tag, layer, ordinals, name)] as const;
    }),
  );
  return (sets, layer, condition) => {
    const holders = found.get(nameOf(layer, condition));
    if (!holders) throw new Error("The test is not one of the conditions'");
    return holders(sets);
  };
}
