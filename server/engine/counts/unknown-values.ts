import { hash } from "node:crypto";
import pLimit from "p-limit";
import type { Catalog } from "#kernel/catalog/catalog";
import type { Stores } from "#kernel/stores";
import type { StatementOptions } from "#platform/warehouse/shard";
import { foldedValue } from "#platform/warehouse/spelling";
import { among, type Sql, sql } from "#platform/warehouse/sql";
import { type Notice, notice } from "#shared/notices";
import type { EventFilter, LookedUp, PropertyFilter } from "../rules/conditions/event-filter";
import {
  eachValueOf,
  hasOneOf,
  isCommitted,
  isDay,
  matches,
  numberIn,
} from "../rules/conditions/event-sql";
import { quoteSome } from "../rules/normalise";
import { warnOfMissedKeys } from "./lookup-keys";

/** A longer list was pasted, not typed, and looking for every value would cost as much as the count. */
const MOST_VALUES_CHECKED = 20;
/** How many events each shard checks. Looking at every event's day would cost more than the count. */
const MOST_DAYS_CHECKED = 100_000;

/** A value that no event has is not an error, since events keep coming, but it is often a slip. */
export async function warnOfUnknownValues(
  stores: Stores,
  catalog: Catalog,
  filters: readonly { filter: EventFilter; node?: string }[],
  options: StatementOptions,
): Promise<Notice[]> {
  const { warehouse, memory } = stores;
  const { events, lookups } = catalog.workspace;

  /** `name` says what `select` looks for among the filter's events. */
  async function exists(
    { key, revision }: EventFilter,
    name: unknown[],
    select: (rows: Sql) => Sql,
  ): Promise<boolean> {
    const question = JSON.stringify([key, ...name]);
    const remembered = memory.propertyValues.get(question);
    if (remembered === true || remembered === revision) return remembered === true;
    const rows = await warehouse.rowsOfEveryShard(
      sql`${select(sql`FROM events WHERE event = ${key} AND ${isCommitted(events)}`)} LIMIT 1`,
      options,
    );
    memory.propertyValues.set(question, rows.length > 0 || revision);
    return rows.length > 0;
  }

  const isKnown = (
    filter: EventFilter,
    { property }: PropertyFilter,
    keys: readonly string[],
  ): Promise<boolean> =>
    exists(
      filter,
      [property.spellings, keys],
      (rows) => sql`SELECT 1 ${rows} AND ${hasOneOf(property, keys)}`,
    );
  function hasText(
    filter: EventFilter,
    { property, texts, isCaseSensitive }: PropertyFilter,
  ): Promise<boolean> {
    const where = [{ property, texts, isCaseSensitive, numbers: [], days: [] }];
    return exists(
      filter,
      where,
      (rows) => sql`SELECT 1 ${rows} AND ${matches({ ...filter, where })}`,
    );
  }
  // The cached answer is named after the events' revision, so the warning ends when the file that caused it is
  // removed.
  const hasOtherThanDays = (filter: EventFilter, { property }: PropertyFilter): Promise<boolean> =>
    exists(
      filter,
      [property.spellings, filter.revision],
      (
        rows,
      ) => sql`SELECT text FROM (SELECT ${eachValueOf(property)} AS text ${rows} LIMIT ${MOST_DAYS_CHECKED})
        WHERE text != '' AND NOT ${isDay(sql`text`)}`,
    );

  /** `cells` names the table's state, so the answer can be cached for good. */
  async function hasCell({ cells }: LookedUp, test: Sql): Promise<boolean> {
    const select = sql`SELECT 1 FROM ${cells} WHERE ${test} LIMIT 1`;
    const question = hash("sha256", JSON.stringify(select), "base64");
    const remembered = memory.propertyValues.get(question);
    if (remembered !== undefined) return remembered === true;
    const isFound = (await warehouse.home.rows(select, options)).length > 0;
    memory.propertyValues.set(question, isFound || 0);
    return isFound;
  }

  async function checkLookup(
    lookup: LookedUp,
    { values = [], numbers, days }: PropertyFilter,
    node: string | undefined,
  ): Promise<Notice[]> {
    const { table, column } = lookup;
    const text = sql`lookup_text`;
    const isOther = numbers.length > 0 ? sql`isNull(${numberIn(text)})` : sql`NOT ${isDay(text)}`;
    if (numbers.length + days.length > 0 && (await hasCell(lookup, isOther))) {
      return [notice("lookup.notAllComparable", { table, column }, node)];
    }
    const unknown: string[] = [];
    for (const { given, keys } of values) {
      const isAmong = sql`${foldedValue(text)} IN ${among("String", keys)}`;
      if (!(await hasCell(lookup, isAmong))) unknown.push(given);
    }
    if (unknown.length === 0) return [];
    return [notice("lookup.unknownValues", { table, column, ...quoteSome(unknown) }, node)];
  }

  const tests = filters.flatMap((each) => each.filter.where.map((test) => ({ ...each, test })));
  const warnings = await pLimit(2).map(tests, async ({ filter, test, node }) => {
    const { values = [], property } = test;
    if (property.spellings.length === 0) return [];
    const lookup = test.lookup && lookups.get(test.lookup.table);
    const missed = lookup
      ? await warnOfMissedKeys(stores, catalog, { filter, property, lookup, node }, options)
      : [];
    if (values.length > MOST_VALUES_CHECKED) return missed;
    if (test.lookup) return [...missed, ...(await checkLookup(test.lookup, test, node))];
    const event = events.names.get(filter.key)?.name ?? filter.key;
    if (test.days.length > 0 && (await hasOtherThanDays(filter, test))) {
      return [notice("event.notAllDays", { event, property: property.name }, node)];
    }
    if (test.texts?.length && !(await hasText(filter, test)))
      return [notice("event.noSuchText", { event, property: property.name }, node)];
    const unknown: string[] = [];
    for (const { given, keys } of values) {
      if (!(await isKnown(filter, test, keys))) unknown.push(given);
    }
    if (unknown.length === 0) return [];
    const params = { event, property: property.name, ...quoteSome(unknown) };
    return [notice("event.unknownValues", params, node)];
  });
  return warnings.flat();
}
