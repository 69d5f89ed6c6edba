// Looks up single values of large layers: in memory if it holds the layer's values, and otherwise in the engine.

import { groupBy, partition } from "es-toolkit";
import { LRUCache } from "lru-cache";
import type { Catalog, TagLayer } from "#kernel/catalog/catalog";
import { addressOf } from "#kernel/catalog/layout";
import type { Stores } from "#kernel/stores";
import { NUMBER_TYPE } from "#platform/warehouse/schema";
import { among, raw, type Sql, sql, tuple, unionAll } from "#platform/warehouse/sql";
import type { Warehouse } from "#platform/warehouse/warehouse";
import { findAddresses } from "../../resident/members";
import { findValues, type LayerValues, valuesOfLayer } from "../../resident/values";
import type { TotalsPlan } from "../totals";
import { type HeldValue, identityOfValue } from "./columns";

const ADDRESS = raw("toUInt64(version) * 65536 + field AS address");
const BYTES_KEPT = 16 * 2 ** 20;

/** It loads nothing, since a write needs only a few of the values. */
function findResident(
  { memory: { residence }, warehouse }: Stores,
  { workspace: { everyone } }: Catalog,
  layers: readonly TagLayer[],
): Promise<Map<TagLayer, LayerValues>> {
  const held = layers.filter((layer) => residence.has(valuesOfLayer(layer).key));
  return findValues(residence, held, { warehouse, everyone, options: {} });
}

export interface WantedOrdinals {
  readonly layer: TagLayer;
  readonly hasDimensions: boolean;
  readonly ordinals: readonly number[];
}

/** The values that the ordinals stand for. Ordinal 0 has none. */
export async function nameOrdinals(
  stores: Stores,
  catalog: Catalog,
  wanted: readonly WantedOrdinals[],
): Promise<(layer: TagLayer, ordinal: number) => HeldValue | undefined> {
  const plain = wanted.flatMap(({ layer, hasDimensions }) => (hasDimensions ? [] : layer));
  const resident = await findResident(stores, catalog, plain);
  const missing = wanted.flatMap(({ layer, ordinals }) =>
    resident.has(layer)
      ? []
      : [...new Set(ordinals)].flatMap((ordinal) => (ordinal > 0 ? { layer, ordinal } : [])),
  );
  const found = new Map<string, HeldValue>();
  if (missing.length > 0) {
    const places = missing.map(({ layer, ordinal }) =>
      tuple(layer.allocation, layer.field, ordinal),
    );
    // The table is not ordered by ordinal, so the cheapest test goes first, on that column alone.
    const rows = await stores.warehouse.home.rows<
      HeldValue & { address: number; ordinal: number }
    >(sql`
      SELECT ${ADDRESS}, ordinal, number, key, label FROM tag_values
      PREWHERE ordinal IN ${among("UInt32", [...new Set(missing.map(({ ordinal }) => ordinal))])}
      WHERE (version, field, ordinal) IN ${among("Tuple(UInt32, UInt32, UInt32)", places)}`);
    for (const { address, ordinal, ...value } of rows) found.set(`${address} ${ordinal}`, value);
  }
  return (layer, ordinal) => {
    const values = resident.get(layer);
    if (!values || ordinal === 0) return found.get(`${addressOf(layer)} ${ordinal}`);
    const [text, label] = [values.text(ordinal), values.label(ordinal)];
    return values.isOrdered ? { number: text, key: "", label } : { number: "0", key: text, label };
  };
}

/** The totals that a layer without dimensions keeps, or its changes to them. */
export interface Ledger extends Pick<TotalsPlan, "table"> {
  readonly layer: TagLayer;
}

const caches = new WeakMap<Warehouse, LRUCache<string, number>>();

function cacheOf(warehouse: Warehouse): LRUCache<string, number> {
  const cache =
    caches.get(warehouse) ??
    new LRUCache<string, number>({
      maxSize: BYTES_KEPT,
      sizeCalculation: (_, key) => 2 * key.length + 100,
    });
  caches.set(warehouse, cache);
  return cache;
}

/** Asks every layer for every value, which finds a few that nobody wanted but is far quicker than a list of tuples. */
function selectTotalsOf(table: string, wanted: readonly (Ledger & { value: HeldValue })[]): Sql[] {
  const [numbers, choices] = partition(wanted, ({ value }) => value.key === "");
  const distinct = (own: typeof wanted): string[] => [
    ...new Set(own.map(({ value }) => identityOfValue(value))),
  ];
  const select = (own: typeof wanted, test: Sql): Sql[] =>
    own.length === 0
      ? []
      : [
          sql`SELECT ${table} AS source, ${ADDRESS}, number, key, toInt64(users) AS total FROM ${raw(table)}
            WHERE ${findAddresses([...new Set(own.map(({ layer }) => layer))]).test} AND ${test}`,
        ];
  return [
    ...select(numbers, sql`number IN ${among(NUMBER_TYPE, distinct(numbers))}`),
    ...select(choices, sql`number = 0 AND key IN ${among("String", distinct(choices))}`),
  ];
}

/** The users that each ledger counts for each of its `values`. */
export async function readLedgers(
  stores: Stores,
  catalog: Catalog,
  wanted: readonly (Ledger & { readonly values: readonly HeldValue[] })[],
): Promise<(ledger: Ledger, value: HeldValue) => number> {
  const { warehouse } = stores;
  const cache = cacheOf(warehouse);
  const own = wanted.flatMap(({ table, layer }) => (table === "tag_values" ? layer : []));
  const resident = await findResident(stores, catalog, own);
  const nameOf = (table: string, address: number, value: HeldValue): string =>
    `${table} ${address} ${identityOfValue(value)}`;
  const found = new Map<string, number>();
  const missing = wanted.flatMap(({ table, layer, values }) =>
    (resident.has(layer) ? [] : values).flatMap((value) => {
      const name = nameOf(table, addressOf(layer), value);
      const known = cache.get(name);
      found.set(name, known ?? 0);
      return known === undefined ? { table, layer, value, name } : [];
    }),
  );
  if (missing.length > 0) {
    const tables = Object.entries(groupBy(missing, ({ table }) => table));
    const rows = await warehouse.home.rows<
      HeldValue & { source: string; address: number; total: number }
    >(unionAll(tables.flatMap(([table, lacking]) => selectTotalsOf(table, lacking))));
    for (const row of rows) found.set(nameOf(row.source, row.address, row), row.total);
    for (const { name } of missing) cache.set(name, found.get(name) ?? 0);
  }
  return ({ table, layer }, value) =>
    resident.get(layer)?.find(identityOfValue(value))?.users ??
    found.get(nameOf(table, addressOf(layer), value)) ??
    0;
}
