// One user's rows of the forward view. Reading them costs the same however many users there are.
import pLimit from "p-limit";
import { ordinalList } from "../../engine/layers/table";
import type { Layer } from "../../kernel/catalog/catalog";
import { fieldColumn, segmentTable } from "../../platform/warehouse/schema";
import type { StatementOptions } from "../../platform/warehouse/shard";
import { join, type Sql, sql, unionAll } from "../../platform/warehouse/sql";
import type { Warehouse } from "../../platform/warehouse/warehouse";

const SEGMENTS_PER_STATEMENT = 32;

type Field = Pick<Layer, "version" | "field">;

/** What one user has in some layers. */
export class Cells<Item> {
  private readonly items = new Map<string, Item[]>();
  private readonly versions = new Set<number>();

  constructor(layers: readonly Field[]) {
    for (const { version, field } of layers) this.items.set(`${version}.${field}`, []);
  }

  /** Nothing if the layer is not one of those that were read. */
  in({ version, field }: Field): Item[] | undefined {
    return this.items.get(`${version}.${field}`);
  }

  add({ version, field }: Field, items: readonly Item[]): void {
    this.versions.add(version);
    const known = this.in({ version, field });
    for (const item of items) known?.push(item);
  }

  /** The layer that speaks for the user: the newest that has a row for them, even an empty one. */
  current<Kind extends Field>(layers: readonly Kind[]): Kind | undefined {
    return layers.findLast(({ version }) => this.versions.has(version));
  }
}

async function readCells<Item>(
  warehouse: Warehouse,
  code: number,
  layers: readonly Field[],
  listOf: (field: number) => Sql,
  options: StatementOptions,
): Promise<Cells<Item>> {
  const selects = [...new Set(layers.map(({ version }) => version))].map((version) => {
    const fields = layers.filter((layer) => layer.version === version);
    const cells = fields.map(({ field }) => sql`tuple(${field}, ${listOf(field)})`);
    return sql`SELECT ${version} AS version, cell.1 AS field, cell.2 AS items
      FROM (SELECT arrayJoin([${join(cells)}]) AS cell FROM ${segmentTable(version)} WHERE code = ${code})`;
  });
  const batches = Array.from({ length: Math.ceil(selects.length / SEGMENTS_PER_STATEMENT) }, () =>
    selects.splice(0, SEGMENTS_PER_STATEMENT),
  );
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
