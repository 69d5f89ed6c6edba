// The SQL that reads the `events` table. Everything here runs on each shard, over its own users.
import type { Batches } from "#kernel/catalog/events";
import type { CodeRange } from "#platform/warehouse/buckets";
import { FOLDED_PROPERTY_VALUES } from "#platform/warehouse/event-schema";
import { momentOnClock } from "#platform/warehouse/moments";
import { foldedValue, isScrubbed } from "#platform/warehouse/spelling";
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
import { testText } from "./matching";
import { isPlainValue, valuesIn } from "./property-values";

const SYMBOLS = { gt: ">", gte: ">=", lt: "<", lte: "<=" } as const;
const WIDE_NUMBER = `Decimal(76, ${PLACES})`;

export const MILLISECONDS = raw("toUnixTimestamp64Milli(time)");

export function allOf(tests: readonly Sql[]): Sql {
  return tests.length === 0 ? sql`1` : sql`(${join(tests, " AND ")})`;
}

export function isCommitted({ last, hidden }: Batches): Sql {
  const numbers = array("UInt32", hidden);
  const columns = hidden.length === 0 ? [] : ["batch", "generation", "mirror"];
  const others = columns.map((column) => sql`${raw(column)} NOT IN ${numbers}`);
  return allOf([sql`batch <= ${last}`, ...others]);
}

export function inCodes({ from, to }: CodeRange): Sql {
  return sql`code >= ${from} AND code < ${to}`;
}

/** Empty where the event does not have it. Values are stored trimmed and composed. */
function textOf({ spellings }: Property): Sql {
  const texts = spellings.map((spelling) => sql`properties[${spelling}]`);
  if (texts.length > 1) return sql`arrayFirst(text -> text != '', [${join(texts)}])`;
  return texts[0] ?? sql`materialize('')`;
}

/** The key of one of the property's values. */
export function keyOf({ plain }: Pick<Property, "plain">, value: Sql): Sql {
  return plain ? sql`lowerUTF8(${value})` : foldedValue(value);
}

/** For a SELECT list, in which it makes a row of each item of a list. It is empty where the event has no value. */
export function eachValueOf(property: Property): Sql {
  const text = textOf(property);
  return property.plain ? text : sql`arrayJoin(emptyArrayToSingle(${valuesIn(text)}))`;
}

export function countDistinct(property: Property): Sql {
  const text = textOf(property);
  return property.plain
    ? sql`uniqExactIf(${keyOf(property, text)}, ${text} != '')`
    : sql`uniqExactArray(arrayMap(own -> ${foldedValue(raw("own"))}, ${valuesIn(text)}))`;
}

/**
 * Whether one of the property's items passes or, if `isWholeTried`, its whole text does. `isSimple` says that the
 * lower case of the value is its key.
 */
function hasValue(
  property: Property,
  test: (value: Sql, isSimple: boolean) => Sql,
  isWholeTried = true,
): Sql {
  const text = textOf(property);
  if (property.plain) return test(text, true);
  const tried = isWholeTried ? sql`arrayPushBack(${valuesIn(text)}, ${text})` : valuesIn(text);
  return sql`if(${isScrubbed(text)} AND ${isPlainValue(text)}, ${test(text, true)},
    arrayExists(own -> ${test(raw("own"), false)}, ${tried}))`;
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

/** With `times`, each limit is multiplied by that. */
export function compare(
  value: Sql,
  comparisons: readonly Comparison[],
  type = WIDE_NUMBER,
  times?: Sql,
): Sql {
  const factor = times ? sql` * ${times}` : sql``;
  return allOf(
    comparisons.map(
      ([operator, limit]) => sql`${value} ${raw(SYMBOLS[operator])} ${bound(type, limit)}${factor}`,
    ),
  );
}

export function hasOneOf(property: Property, keys: readonly string[]): Sql {
  return passes({ property, values: [{ given: "", keys }], numbers: [], days: [] });
}

/** A date that was never set, such as 0000-00-00, is not before every other. */
export function isDay(text: Sql): Sql {
  return sql`match(${text}, '^[1-9][0-9]{3}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])')`;
}

function keysOf({ values }: PropertyFilter): string[] | undefined {
  return values && [...new Set(values.flatMap(({ keys }) => keys))].filter(Boolean);
}

function isWithin(text: Sql, isSimple: boolean, test: PropertyFilter): Sql {
  const { spellings, numbers, days, texts = [], isCaseSensitive } = test;
  const keys = keysOf(test);
  const key = keyOf({ plain: isSimple }, text);
  const spelling = isSimple ? text : foldedValue(text, true);
  const tests = [
    ...texts.map((each) => testText(isCaseSensitive ? spelling : key, each)),
    ...(keys ? [sql`${key} IN ${among("String", keys)}`] : []),
    ...(spellings ? [sql`${spelling} IN ${among("String", spellings)}`] : []),
    ...(numbers.length > 0 ? [sql`ifNull(${compare(numberIn(text), numbers)}, 0)`] : []),
    ...(days.length > 0 ? [isDay(text), compare(sql`left(${text}, 10)`, days, "String")] : []),
  ];
  return tests.length > 0 ? allOf(tests) : sql`${text} != ''`;
}

function passes(test: PropertyFilter): Sql {
  const { property, lookup, isNegated } = test;
  if (isNegated) return sql`NOT (${hasPassingValue(test)})`;
  const keys = property.plain && !lookup && keysOf(test);
  // The hint lets the skip index pass over blocks that have none of the values.
  return keys
    ? sql`(indexHint(hasAny(${FOLDED_PROPERTY_VALUES}, ${array("String", keys)})) AND ${hasPassingValue(test)})`
    : hasPassingValue(test);
}

function hasPassingValue(test: PropertyFilter): Sql {
  const { property, lookup, values } = test;
  if (lookup) {
    const keys = sql`SELECT lookup_key FROM ${lookup.cells} WHERE ${isWithin(raw("lookup_text"), false, test)}`;
    return hasValue(property, (value, plain) => sql`${keyOf({ plain }, value)} IN (${keys})`);
  }
  return hasValue(property, (value, isSimple) => isWithin(value, isSimple, test), !!values);
}

export function matches({ key, where }: EventFilter): Sql {
  return allOf([sql`event = ${key}`, ...where.map(passes)]);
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
  if (!moment.includes(" ")) return sql`toDateTime64(toDate32(${moment}), 3, ${timeZone})`;
  const wall = bound("Int64", Date.parse(`${moment.replace(" ", "T")}Z`));
  return sql`fromUnixTimestamp64Milli(${momentOnClock(wall, timeZone)})`;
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
