// The SQL that reads the `events` table. Everything here runs on each shard, over its own users.
import type { Batches } from "#kernel/catalog/events";
import type { CodeRange } from "#platform/warehouse/buckets";
import { FOLDED_PROPERTY_VALUES } from "#platform/warehouse/event-schema";
import { among, array, bound, join, raw, type Sql, sql } from "#platform/warehouse/sql";
import {
  type Comparison,
  type EventFilter,
  type Moment,
  type Period,
  PLACES,
  type Property,
  type PropertyFilter,
} from "./event-filter";

const SYMBOLS = { gt: ">", gte: ">=", lt: "<", lte: "<=" } as const;
const WIDE_NUMBER = `Decimal(76, ${PLACES})`;

export const MILLISECONDS = raw("toUnixTimestamp64Milli(time)");

export function allOf(tests: readonly Sql[]): Sql {
  return tests.length === 0 ? sql`1` : sql`(${join(tests, " AND ")})`;
}

export function isCommitted({ last, hidden }: Batches): Sql {
  const numbers = array("UInt32", hidden);
  const others =
    hidden.length === 0 ? [] : [sql`batch NOT IN ${numbers} AND generation NOT IN ${numbers}`];
  return allOf([sql`batch <= ${last}`, ...others]);
}

export function inCodes({ from, to }: CodeRange): Sql {
  return sql`code >= ${from} AND code < ${to}`;
}

/** Empty where the event does not have it. Values are stored trimmed and composed. */
export function textOf({ spellings }: Property): Sql {
  const texts = spellings.map((spelling) => sql`properties[${spelling}]`);
  if (texts.length > 1) return sql`arrayFirst(text -> text != '', [${join(texts)}])`;
  return texts[0] ?? sql`materialize('')`;
}

export function keyOf(property: Property): Sql {
  return sql`lowerUTF8(${textOf(property)})`;
}

/** NULL where it is missing or no number. The engine would read "", "-" and "." as 0. */
export function numberIn(text: Sql): Sql {
  return sql`if(ascii(right(${text}, 1)) BETWEEN 48 AND 57, toDecimal128OrNull(${text}, ${raw(PLACES)}), NULL)`;
}

export function numberOf(property: Property): Sql {
  return numberIn(textOf(property));
}

/** In a wider type, since the engine does not notice when a sum overflows. */
export function sumOf(property: Property): Sql {
  return sql`sum(toDecimal256(ifNull(${numberOf(property)}, 0), ${raw(PLACES)}))`;
}

export function compare(value: Sql, comparisons: readonly Comparison[], type = WIDE_NUMBER): Sql {
  return allOf(
    comparisons.map(
      ([operator, limit]) => sql`${value} ${raw(SYMBOLS[operator])} ${bound(type, limit)}`,
    ),
  );
}

/** The hint lets the skip index pass over blocks that have none of the values. */
export function hasOneOf(property: Property, keys: readonly string[]): Sql {
  const values = [...new Set(keys)].filter(Boolean);
  return sql`(indexHint(hasAny(${FOLDED_PROPERTY_VALUES}, ${array("String", values)}))
    AND ${keyOf(property)} IN ${among("String", values)})`;
}

export function isDay(text: Sql): Sql {
  return sql`match(${text}, '^[0-9]{4}-[0-9]{2}-[0-9]{2}')`;
}

function isWithin(text: Sql, { spellings, numbers, days }: PropertyFilter): Sql[] {
  return [
    ...(spellings ? [sql`${text} IN ${among("String", spellings)}`] : []),
    ...(numbers.length > 0 ? [sql`ifNull(${compare(numberIn(text), numbers)}, 0)`] : []),
    ...(days.length > 0 ? [isDay(text), compare(sql`left(${text}, 10)`, days, "String")] : []),
  ];
}

function passes(test: PropertyFilter): Sql[] {
  const { property, lookup, values } = test;
  const keys = values?.flatMap((value) => value.keys);
  if (!lookup) {
    return [...(keys ? [hasOneOf(property, keys)] : []), ...isWithin(textOf(property), test)];
  }
  const tests = [
    ...(keys ? [sql`lowerUTF8(lookup_text) IN ${among("String", keys)}`] : []),
    ...isWithin(raw("lookup_text"), test),
  ];
  return [
    sql`${keyOf(property)} IN (SELECT lookup_key FROM ${lookup.cells} WHERE ${allOf(tests)})`,
  ];
}

export function matches({ key, where }: EventFilter): Sql {
  return allOf([sql`event = ${key}`, ...where.flatMap(passes)]);
}

export function matchesAny(filters: readonly EventFilter[]): Sql {
  const keys = filters.map(({ key }) => key);
  const named = sql`event IN ${among("String", keys)}`;
  if (filters.every(({ where }) => where.length === 0)) return named;
  return sql`${named} AND (${join(filters.map(matches), " OR ")})`;
}

function timeOf(moment: Moment, timeZone: string): Sql {
  if (typeof moment === "number") return sql`fromUnixTimestamp64Milli(${bound("Int64", moment)})`;
  // Where the clocks change at midnight, only a date is sure to give the day's first moment.
  const local = moment.includes(" ") ? sql`${moment}` : sql`toDate32(${moment})`;
  return sql`toDateTime64(${local}, 3, ${timeZone})`;
}

export function inPeriod({ from, to, timeZone }: Period): Sql {
  return allOf([
    ...(from === undefined ? [] : [sql`time >= ${timeOf(from, timeZone)}`]),
    ...(to === undefined ? [] : [sql`time < ${timeOf(to, timeZone)}`]),
  ]);
}

/** The event's day in the time zone, as days since 1970. */
export function dayOf(timeZone: string, time = raw("time")): Sql {
  return sql`toInt32(toDate32(${time}, ${timeZone}))`;
}
