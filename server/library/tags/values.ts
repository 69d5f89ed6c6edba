import { whileWaiting } from "#engine/counts/options";
import { type Extent, measureTag, selectTotals } from "#engine/layers/totals";
import { tagAsOf } from "#engine/rules/conditions/as-of";
import type { Catalog, CatalogTag } from "#kernel/catalog/catalog";
import { valueKey } from "#kernel/catalog/values";
import type { Stores } from "#kernel/stores";
import { NUMBER_TYPE } from "#platform/warehouse/schema";
import { foldedValue } from "#platform/warehouse/spelling";
import { among, array, join, raw, type Sql, sql } from "#platform/warehouse/sql";
import { foldValue } from "#shared/spelling";
import type { ValueList, ValueQuery } from "#shared/tags";
import { today } from "#shared/values";
import { refuseGuardedTags, showValue } from "../personal/tags";
import { selectTotalsFor } from "./combinations";
import { countComputedValues, withComputedValues } from "./computed";
import { labelOf } from "./labels";
import { placeOfKey } from "./order";
import { countOnPastDay, selectRoughTotals } from "./past-values";

/** A merged value is found under what it was merged into. */
function isOneOf(tag: CatalogTag, keys: readonly string[]): Sql {
  const listed = keys.map((key) => tag.mergesByKey.get(key)?.key ?? key);
  return tag.kind === "choice"
    ? sql`key IN ${among("String", listed)}`
    : sql`number IN ${among(NUMBER_TYPE, listed)}`;
}

function containing(tag: CatalogTag, text: string): Sql {
  const isFolded = tag.kind === "choice" && !tag.caseSensitive;
  const inValue = sql`position(${isFolded ? raw("key") : foldedValue(raw("label"))}, ${text}) > 0`;
  const otherwise = [
    ...[...tag.mergesByKey.keys()].filter((key) => foldValue(key).includes(text)),
    ...[...tag.labelsByKey].flatMap(([key, label]) => (foldValue(label).includes(text) ? key : [])),
  ];
  return otherwise.length === 0 ? inValue : sql`(${inValue} OR ${isOneOf(tag, otherwise)})`;
}

function matching(tag: CatalogTag, { search, only }: ValueQuery): Sql {
  const text = foldValue(search ?? "").toWellFormed();
  const keys = only?.flatMap((value) => valueKey(tag, value) ?? []);
  const tests = [sql`1`, text === "" ? [] : containing(tag, text), keys ? isOneOf(tag, keys) : []];
  return join(tests.flat(), " AND ");
}

function usualOrderOf(tag: CatalogTag): Sql {
  if (tag.definition) {
    const values = tag.definition.values.map(({ value }) => value);
    return sql`indexOf(${array("String", values)}, label)`;
  }
  return raw(tag.kind === "number" || tag.kind === "date" ? "number" : "total DESC, key, number");
}

function orderOf(tag: CatalogTag): Sql {
  return join([...(tag.placesByKey.size > 0 ? [placeOfKey(tag)] : []), usualOrderOf(tag)]);
}

// A catalog's tags never change, and every page that lists them asks again.
const knownExtents = new WeakMap<CatalogTag, Extent>();

/** Its users, and the rows of its value list. A merge may name values that nobody has, so they are looked up. */
export async function measureExtent(
  { warehouse }: Stores,
  catalog: Catalog,
  tag: CatalogTag,
  signal?: AbortSignal,
): Promise<Extent> {
  const known = knownExtents.get(tag);
  if (known) return known;
  const options = whileWaiting(signal);
  const { users, valueCount } = await measureTag(warehouse, catalog, tag, options);
  const held =
    tag.mergesByKey.size === 0
      ? []
      : await warehouse.home.rows<{ key: string }>(
          sql`SELECT key FROM (${selectTotals(warehouse, catalog, tag.layers)})
            WHERE key IN ${among("String", [...tag.mergesByKey.keys()])}`,
          options,
        );
  const merges = new Set(held.map(({ key }) => tag.mergesByKey.get(key)));
  const extent = { users, valueCount: valueCount - held.length + merges.size };
  knownExtents.set(tag, extent);
  return extent;
}

export async function listValues(
  stores: Stores,
  query: ValueQuery,
  signal?: AbortSignal,
): Promise<ValueList> {
  const catalog = await stores.catalog.read();
  const tag = catalog.requireTag(query.key);
  await refuseGuardedTags(stores, catalog, [tag]);
  const { asOf } = query;
  const past = asOf
    ? tagAsOf(catalog, tag, asOf, today(new Date(), catalog.workspace.timeZone))
    : undefined;
  const totals = past && selectRoughTotals(past.layers);
  const computed = await countComputedValues(stores, catalog, [tag], { signal, asOf });
  const stored = sql`SELECT ${tag.id} AS tag, * FROM (${selectTotalsFor(stores.warehouse, catalog, tag, query.dimensions, totals)})`;
  const counts = withComputedValues(tag.derived ? undefined : stored, [tag], computed, 0);
  const rows = await stores.warehouse.home.rows<{ value: string; count: number }>(
    sql`SELECT label AS value, total AS count FROM (${counts}) WHERE ${matching(tag, query)}
      ORDER BY ${orderOf(tag)} LIMIT ${query.limit + 1} OFFSET ${query.offset}`,
    whileWaiting(signal),
  );
  const page = rows.slice(0, query.limit);
  const counted = past ? await countOnPastDay(stores, catalog, tag, query, page, signal) : page;
  const merged = new Map(tag.merges.map(({ into, values }) => [into, values]));
  return {
    values: counted.map((row) => ({
      ...row,
      value: showValue(stores, tag, row.value),
      ...labelOf(tag, row.value),
      ...(tag.kind === "choice" && merged.has(row.value) && { merged: merged.get(row.value) }),
    })),
    more: rows.length > query.limit,
  };
}
