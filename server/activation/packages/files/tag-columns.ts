import type { Run } from "#engine/layers/run";
import { ordinalList } from "#engine/layers/table";
import { compileMembers } from "#engine/rules/compile";
import { overriddenIn } from "#engine/rules/layers";
import { isMemberIn } from "#engine/rules/membership";
import type { SetNode } from "#engine/rules/sets";
import type { CatalogTag } from "#kernel/catalog/catalog";
import { layerRows } from "#platform/warehouse/schema";
import { array, type Sql, sql } from "#platform/warehouse/sql";

function selectLoaded(
  { sets, stores: { warehouse } }: Run,
  tag: CatalogTag,
  users: SetNode,
): Sql[] {
  const keys = [...tag.mergesByKey.keys()];
  const targets = [...tag.mergesByKey.values()].map(({ into }) => into);
  const value =
    keys.length > 0
      ? sql`transform(key, ${array("String", keys)}, ${array("String", targets)}, label)`
      : sql`label`;
  return tag.layers.map((layer) => {
    const shown = sets.except(users, overriddenIn(sets, tag.layers, layer));
    const held = sql`SELECT code, arrayJoin(${ordinalList(layer.field)}) AS ordinal
      FROM ${layerRows(layer)} WHERE ${isMemberIn(sets, layer, shown, warehouse.buckets)}`;
    return sql`SELECT code, value FROM ${warehouse.gathered(held)} AS held
      JOIN (SELECT ordinal, ${value} AS value FROM tag_values WHERE version = ${layer.allocation} AND field = ${layer.field}) AS named
      USING ordinal`;
  });
}

/** Statements for the first shard that together give `code` and `value` for all the users' values. */
export async function selectValues(run: Run, tag: CatalogTag, users: SetNode): Promise<Sql[]> {
  const { warehouse } = run.stores;
  if (!tag.definition) return selectLoaded(run, tag, users);
  const selects: Sql[] = [];
  for (const { value } of tag.definition.values) {
    const holders = await run.plan({
      version: 1,
      root: { type: "tag", tag: tag.key, in: [value] },
    });
    const members = compileMembers(run.sets.and([users, holders]), warehouse.buckets, {
      from: 0,
      to: 2 ** 32,
    });
    const codes = sql`SELECT arrayJoin(bitmapToArray(members)) AS code FROM (${members})`;
    selects.push(sql`SELECT code, ${value} AS value FROM ${warehouse.gathered(codes)}`);
  }
  return selects;
}
