// Who has one of some values in a layer, where those may be few or millions.
import type { CatalogTag, TagLayer } from "#kernel/catalog/catalog";
import { RoaringBitmap32 } from "#platform/warehouse/bitmap-states";
import { fieldColumn, layerRows } from "#platform/warehouse/schema";
import { type Sql, sql } from "#platform/warehouse/sql";
import { readColumns } from "../resident/columns";
import { withValues } from "../rules/layers";
import type { SetBuilder, SetNode } from "../rules/sets";
import { type Reading, rememberUsers } from "./cache";

/** Up to this many values are read from their bitmaps and postings. Past it, one pass over the users is quicker. */
const FEW_VALUES = 2000;

/** On each shard: the `code` and `ordinal` of each value that the users who pass `test` have in the layer. */
export function selectOrdinals(tag: CatalogTag, layer: TagLayer, test: Sql): Sql {
  const column = fieldColumn(layer.field);
  const mayBeList = tag.multiple || tag.dimensions.length > 0 || layer.small;
  const ordinal = mayBeList ? sql`arrayJoin(arrayFlatten([${column}]))` : column;
  return sql`SELECT code, toUInt32(${ordinal}) AS ordinal FROM ${layerRows(layer)} WHERE ${test}`;
}

/** `key` names the layer and the ordinals. */
export async function findHolders(
  search: Reading,
  tag: CatalogTag,
  layer: TagLayer,
  ordinals: Uint32Array,
  key: string,
): Promise<(sets: SetBuilder) => SetNode> {
  if (ordinals.length <= FEW_VALUES) {
    const users = layer.layout.users / layer.layout.values;
    const values = Array.from(ordinals, (ordinal) => ({ ordinal, users }));
    return (sets) => withValues(sets, layer, values);
  }
  const piece = await rememberUsers(search, `holders ${key}`, async () => {
    const isWanted = new Uint8Array(layer.layout.values + 1);
    for (const ordinal of ordinals) isWanted[ordinal] = 1;
    const holders = new RoaringBitmap32();
    const select = selectOrdinals(tag, layer, sql`1`);
    await readColumns(search.stores.warehouse.shards, select, search.options, (codes, own) => {
      let kept = 0;
      for (let row = 0; row < codes.length; row++) {
        codes[kept] = codes[row] as number;
        kept += isWanted[own[row] as number] as number;
      }
      holders.addMany(codes.subarray(0, kept));
    });
    return holders;
  });
  return (sets) => sets.given(piece);
}
