// Counts every value of some tags within some sets of users, from the layers' tables.

import type { Layer, TagLayer } from "#kernel/catalog/catalog";
import { addressOf } from "#kernel/catalog/layout";
import type { Buckets } from "#platform/warehouse/buckets";
import { layerRows } from "#platform/warehouse/schema";
import { among, array, join, raw, type Sql, sql, tuple, unionAll } from "#platform/warehouse/sql";
import type { Warehouse } from "#platform/warehouse/warehouse";
import { overriddenIn } from "../rules/layers";
import { isMemberIn } from "../rules/membership";
import type { SetBuilder, SetNode } from "../rules/sets";
import { cellOf, selectRest, selectSlots } from "./blocks";
import { ordinalList } from "./table";

export interface LayeredTag {
  readonly id: number;
  readonly layers: readonly TagLayer[];
}

/** The fields of one allocation that the same later ones override, and that one scan can therefore share. */
export interface Scan {
  readonly layer: Layer;
  readonly overridden: SetNode;
  readonly layers: TagLayer[];
}

export function planScans(sets: SetBuilder, tags: readonly LayeredTag[]): Scan[] {
  const scans = new Map<string, Scan>();
  for (const { layers } of tags) {
    for (const layer of layers) {
      const overridden = overriddenIn(sets, layers, layer);
      const key = `${layer.allocation} ${overridden.key}`;
      const scan = scans.get(key) ?? { layer, overridden, layers: [] };
      scan.layers.push(layer);
      scans.set(key, scan);
    }
  }
  return [...scans.values()];
}

/** Statements that together yield the `cells` of the `needed` users, and perhaps their `code`. */
function selectCells(
  { layer: { allocation }, layers }: Scan,
  needed: SetNode,
  isNeeded: Sql,
  buckets: Buckets,
  withCode: boolean,
): Sql[] {
  const inBlocks = layers.flatMap(({ field, layout: { blocks } }) =>
    blocks ? { field, ...blocks } : [],
  );
  if (inBlocks.length === layers.length) {
    return [
      ...selectSlots(allocation, inBlocks, needed, buckets, withCode),
      ...selectRest(allocation, inBlocks).map(
        (rest) => sql`SELECT * FROM (${rest}) WHERE ${isNeeded}`,
      ),
    ];
  }
  const cells = layers.map(
    ({ field }) =>
      sql`arrayMap(ordinal -> ${cellOf(field, raw("ordinal"))}, ${ordinalList(field)})`,
  );
  return [
    sql`SELECT code, arrayConcat(${join(cells)}) AS cells FROM ${layerRows(...layers)} WHERE ${isNeeded}`,
  ];
}

/** Per field and ordinal: the users who have been overridden since, and the others in each group. */
function countCells(
  { buckets }: Warehouse,
  sets: SetBuilder,
  scan: Scan,
  groups: readonly SetNode[],
): Sql[] {
  const needed = sets.merge([scan.overridden, ...groups]);
  if (needed === sets.nobody) return [];
  const isIn = (set: SetNode): Sql => isMemberIn(sets, scan.layer, set, buckets);
  const isSettled = (set: SetNode): boolean => set === sets.nobody || set === needed;
  const test = (set: SetNode): Sql => (isSettled(set) ? raw(Number(set === needed)) : isIn(set));
  const flags = groups.map((group, index) => sql`${test(group)} AND NOT isGone AS in${raw(index)}`);
  // The engine is quickest with a lone `count()`, which does for one audience on one layer.
  const isNoneGone = scan.overridden === sets.nobody;
  const gone = raw(isNoneGone ? "toUInt64(0) AS gone" : "countIf(isGone) AS gone");
  const counts = groups.map((group, index) =>
    raw(`${isNoneGone && group === needed ? "count()" : `countIf(in${index})`} AS count${index}`),
  );
  const withCode = ![scan.overridden, ...groups].every(isSettled);
  return selectCells(scan, needed, isIn(needed), buckets, withCode).map(
    (rows) => sql`
      SELECT ${join([sql`${scan.layer.allocation} AS version`, raw("cell"), gone, ...counts])}
      FROM (SELECT ${join([sql`${test(scan.overridden)} AS isGone`, ...flags])}, cells FROM (${rows}))
      ARRAY JOIN cells AS cell GROUP BY cell`,
  );
}

/**
 * A row per value that anyone has: `tag` (its ID), `number`, `key`, `label`, `total` for everyone,
 * and `count0`, `count1`… for the groups. Totals are stored, so only the groups' rows are counted.
 */
export function selectValueCounts(
  warehouse: Warehouse,
  sets: SetBuilder,
  tags: readonly LayeredTag[],
  groups: readonly SetNode[],
): Sql {
  const layers = tags.flatMap(({ id, layers: own }) =>
    own.map((layer, age) => ({ ...layer, id, age })),
  );
  const addresses = array("UInt64", layers.map(addressOf));
  const ofLayer = (values: number[]): Sql =>
    sql`transform(toUInt64(version) * 65536 + field, ${addresses}, ${array("UInt32", values)}, 0)`;
  const countNames = groups.map((_, index) => `count${index}`);
  const sums = (names: string[]): Sql[] => names.map((name) => raw(`sum(${name}) AS ${name}`));

  const scans = planScans(sets, tags).flatMap((scan) => countCells(warehouse, sets, scan, groups));
  const counted =
    scans.length === 0
      ? sql`SELECT ${join(["version", "cell", "gone", ...countNames].map((name) => raw(`toUInt32(0) AS ${name}`)))}`
      : sql`SELECT ${join([raw("version, cell"), ...sums(["gone", ...countNames])])}
          FROM ${warehouse.gathered(unionAll(scans))} GROUP BY version, cell`;
  const perLayer = sql`
    SELECT ${join([raw("tag, age, number, key, label AS spelling, users - gone AS live"), ...countNames.map(raw)])}
    FROM (
      SELECT version, bitShiftLeft(toUInt64(field), 32) + ordinal AS cell, number, key, label, users,
        ${ofLayer(layers.map(({ id }) => id))} AS tag, ${ofLayer(layers.map(({ age }) => age))} AS age
      FROM tag_values
      WHERE (version, field) IN ${among(
        "Tuple(UInt32, UInt32)",
        layers.map(({ allocation, field }) => tuple(allocation, field)),
      )}
    ) AS stored
    LEFT ANY JOIN (${counted}) AS counted USING (version, cell)`;

  if (tags.every((tag) => tag.layers.length <= 1)) {
    return sql`SELECT ${join([raw("tag, number, key, spelling AS label, live AS total"), ...countNames.map(raw)])} FROM (${perLayer}) WHERE live > 0`;
  }
  return sql`
    SELECT ${join([raw("tag, number, key, argMin(spelling, age) AS label, sum(live) AS total"), ...sums(countNames)])}
    FROM (${perLayer}) GROUP BY tag, number, key HAVING total > 0`;
}
