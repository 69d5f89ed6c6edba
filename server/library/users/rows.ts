// One user's rows of the layers' tables. Reading them costs the same however many users there are.

import { chunk } from "es-toolkit";
import pLimit from "p-limit";
import { ordinalList } from "#engine/layers/table";
import type { Layer } from "#kernel/catalog/catalog";
import { fieldColumn, layerRows } from "#platform/warehouse/schema";
import type { StatementOptions } from "#platform/warehouse/shard";
import { join, type Sql, sql, unionAll } from "#platform/warehouse/sql";
import type { Warehouse } from "#platform/warehouse/warehouse";

const LAYERS_PER_STATEMENT = 32;

type Field = Pick<Layer, "allocation" | "field">;

/** What one user has in some layers. */
export class Cells<Item> {
  private readonly items = new Map<string, Item[]>();
  private readonly allocations = new Set<number>();

  constructor(layers: readonly Field[]) {
    for (const { allocation, field } of layers) this.items.set(`${allocation}.${field}`, []);
  }

  /** Nothing if the layer is not one of those that were read. */
  in({ allocation, field }: Field): Item[] | undefined {
    return this.items.get(`${allocation}.${field}`);
  }

  add({ allocation, field }: Field, items: readonly Item[]): void {
    this.allocations.add(allocation);
    const known = this.in({ allocation, field });
    for (const item of items) known?.push(item);
  }

  /** The layer that counts for the user: the newest that has a row for them, even an empty one. */
  current<Kind extends Field>(layers: readonly Kind[]): Kind | undefined {
    return layers.findLast(({ allocation }) => this.allocations.has(allocation));
  }
}

async function readCells<Item>(
  warehouse: Warehouse,
  code: number,
  layers: readonly Layer[],
  listOf: (field: number) => Sql,
  options: StatementOptions,
): Promise<Cells<Item>> {
  const selects = [...new Set(layers.map(({ allocation }) => allocation))].map((allocation) => {
    const fields = layers.filter((layer) => layer.allocation === allocation);
    const cells = fields.map(({ field }) => sql`tuple(${field}, ${listOf(field)})`);
    return sql`SELECT ${allocation} AS allocation, cell.1 AS field, cell.2 AS items
      FROM (SELECT arrayJoin([${join(cells)}]) AS cell FROM ${layerRows(...fields)} WHERE code = ${code})`;
  });
  const batches = chunk(selects, LAYERS_PER_STATEMENT);
  const answers = await pLimit(2).map(batches, (batch) =>
    warehouse.rowsOfEveryShard<Field & { items: Item[] }>(unionAll(batch), options),
  );
  const cells = new Cells<Item>(layers);
  for (const { items, ...field } of answers.flat()) cells.add(field, items);
  return cells;
}

export function readOrdinals(
  warehouse: Warehouse,
  code: number,
  layers: readonly Layer[],
  options: StatementOptions,
): Promise<Cells<number>> {
  const listOf = (field: number): Sql =>
    sql`arrayFilter(ordinal -> ordinal > 0, ${ordinalList(field)})`;
  return readCells(warehouse, code, layers, listOf, options);
}

export function readIdentifiers(
  warehouse: Warehouse,
  code: number,
  layers: readonly Layer[],
  options: StatementOptions,
): Promise<Cells<string>> {
  return readCells(warehouse, code, layers, fieldColumn, options);
}
