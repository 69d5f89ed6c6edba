// Collects the values of a formula's inputs in a scratch table, with a row for each user and value.

import { ordinalList } from "#engine/layers/table";
import type { Workbench } from "#engine/layers/workbench";
import { inCodes } from "#engine/rules/conditions/event-sql";
import { overriddenIn } from "#engine/rules/layers";
import { isOutside, membersAtHome } from "#engine/rules/membership";
import type { SetNode } from "#engine/rules/sets";
import type { TagLayer } from "#kernel/catalog/catalog";
import type { CodeRange } from "#platform/warehouse/buckets";
import { layerRows } from "#platform/warehouse/schema";
import { array, join, raw, type Sql, sql } from "#platform/warehouse/sql";
import { DIMENSION_SEPARATOR } from "#shared/dimensions";
import { CorralError } from "#shared/errors";
import { type Input, itemTypeOf } from "./inputs";

/** Some users: those of `codes`, which are whole buckets, who pass `test`. */
export interface Users {
  readonly codes: CodeRange;
  readonly test: Sql;
}

/** Rows at position 0 stand for the users themselves. `amount` holds a number, a day, or 1 or 0 for yes or no. */
export function createCells(bench: Workbench): Promise<Sql> {
  return bench.createTable(
    "cells",
    sql`code UInt32, position UInt8, amount Float64, text String`,
    "code",
  );
}

/** A test of `amount`. A float has 15 exact digits, and the engine's calendar runs from 1900 to 2299. */
export function isHoldable({ tag }: Input): Sql {
  if (tag.kind === "date") return sql`amount BETWEEN -25567 AND 120529`;
  return tag.kind === "number" ? sql`abs(amount) < 1e15` : sql`1`;
}

function selectMembers(bench: Workbench, set: SetNode, { codes, test }: Users): Sql {
  return sql`(SELECT code FROM ${membersAtHome(bench.stores.warehouse, set, codes)} WHERE ${test})`;
}

/** A value's `amount` and `text`, from its row of `tag_values`. The engine's own cast of a decimal is not exact. */
function cellOf({ tag, combination }: Input): Sql {
  if (tag.kind !== "choice") return sql`toFloat64(toString(number)), ''`;
  if (combination !== "") {
    const parts = sql`arraySlice(splitByString(${DIMENSION_SEPARATOR}, label), ${tag.dimensions.length + 1})`;
    return sql`0, arrayStringConcat(${parts}, ${DIMENSION_SEPARATOR})`;
  }
  if (tag.mergesByKey.size === 0) return sql`0, label`;
  const targets = [...tag.mergesByKey.values()].map(({ into }) => into);
  return sql`0, transform(key, ${array("String", [...tag.mergesByKey.keys()])}, ${array("String", targets)}, label)`;
}

async function gatherLayer(
  bench: Workbench,
  cells: Sql,
  input: Input,
  layer: TagLayer,
  { codes, test }: Users,
): Promise<void> {
  const { sets, stores } = bench;
  const { warehouse } = stores;
  const values = sql`tag_values
    WHERE version = ${layer.allocation} AND field = ${layer.field} AND startsWith(key, ${input.combination})`;
  // The values of a combination are numbered in a row, so the shards can leave out those of the others.
  const { first, last } =
    input.combination === ""
      ? { first: 1, last: 2 ** 32 - 1 }
      : await bench.row<{ first: number; last: number }>(
          sql`SELECT min(ordinal) AS first, max(ordinal) AS last FROM ${values}`,
        );
  const overridden = overriddenIn(sets, input.tag.layers, layer);
  const isShown = isOutside(sets, overridden, warehouse.buckets, codes);
  const held = sql`SELECT code, arrayJoin(arrayFilter(own -> own BETWEEN ${first} AND ${last}, ${ordinalList(layer.field)})) AS ordinal
    FROM ${layerRows(layer)} WHERE ${inCodes(codes)} AND ${test} AND ${isShown}`;
  // The users are the side that is held in memory, since a tag may have as many values as there are users in all.
  await bench.run(
    sql`INSERT INTO ${cells} SELECT code, ${input.position}, ${cellOf(input)}
      FROM (SELECT ordinal, number, key, label FROM ${values}) AS named
      JOIN ${warehouse.gathered(held)} AS held USING ordinal`,
    { query_plan_join_swap_table: 0 },
  );
}

export async function gatherInputs(
  bench: Workbench,
  cells: Sql,
  inputs: readonly Input[],
  users: Users,
): Promise<void> {
  const addMembers = (set: SetNode, position: number, text: string): Promise<void> =>
    bench.run(
      sql`INSERT INTO ${cells} SELECT code, ${position}, 0, ${text} FROM ${selectMembers(bench, set, users)}`,
    );
  await addMembers(bench.sets.everyone, 0, "");
  for (const input of inputs) {
    const { key, isUnbuilt, layers, definition } = input.tag;
    if (isUnbuilt) throw new CorralError("rule.unbuiltTag", { tag: key, node: "query" });
    for (const layer of layers) await gatherLayer(bench, cells, input, layer, users);
    for (const { value } of definition?.values ?? []) {
      const holders = await bench.plan({
        version: 1,
        root: { type: "tag", tag: key, in: [value] },
      });
      await addMembers(holders, input.position, value);
    }
  }
}

/** The input's value for a group of one user's cells, in the type of its column. */
export function givenValueOf(input: Input): Sql {
  const { kind, multiple, startsAtZero } = input.tag;
  const isOwn = sql`position = ${input.position} AND ${isHoldable(input)}`;
  const number = kind === "date" ? sql`toInt32(amount)` : sql`amount`;
  const item = kind === "choice" ? sql`text` : sql`CAST(${number}, '${raw(itemTypeOf(input))}')`;
  if (multiple) return sql`arraySort(groupUniqArrayIf(${item}, ${isOwn}))`;
  const value = sql`anyIf(toNullable(${item}), ${isOwn})`;
  return startsAtZero ? sql`if(countIf(position = ${input.position}) = 0, 0, ${value})` : value;
}

/** Rows as `structureOf` has them. `test` is of `code`. */
export function selectGiven(cells: Sql, inputs: readonly Input[], test: Sql): Sql {
  return sql`SELECT ${join([sql`code`, ...inputs.map(givenValueOf)])}
    FROM ${cells} WHERE ${test} GROUP BY code HAVING min(position) = 0`;
}
