// What some users have now. A layer replaces all its tags' values for its users, so an update has to repeat what it leaves alone.

import { chunk, groupBy, partition } from "es-toolkit";
import pLimit from "p-limit";
import type { Catalog, Layer, TagLayer } from "#kernel/catalog/catalog";
import { addressOf } from "#kernel/catalog/layout";
import type { Stores } from "#kernel/stores";
import { takeTurns } from "#platform/runtime/turns";
import { fieldColumn, layerTable } from "#platform/warehouse/schema";
import { among, join, raw, type Sql, sql, unionAll } from "#platform/warehouse/sql";
import { ordinalList, storesCanonical } from "../table";
import { type Column, type HeldValue, type Holder, isIdentifierType, readColumns } from "./columns";
import { nameOrdinals } from "./known-values";

/** Some users' rows of one large allocation that are still to be read. */
interface Reading {
  readonly layers: { readonly holder: Holder; readonly layer: Layer }[];
  readonly codes: Set<number>;
}

/** A user has several rows if they have further identifiers. Each list is in the order of the fields asked for. */
interface Row {
  allocation: number;
  code: number;
  ordinals: number[][];
  identifiers: [raw: string, canonical: string][][];
}

const ALLOCATIONS_PER_STATEMENT = 32;
const NONE: readonly HeldValue[] = [];

function selectRows(allocation: number, { layers, codes }: Reading): Sql {
  const ordinals: Sql[] = [];
  const identifiers: Sql[] = [];
  for (const { holder, layer } of layers) {
    const column = fieldColumn(layer.field);
    if (!isIdentifierType(holder)) {
      // The plain form takes far less time to analyse, which tells with hundreds of tags.
      const isSingle = !holder.multiple && holder.dimensions.length === 0;
      ordinals.push(isSingle ? sql`[${column}]` : ordinalList(layer.field));
      continue;
    }
    const canonical = storesCanonical(holder)
      ? sql`${column}_canonical`
      : sql`arrayMap(value -> '', ${column})`;
    identifiers.push(sql`arrayZip(${column}, ${canonical})`);
  }
  return sql`SELECT ${raw(allocation)} AS allocation, code, [${join(ordinals)}] AS ordinals, [${join(identifiers)}] AS identifiers
    FROM ${layerTable(allocation)} WHERE code IN ${among("UInt32", [...codes])}`;
}

/** Remembers what it has read, so that one write asks the engine once for each cell. */
export class HeldValues {
  private readonly columns = new Map<number, Column>();
  /** By a large layer's address, and then by code. Null is a user whom the layer does not touch. */
  private readonly cells = new Map<number, Map<number, HeldValue[] | null>>();

  constructor(
    private readonly stores: Stores,
    private readonly catalog: Catalog,
  ) {}

  /** Makes `of` answer for these holders and users. */
  async read(holders: readonly Holder[], codes: readonly number[]): Promise<this> {
    if (codes.length === 0) return this;
    const columns = await readColumns(this.stores.warehouse, holders);
    for (const [address, column] of columns) this.columns.set(address, column);

    const readings = new Map<number, Reading>();
    const turns = takeTurns();
    for (const holder of holders) {
      if (turns.isOver()) await turns.next();
      let open = codes;
      for (const layer of holder.layers.toReversed()) {
        const known = this.cellsOf(layer);
        const unread = layer.small ? [] : open.filter((code) => !known?.has(code));
        open = open.filter((code) => !known?.get(code));
        if (unread.length === 0) continue;
        const reading = readings.get(layer.allocation) ?? { layers: [], codes: new Set() };
        reading.layers.push({ holder, layer });
        for (const code of unread) reading.codes.add(code);
        readings.set(layer.allocation, reading);
      }
    }
    await this.readLarge(readings);
    return this;
  }

  of({ layers }: Pick<Holder, "layers">, code: number): readonly HeldValue[] {
    return this.reader(layers)(code);
  }

  /** As `of`, for many users. */
  reader(layers: readonly Layer[]): (code: number) => readonly HeldValue[] {
    const newestFirst = layers.map((layer) => this.cellsOf(layer)).reverse();
    return (code) => {
      for (const cells of newestFirst) {
        const values = cells?.get(code);
        if (values) return values;
      }
      return NONE;
    };
  }

  private cellsOf(layer: Layer): ReadonlyMap<number, readonly HeldValue[] | null> | undefined {
    const address = addressOf(layer);
    return layer.small ? this.columns.get(address)?.cells : this.cells.get(address);
  }

  private async readLarge(readings: ReadonlyMap<number, Reading>): Promise<void> {
    const { warehouse } = this.stores;
    const selects = [...readings].map(([allocation, reading]) => selectRows(allocation, reading));
    const answers = await pLimit(2).map(chunk(selects, ALLOCATIONS_PER_STATEMENT), (batch) =>
      warehouse.rowsOfEveryShard<Row>(unionAll(batch)),
    );
    const rowsByAllocation = groupBy(answers.flat(), (row) => row.allocation);
    const fields = [...readings].flatMap(([allocation, { layers, codes }]) => {
      const rows = rowsByAllocation[allocation] ?? [];
      const [types, tags] = partition(layers, ({ holder }) => isIdentifierType(holder));
      return [tags, types].flatMap((own) =>
        own.map((field, place) => ({ ...field, codes, rows, place })),
      );
    });
    const nameOf = await nameOrdinals(
      this.stores,
      this.catalog,
      fields.flatMap(({ holder, layer, rows, place }) =>
        isIdentifierType(holder)
          ? []
          : {
              layer: layer as TagLayer,
              hasDimensions: holder.dimensions.length > 0,
              ordinals: rows.flatMap(({ ordinals }) => ordinals[place] ?? []),
            },
      ),
    );
    const turns = takeTurns();
    for (const { holder, layer, codes, rows, place } of fields) {
      if (turns.isOver()) await turns.next();
      const cells = this.cells.get(addressOf(layer)) ?? new Map<number, HeldValue[] | null>();
      for (const code of codes) cells.set(code, null);
      for (const { code, ordinals, identifiers } of rows) {
        const values = isIdentifierType(holder)
          ? identifiers[place]?.map(([label, key]) => ({ number: "0", key, label }))
          : ordinals[place]?.flatMap((ordinal) => nameOf(layer as TagLayer, ordinal) ?? []);
        cells.set(code, [...(cells.get(code) ?? []), ...(values ?? [])]);
      }
      this.cells.set(addressOf(layer), cells);
    }
  }
}
