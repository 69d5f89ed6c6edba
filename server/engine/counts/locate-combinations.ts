// For tags with dimensions. Their ordinals ascend by combination and then by number, so a condition is a few spans.
import pLimit from "p-limit";
import type { TagLayer } from "#kernel/catalog/catalog";
import { LARGEST_NUMBER, NUMBER_TYPE } from "#platform/warehouse/schema";
import { among, bound, type Sql, sql } from "#platform/warehouse/sql";
import type { Selection } from "../rules/conditions/selection";
import type { Span } from "../rules/layers";
import type { TagCondition } from "../rules/resolve";
import type { Memory } from "./memory";

type Condition = Pick<TagCondition, "tag" | "selection" | "combination">;
export type SpanFinder = (layer: TagLayer, combination: string, selection: Selection) => Span[];

/** Runs a statement on the first shard. */
export type Ask = <Row>(statement: Sql) => Promise<Row[]>;

const ANY: Selection = { type: "any" };

function nameOf(
  { allocation, field }: TagLayer,
  combination: string,
  selection: Selection,
): string {
  const wanted = selection.type === "values" ? [...selection.keys] : selection;
  return JSON.stringify([allocation, field, combination, wanted]);
}

function selectSpans(layer: TagLayer, { tag, selection, combination = "" }: Condition): Sql {
  const rows = sql`FROM tag_values WHERE version = ${layer.allocation} AND field = ${layer.field}`;
  if (selection.type === "values") {
    const keys = [...selection.keys];
    const inCombination = keys.map((key) => combination + key);
    return tag.kind === "choice"
      ? sql`SELECT ordinal AS first, ordinal AS last, substring(key, length(${combination}) + 1) AS found
          ${rows} AND number = 0 AND key IN ${among("String", inCombination)}`
      : sql`SELECT ordinal AS first, ordinal AS last, toString(number) AS found
          ${rows} AND key = ${combination} AND number IN ${among(NUMBER_TYPE, keys)}`;
  }
  // An open end of a range is given as a number just past what the column's type holds.
  const limit = (symbol: Sql, text: string): Sql =>
    text.replace(/^-|\..*/g, "").length > 38
      ? sql`number ${symbol} ${bound(NUMBER_TYPE, text.startsWith("-") ? `-${LARGEST_NUMBER}` : LARGEST_NUMBER)}`
      : sql`number ${symbol} ${bound(NUMBER_TYPE, text)}`;
  const inRange =
    selection.type === "range"
      ? sql`${limit(sql`>=`, selection.from.toFixed())} AND ${limit(sql`<`, selection.to.toFixed())}`
      : sql`1`;
  return sql`SELECT min(ordinal) AS first, max(ordinal) AS last, '' AS found
    ${rows} AND startsWith(key, ${combination}) AND ${inRange} HAVING count() > 0`;
}

/** Also finds each combination as a whole, which tells who has no value for it. */
export async function locateCombinations(
  memory: Memory,
  conditions: readonly Condition[],
  ask: Ask,
): Promise<SpanFinder> {
  const wanted = new Map<string, Sql>();
  for (const condition of conditions) {
    const { tag, combination = "" } = condition;
    for (const layer of tag.layers) {
      const { selection: own } = condition;
      for (const selection of own.type === "matching" ? [ANY] : [own, ANY]) {
        const name = nameOf(layer, combination, selection);
        wanted.set(name, selectSpans(layer, { ...condition, selection }));
      }
    }
  }
  const found = new Map<string, Span[]>();
  await pLimit(4).map(wanted, async ([name, select]) => {
    const spans = memory.spans.get(name) ?? (await ask<Span>(select));
    memory.spans.set(name, spans);
    found.set(name, spans);
  });
  return (layer, combination, selection) => {
    const spans = found.get(nameOf(layer, combination, selection));
    if (!spans) throw new Error("The combination is not one of the conditions'");
    return spans;
  };
}
