// The rules that each row passes or fails by itself, as SQL. A blank cell fails only completeness.
import Big from "big.js";
import { testOfErasure } from "#engine/dictionary/hashes";
import { keysOfLookup } from "#kernel/catalog/lookups";
import { parseNumber } from "#kernel/catalog/values";
import { asYesNo, isMissing, trimmed, withoutZeroFraction } from "#platform/warehouse/cells";
import { foldedValue, scrubbed, tidied } from "#platform/warehouse/spelling";
import { array, bound, join, raw, type Sql, sql } from "#platform/warehouse/sql";
import { typedCell } from "#platform/warehouse/user-cells";
import { CorralError } from "#shared/errors";
import type { Column } from "#shared/origins";
import type { QualityTest, TestOf } from "#shared/quality";
import { foldValue } from "#shared/spelling";
import { dayNumber } from "#shared/values";
import { type Data, type Examination, findColumn, unfit } from "./data";

const ROW_TESTS = ["complete", "range", "pattern", "allowed", "lookup", "users"] as const;
export type RowTest = TestOf<(typeof ROW_TESTS)[number]>;

export function isRowTest(test: QualityTest): test is RowTest {
  return ROW_TESTS.some((type) => type === test.type);
}

type Cell = Column & { readonly cell: Sql };

export function textOf({ cell }: Cell): Sql {
  return trimmed(sql`ifNull(${cell}, '')`);
}

/** The cell's values as a list, without blanks. */
export function itemsOf(column: Cell): Sql {
  const items =
    column.type === "list"
      ? sql`arrayMap(part -> ${trimmed(raw("part"))}, ${typedCell(column.cell, "list", "")})`
      : sql`[${textOf(column)}]`;
  return sql`arrayFilter(part -> NOT ${isMissing(raw("part"))}, ${items})`;
}

export function isBlank(column: Cell): Sql {
  return column.type === "list" ? sql`empty(${itemsOf(column)})` : isMissing(textOf(column));
}

/** A number, or a date as days since 1970 in the time zone. NULL if the text is neither. */
export function ordered(text: Sql, { type }: Column, asDate: boolean, timeZone: string): Sql {
  if (!asDate) return sql`toFloat64OrNull(${text})`;
  const day = typedCell(text, type === "time" ? "time" : "date", timeZone);
  return sql`toInt32(toDate32(${day}))`;
}

export function requireHolds(data: Data, { name, type }: Column, what: "numbers" | "dates"): void {
  const fitting = [
    "text",
    "list",
    ...(what === "dates" ? ["date", "time"] : ["integer", "number"]),
  ];
  if (!fitting.includes(type)) throw unfit(what, data.unit === "users" ? data.name : name);
}

/** What a Decimal256 holds. */
const DECIMAL_DIGITS = 76;

type ItemTest = (item: Sql) => Sql;

/** Floats tell all numbers apart but the nearest, which are compared as decimals with as many places as fit. */
function comparedExactly(text: Sql, sign: Sql, limit: Big): Sql {
  const float = sql`toFloat64OrNull(${text})`;
  const rounded = bound("Float64", limit.toNumber());
  const places = raw(Math.max(0, DECIMAL_DIGITS - Math.max(0, limit.e + 2)));
  const exact = sql`toDecimal256OrNull(${text}, ${places}) ${sign} toDecimal256OrNull(${limit.toFixed()}, ${places})`;
  return sql`if(${float} = ${rounded}, ifNull(${exact}, true), ${float} ${sign} ${rounded})`;
}

function inRange({ catalog }: Examination, data: Data, test: TestOf<"range">): ItemTest {
  const limits = Object.entries({ ">=": test.min, "<=": test.max }).flatMap(([sign, given]) => {
    if (given === undefined) return [];
    const number = parseNumber(given);
    const limit = number ?? new Big(dayNumber(String(given)) ?? Number.NaN);
    return { sign: raw(sign), limit, isDate: !number };
  });
  const [first, second = first] = limits;
  if (!first || !second || first.isDate !== second.isDate || first.limit.gt(second.limit))
    throw unfit("bounds");
  const column = findColumn(data, test.column);
  requireHolds(data, column, first.isDate ? "dates" : "numbers");
  return (item) => {
    const tests = limits.map(({ sign, limit, isDate }) =>
      isDate
        ? sql`${ordered(item, column, true, catalog.workspace.timeZone)} ${sign} ${bound("Int32", limit.toNumber())}`
        : comparedExactly(item, sign, limit),
    );
    return sql`ifNull(${join(tests, " AND ")}, false)`;
  };
}

function isAllowed(data: Data, { column, values }: TestOf<"allowed">): ItemTest {
  const { type } = findColumn(data, column);
  const texts = array("String", values);
  if (type === "boolean")
    return (item) => sql`has(arrayMap(own -> ${asYesNo(raw("own"))}, ${texts}), ${asYesNo(item)})`;
  if (type === "integer" || type === "number") {
    const numbers = values.flatMap((value) => parseNumber(value)?.toFixed() ?? []);
    return (item) =>
      sql`ifNull(toString(toDecimal256OrNull(${item}, 38)), '') IN ${array("String", numbers)}`;
  }
  const isCased = !!data.isCaseSensitive;
  const keys = values.map((value) => foldValue(value, isCased));
  return (item) => sql`${foldedValue(tidied(item), isCased)} IN ${array("String", keys)}`;
}

/** Keys are matched as the values of events are. */
function isInLookup({ catalog }: Examination, table: string): ItemTest {
  const lookup = catalog.workspace.lookups.get(table);
  if (!lookup) throw new CorralError("quality.unknownLookup", { table });
  return (item) => sql`${foldedValue(tidied(item))} IN ${keysOfLookup(lookup)}`;
}

/** The dictionary also has the IDs of loads that were never published. The erased are not held against anyone. */
async function isKnownUser(
  { stores, catalog }: Examination,
  column: Cell,
  rows: Sql,
): Promise<ItemTest> {
  const { db, warehouse } = stores;
  // Format 1 stored an ID as it was written.
  const spellingsOf = (id: Sql): Sql =>
    sql`arrayMap(own -> ${withoutZeroFraction(raw("own"))}, [${id}, ${scrubbed(id)}])`;
  const wanted = sql`SELECT xxh3(arrayJoin(${spellingsOf(raw("given"))})) FROM ${rows} ARRAY JOIN ${itemsOf(column)} AS given`;
  const { allocation, merged } = catalog.workspace.everyone;
  const everyone = sql`SELECT groupBitmapMergeState(members) FROM ${warehouse.whole(raw("bitmaps"))}
    WHERE version IN (${allocation}, ${merged?.absorbed.allocation ?? allocation}) AND field = 0`;
  // The limit keeps the test of `code` from being handed down to the shards.
  const known = sql`SELECT id FROM (
      SELECT id, code FROM ${warehouse.whole(raw("dictionary"))} WHERE hash GLOBAL IN (${wanted}) LIMIT 4294967296
    ) WHERE bitmapContains((${everyone}), code)`;
  const isErased = await testOfErasure(db);
  return (item) => {
    const isKnown = sql`arrayExists(spelt -> spelt IN (${known}), ${spellingsOf(item)})`;
    return isErased ? sql`${isKnown} OR ${isErased(withoutZeroFraction(item))}` : isKnown;
  };
}

export function wholeMatch(pattern: string): string {
  return `^(?:${pattern})$`;
}

/** A test of the cells in `rows`, which are laid out as the data's. */
export async function failsRowTest(
  examination: Examination,
  data: Data,
  test: RowTest,
  rows: Sql,
): Promise<Sql> {
  const column = findColumn(data, test.column);
  const unless = (passes: ItemTest): Sql =>
    column.type === "list"
      ? sql`arrayExists(item -> NOT (${passes(raw("item"))}), ${itemsOf(column)})`
      : sql`(NOT ${isBlank(column)} AND NOT (${passes(textOf(column))}))`;
  switch (test.type) {
    case "complete":
      return isBlank(column);
    case "range":
      return unless(inRange(examination, data, test));
    case "pattern":
      return unless((item) => sql`match(${item}, ${wholeMatch(test.pattern)})`);
    case "allowed":
      return unless(isAllowed(data, test));
    case "lookup":
      return unless(isInLookup(examination, test.table));
    case "users":
      return unless(await isKnownUser(examination, column, rows));
  }
}
