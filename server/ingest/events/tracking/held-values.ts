// What some users have now. A layer replaces all its tags' values for its users, so an update has to repeat what it leaves alone.

import { chunk } from "es-toolkit";
import pLimit from "p-limit";
import { ordinalList, storesCanonical } from "#engine/layers/table";
import type { CatalogIdentifierType, CatalogTag, Layer } from "#kernel/catalog/catalog";
import { fieldColumn, layerTable } from "#platform/warehouse/schema";
import { among, join, type Sql, sql, tuple, unionAll } from "#platform/warehouse/sql";
import type { Warehouse } from "#platform/warehouse/warehouse";

export type Holder = CatalogTag | CatalogIdentifierType;

/** As a row of assignments has it. */
export interface HeldValue {
  readonly number: string;
  readonly key: string;
  readonly label: string;
}

interface Cell {
  version: number;
  field: number;
  code: number;
  ordinals: number[];
  identifiers: [raw: string, canonical: string][];
}

const LAYERS_PER_STATEMENT = 32;

export function isIdentifierType(holder: Holder): holder is CatalogIdentifierType {
  return "form" in holder;
}

function cellOf(holder: Holder, { field }: Layer): Sql {
  const column = fieldColumn(field);
  if (!isIdentifierType(holder)) {
    const none = sql`arrayZip(emptyArrayString(), emptyArrayString())`;
    return sql`tuple(${field}, arrayFilter(ordinal -> ordinal > 0, ${ordinalList(field)}), ${none})`;
  }
  const canonical = storesCanonical(holder)
    ? sql`${column}_canonical`
    : sql`arrayMap(value -> '', ${column})`;
  return sql`tuple(${field}, emptyArrayUInt32(), arrayZip(${column}, ${canonical}))`;
}

async function readCells(
  warehouse: Warehouse,
  holders: readonly Holder[],
  codes: readonly number[],
): Promise<Cell[]> {
  const cells = new Map<number, Sql[]>();
  for (const holder of holders) {
    for (const layer of holder.layers) {
      cells.set(layer.allocation, [...(cells.get(layer.allocation) ?? []), cellOf(holder, layer)]);
    }
  }
  const wanted = among("UInt32", codes);
  const selects = [...cells].map(
    ([allocation, own]) =>
      sql`SELECT ${allocation} AS version, code, cell.1 AS field, cell.2 AS ordinals, cell.3 AS identifiers
        FROM (SELECT code, arrayJoin([${join(own)}]) AS cell FROM ${layerTable(allocation)} WHERE code IN ${wanted})`,
  );
  const answers = await pLimit(2).map(chunk(selects, LAYERS_PER_STATEMENT), (batch) =>
    warehouse.rowsOfEveryShard<Cell>(unionAll(batch)),
  );
  return answers.flat();
}

async function nameOrdinals(
  warehouse: Warehouse,
  cells: readonly Cell[],
): Promise<Map<string, HeldValue>> {
  const addresses = new Map(
    cells.flatMap(({ version: allocation, field, ordinals }) =>
      ordinals.map(
        (own) => [`${allocation}.${field}.${own}`, tuple(allocation, field, own)] as const,
      ),
    ),
  );
  if (addresses.size === 0) return new Map();
  const rows = await warehouse.home.rows<HeldValue & { address: string }>(sql`
    SELECT concat(version, '.', field, '.', ordinal) AS address, number, key, label FROM tag_values
    WHERE (version, field, ordinal) IN ${among("Tuple(UInt32, UInt32, UInt32)", [...addresses.values()])}`);
  return new Map(rows.map(({ address, ...value }) => [address, value]));
}

export async function readHeldValues(
  warehouse: Warehouse,
  holders: readonly Holder[],
  codes: readonly number[],
): Promise<(holder: Holder, code: number) => HeldValue[]> {
  const cells = await readCells(warehouse, holders, codes);
  const named = await nameOrdinals(warehouse, cells);
  const held = new Map<string, HeldValue[]>();
  for (const { version: allocation, field, code, ordinals, identifiers } of cells) {
    const place = `${allocation}.${field} ${code}`;
    held.set(place, [
      ...(held.get(place) ?? []),
      ...ordinals.flatMap((ordinal) => named.get(`${allocation}.${field}.${ordinal}`) ?? []),
      ...identifiers.map(([label, key]) => ({ number: "0", key, label })),
    ]);
  }
  return ({ layers }, code) =>
    layers
      .map(({ allocation, field }) => held.get(`${allocation}.${field} ${code}`))
      .findLast(Boolean) ?? [];
}
