// What a lookup table's column says of each event, for grouping and adding up. Every shard has the whole table.
// An event has just the values by which it passes a test of that column.
import { foldedValue } from "#platform/warehouse/spelling";
import { join, raw, type Sql, sql } from "#platform/warehouse/sql";
import type { LookupColumn } from "#shared/rule";
import type { EventReader, LookedUp, Property } from "./event-filter";
import { eachValueOf, keyOf, numberIn } from "./event-sql";
import { valuesIn } from "./property-values";

/** A column of the row whose key an event's property is. Each piece of SQL reads the event's `properties`. */
interface LookedUpValue {
  readonly lookup: LookedUp;
  /** An array of the event's values, each once. A list of keys, or a cell that is a list, gives several. */
  readonly values: Sql;
  /** As `eachValueOf`: it makes a row of each value, and is empty where there is none. `foldedValue` gives its key. */
  readonly eachValue: Sql;
  /** An array with the number of each of the event's keys that has one, for `sumArray` and the like. */
  readonly numbers: Sql;
}

/** The key's cell, or an empty text. That of a list is JSON. */
function cellOf({ cells, type, lists }: LookedUp, key: Sql): Sql {
  const rows =
    type === "list"
      ? sql`(SELECT lookup_key, toJSONString(groupArray(lookup_text)) AS lookup_cell FROM ${cells} GROUP BY lookup_key)`
      : sql`(SELECT lookup_key, lookup_text AS lookup_cell FROM ${cells})`;
  // Unlike a join, this is an expression, so it also serves for each item of a list.
  const found = Array.from({ length: lists }, (_, place) => {
    const pair = sql`assumeNotNull((SELECT (groupArray(lookup_key), groupArray(lookup_cell)) FROM ${rows}
      WHERE cityHash64(lookup_key) % ${raw(lists)} = ${raw(place)}))`;
    return sql`transform(${key}, ${pair}.1, ${pair}.2, '')`;
  });
  return sql`(${join(found, " || ")})`;
}

function lookUp(property: Property, lookup: LookedUp): LookedUpValue {
  const text = eachValueOf({ ...property, plain: true });
  const keys = property.plain
    ? sql`[${keyOf(property, text)}]`
    : sql`arrayDistinct(arrayMap(own -> ${foldedValue(raw("own"))}, arrayPushBack(${valuesIn(text)}, ${text})))`;
  const cells = sql`arrayFilter(found -> found != '', arrayMap(wanted -> ${cellOf(lookup, raw("wanted"))}, ${keys}))`;
  const isList = lookup.type === "list";
  const items = isList
    ? sql`arrayFlatten(arrayMap(found -> JSONExtract(found, 'Array(String)'), ${cells}))`
    : cells;
  const isSingle = property.plain && !isList;
  const values = isSingle
    ? items
    : sql`arrayFilter((found, turn) -> turn = 1, ${items},
        arrayEnumerateUniq(arrayMap(found -> ${foldedValue(raw("found"))}, ${items})))`;
  return {
    lookup,
    values,
    eachValue: isSingle
      ? cellOf(lookup, keyOf(property, text))
      : sql`arrayJoin(emptyArrayToSingle(${values}))`,
    numbers: sql`arrayMap(figure -> assumeNotNull(figure),
      arrayFilter(figure -> isNotNull(figure), arrayMap(found -> ${numberIn(raw("found"))}, ${items})))`,
  };
}

/** A property of an event, or with `lookup` a column of the row whose key it is. */
export interface NamedValue {
  readonly property: string;
  readonly lookup?: LookupColumn | undefined;
}

export interface EventValue {
  /** As `eachValueOf`. */
  readonly eachValue: Sql;
  /** The key of one of its values, by which they are grouped. */
  keyOf(value: Sql): Sql;
  /** For a cache's key or a stamp, as JSON. It changes whenever a lookup table's rows do. */
  readonly stamp: unknown;
  /** Set if it comes from a lookup table. */
  readonly lookedUp?: LookedUpValue;
}

/** For grouping events by a value, wherever it comes from. A table or column that is not there is refused. */
export function readEventValue(reader: EventReader, event: string, named: NamedValue): EventValue {
  const property = reader.property(event, named.property);
  if (!named.lookup) {
    return {
      eachValue: eachValueOf(property),
      keyOf: (value) => keyOf(property, value),
      stamp: property,
    };
  }
  const lookedUp = lookUp(property, reader.lookupColumn(named.lookup));
  return {
    eachValue: lookedUp.eachValue,
    keyOf: (value) => foldedValue(value),
    stamp: [property, lookedUp.lookup],
    lookedUp,
  };
}
