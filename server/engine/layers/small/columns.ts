// A small layer is worked out in Node, from the small layers beneath it. So those are kept in memory.

import { groupBy } from "es-toolkit";
import { LRUCache } from "lru-cache";
import type { CatalogIdentifierType, CatalogTag, Layer } from "#kernel/catalog/catalog";
import { addressOf } from "#kernel/catalog/layout";
import { sql } from "#platform/warehouse/sql";
import type { Warehouse } from "#platform/warehouse/warehouse";
import { CorralError } from "#shared/errors";
import { findAddresses } from "../../resident/members";

export type Holder = CatalogTag | CatalogIdentifierType;

export function isIdentifierType(holder: object): holder is CatalogIdentifierType {
  return "form" in holder;
}

/**
 * A tag's value as `tag_values` has it. An identifier has its raw form as `label`, and a phone number its canonical
 * form as `key`.
 */
export interface HeldValue {
  readonly number: string;
  readonly key: string;
  readonly label: string;
}

/** Tells a tag's values apart. Only a tag with dimensions has both a key and a number. */
export function identityOfValue({ number, key }: HeldValue): string {
  if (key === "") return number;
  return number === "0" ? key : `${key} ${number}`;
}

/** By their identities: values, and how many users each has or gains. */
export type Tally = Map<string, { readonly value: HeldValue; users: number }>;

export function addTo(tally: Tally, value: HeldValue, users: number): void {
  const identity = identityOfValue(value);
  const entry = tally.get(identity);
  if (entry) entry.users += users;
  else tally.set(identity, { value, users });
}

/** One field of a small layer. */
export interface Column {
  /** By code, for all the layer's users. */
  readonly cells: ReadonlyMap<number, readonly HeldValue[]>;
  /** What it adds to its tag's totals. */
  readonly changes: Tally;
  /** Whether it was taken as its tag's first layer, which adds all that it has. A rollback may put others beneath. */
  readonly isFirst: boolean;
}

const CELLS_KEPT = 500_000;

const caches = new WeakMap<Warehouse, LRUCache<number, Column>>();

/** By `addressOf`. A layer never changes, so no entry can go stale. */
export function columnCache(warehouse: Warehouse): LRUCache<number, Column> {
  const cache =
    caches.get(warehouse) ??
    new LRUCache<number, Column>({
      maxSize: CELLS_KEPT,
      sizeCalculation: ({ cells, changes }) => cells.size + changes.size + 10,
    });
  caches.set(warehouse, cache);
  return cache;
}

interface StoredCells {
  address: number;
  codes: number[];
  ordinals: number[][];
  received: string[][];
  canonical: string[][];
}

/** Ordinal 0 marks a change of the totals. */
type StoredValue = HeldValue & { address: number; ordinal: number; users: number };

function toColumn(
  shares: readonly StoredCells[],
  values: readonly StoredValue[],
  isFirst: boolean,
): Column {
  const named = new Map<number, HeldValue>();
  const changes: Tally = new Map();
  for (const { number, key, label, ordinal, users } of values) {
    const value = { number, key, label };
    named.set(ordinal, value);
    if (isFirst === ordinal > 0) addTo(changes, value, users);
  }
  const cells = new Map<number, HeldValue[]>();
  for (const { codes, ordinals, received, canonical } of shares) {
    for (const [place, code] of codes.entries()) {
      const identifiers = received[place]?.map((label, index) => ({
        number: "0",
        key: canonical[place]?.[index] ?? "",
        label,
      }));
      cells.set(
        code,
        identifiers ?? ordinals[place]?.flatMap((ordinal) => named.get(ordinal) ?? []) ?? [],
      );
    }
  }
  return { cells, changes, isFirst };
}

/** The columns of all the holders' small layers, by `addressOf`. */
export async function readColumns(
  warehouse: Warehouse,
  holders: readonly Pick<Holder, "layers">[],
): Promise<Map<number, Column>> {
  const cache = columnCache(warehouse);
  const columns = new Map<number, Column>();
  const missing: (Layer & { isFirst: boolean })[] = [];
  for (const { layers } of holders) {
    for (const [place, layer] of layers.entries()) {
      const known = layer.small && cache.get(addressOf(layer));
      if (known && known.isFirst === (place === 0)) columns.set(addressOf(layer), known);
      else if (layer.small) missing.push({ ...layer, isFirst: place === 0 });
    }
  }
  if (missing.length === 0) return columns;

  const address = sql`toUInt64(version) * 65536 + field AS address`;
  const isWanted = findAddresses(missing).test;
  const [cells, values] = await Promise.all([
    warehouse.rowsOfEveryShard<StoredCells>(
      sql`SELECT ${address}, codes, ordinals, received, canonical FROM small_layers WHERE ${isWanted}`,
    ),
    warehouse.home.rows<StoredValue>(sql`
      SELECT ${address}, number, key, label, ordinal, toInt64(users) AS users FROM tag_values WHERE ${isWanted}
      UNION ALL SELECT ${address}, number, key, label, 0, users FROM value_totals WHERE ${isWanted}`),
  ]);
  const cellsByAddress = groupBy(cells, (row) => row.address);
  const valuesByAddress = groupBy(values, (row) => row.address);
  for (const layer of missing) {
    const own = addressOf(layer);
    const column = toColumn(cellsByAddress[own] ?? [], valuesByAddress[own] ?? [], layer.isFirst);
    // What is read here is written again, so a shard that has lost its rows must not pass for one that had none.
    if (column.cells.size !== layer.touched)
      throw new CorralError("warehouse.incomplete", {
        found: column.cells.size,
        expected: layer.touched,
      });
    columns.set(own, column);
    cache.set(own, column);
  }
  return columns;
}
