// Reads what layers hold as rows of assignments, so that a new layer can repeat it.
import type { CatalogIdentifierType, Layer } from "#kernel/catalog/catalog";
import { fieldColumn, layerRows, NUMBER_TYPE } from "#platform/warehouse/schema";
import { among, array, join, raw, type Sql, sql } from "#platform/warehouse/sql";
import { DIMENSION_SEPARATOR } from "#shared/dimensions";
import { selectOwn } from "../persons/own-values";
import { overriddenIn, touchedBy } from "../rules/layers";
import { isOutside } from "../rules/membership";
import { SetBuilder, type SetNode } from "../rules/sets";
import type { NewLayerTag } from "./outcome";
import { ordinalList, storesCanonical } from "./table";
import type { Workbench } from "./workbench";

/** A tag's or an identifier type's layers, and the field that their values are to have. */
export interface Holding {
  readonly field: number;
  readonly layers: readonly Layer[];
  readonly type?: CatalogIdentifierType;
  /** If set, the parts of merged users have their own values in it, and not those of the layers. */
  readonly ownerNumber?: number | undefined;
}

export const ASSIGNMENT_COLUMNS = sql`code UInt32, field UInt32, number ${raw(NUMBER_TYPE)}, key String, label String`;

/** The combination of a row of assignments: the beginning of its `key`, or empty without dimensions. */
export function combinationIn(tags: readonly Pick<NewLayerTag, "field" | "dimensions">[]): Sql {
  const fields = tags.flatMap(({ field, dimensions }) => (dimensions?.length ? field : []));
  return sql`if(has(${array("UInt32", fields)}, field), extract(key, ${`^(?s).*${DIMENSION_SEPARATOR}`}), '')`;
}

/**
 * Statements for the first shard that give `code`, `field`, `number`, `key` and `label`.
 * `users` is a test of `code` that each shard can run.
 */
function selectHeld(bench: Workbench, holdings: readonly Holding[], users: Sql): Sql[] {
  const { warehouse } = bench.stores;
  const sets = new SetBuilder(bench.catalog.workspace.everyone);
  const selects: Sql[] = [];
  // Tags that were loaded together are read together.
  const groups = new Map<string, { isWanted: Sql; layers: Layer[]; fields: [number, number][] }>();
  for (const { field, layers, type, ownerNumber } of holdings) {
    for (const layer of layers) {
      const later = overriddenIn(sets, layers, layer);
      const overridden = ownerNumber === undefined ? later : sets.or([later, sets.grouped]);
      const isWanted = sql`${users} AND ${isOutside(sets, overridden, warehouse.buckets)}`;
      if (type) {
        const column = fieldColumn(layer.field);
        const canonical = storesCanonical(type)
          ? sql`${column}_canonical`
          : sql`arrayMap(value -> '', ${column})`;
        const pairs = sql`SELECT code, arrayJoin(arrayZip(${canonical}, ${column})) AS pair
          FROM ${layerRows(layer)} WHERE ${isWanted}`;
        selects.push(sql`SELECT code, ${field} AS field, 0 AS number, pair.1 AS key, pair.2 AS label
          FROM ${warehouse.gathered(pairs)}`);
        continue;
      }
      const name = `${layer.allocation} ${overridden.key}`;
      const group = groups.get(name) ?? { isWanted, layers: [], fields: [] };
      group.layers.push(layer);
      group.fields.push([layer.field, field]);
      groups.set(name, group);
    }
  }
  for (const { isWanted, layers, fields } of groups.values()) {
    const allocation = layers[0]?.allocation ?? 0;
    const cells = fields.map(
      ([from, to]) => sql`(toUInt32(${raw(from)}), toUInt32(${raw(to)}), ${ordinalList(from)})`,
    );
    const held = sql`SELECT code, cell.1 AS source, cell.2 AS target, arrayJoin(cell.3) AS ordinal
      FROM (SELECT code, arrayJoin([${join(cells)}]) AS cell FROM ${layerRows(...layers)} WHERE ${isWanted})`;
    const sources = among(
      "UInt32",
      fields.map(([from]) => from),
    );
    selects.push(sql`SELECT code, target AS field, number, key, label FROM ${warehouse.gathered(held)} AS held
      JOIN (
        SELECT field AS source, ordinal, number, key, label FROM tag_values
        WHERE version = ${allocation} AND field IN ${sources}
      ) AS named USING (source, ordinal)`);
  }
  const owned = holdings.filter(({ ownerNumber }) => ownerNumber !== undefined);
  if (owned.length === 0 || sets.grouped === sets.nobody) return selects;
  const isWanted = sql`${users} AND ${isOutside(sets, sets.erased, warehouse.buckets)}`;
  return [...selects, selectOwnValues(bench, owned, isWanted)];
}

function selectOwnValues(
  { stores, catalog }: Workbench,
  holdings: readonly Holding[],
  users: Sql,
): Sql {
  const owners = holdings.map(({ ownerNumber = 0 }) => ownerNumber);
  const fields = holdings.map(({ field }) => field);
  return sql`SELECT code, ${array("UInt32", fields)}[indexOf(${array("Int32", owners)}, owner)] AS field,
      CAST(cell.1, '${raw(NUMBER_TYPE)}') AS number, cell.2 AS key, cell.3 AS label
    FROM ${stores.warehouse.gathered(selectOwn(catalog, owners, users))} ARRAY JOIN cells AS cell`;
}

/** The users for whom the two stacks of layers may differ. */
export function concernedBy(
  sets: SetBuilder,
  now: readonly Layer[],
  then: readonly Layer[],
): SetNode {
  const onlyIn = (layers: readonly Layer[], others: readonly Layer[]): SetNode[] =>
    layers
      .filter(({ allocation }) => !others.some((other) => other.allocation === allocation))
      .map((layer) => touchedBy(sets, layer));
  return sets.merge([...onlyIn(now, then), ...onlyIn(then, now)]);
}

/** Adds the values that pass `test`, an expression of their columns, to the table. */
export async function copyHeld(
  bench: Workbench,
  table: Sql,
  holdings: readonly Holding[],
  users: Sql,
  test: Sql = sql`1`,
): Promise<void> {
  for (const select of selectHeld(bench, holdings, users)) {
    await bench.run(
      sql`INSERT INTO ${table} SELECT code, field, number, key, label FROM (${select}) WHERE ${test}`,
      {
        max_block_size: Math.min(65_536, Math.ceil(1_000_000 / holdings.length)),
        query_plan_join_swap_table: 0,
        // The test may name a table that only the first shard has.
        allow_push_predicate_ast_for_distributed_subqueries: 0,
      },
    );
  }
}

/** Gives every shard the codes that `select` yields on the first, and returns the table. */
export async function shareCodes(bench: Workbench, name: string, select: Sql): Promise<Sql> {
  const table = await bench.createEverywhere(name, sql`code UInt32`);
  await bench.run(sql`INSERT INTO ${table} ${select}`);
  await bench.share(table);
  return table;
}

/** A test of `code`. A bitmap takes far less memory than a set of as many numbers. */
export function isListedIn(table: Sql): Sql {
  return sql`bitmapContains((SELECT groupBitmapState(code) FROM ${table}), code)`;
}

const ROWS_PER_STATEMENT = 4_000_000;

/** Tests of `code` that cut the table into parts which fit in memory. */
export async function slicesOf(
  bench: Workbench,
  table: Sql,
  rowsPerSlice = ROWS_PER_STATEMENT,
): Promise<Sql[]> {
  const { rows, end } = await bench.row<{ rows: number; end: number }>(
    sql`SELECT count() AS rows, toUInt64(max(code)) + 1 AS end FROM ${table}`,
  );
  if (rows === 0) return [];
  return bench.stores.warehouse.buckets
    .chunks(end, (rowsPerSlice * end) / rows)
    .map(({ from, to }) => sql`code >= ${from} AND code < ${to}`);
}
