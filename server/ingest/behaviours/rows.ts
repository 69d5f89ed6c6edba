// A behaviour tag's events, as a row for each combination of their values.

import type { EventReader, Property } from "#engine/rules/conditions/event-filter";
import * as events from "#engine/rules/conditions/event-sql";
import {
  type EventValue,
  type NamedValue,
  readEventValue,
} from "#engine/rules/conditions/looked-up";
import { foldedValue } from "#platform/warehouse/spelling";
import { join, raw, type Sql, sql } from "#platform/warehouse/sql";
import {
  type BehaviourDefinition,
  isOfNumbers,
  namedValueOf,
  yieldsChoice,
} from "#shared/behaviours";
import { CorralError } from "#shared/errors";
import { notice } from "#shared/notices";
import { foldHeading } from "#shared/text";

export interface EventRows {
  /** The property or column that the aggregate is taken of. */
  readonly measured: EventValue | undefined;
  readonly by: readonly EventValue[];
  /** The number of different values of `measured` in a group of the rows. */
  readonly distinct: Sql;
  /** `code`, `time`, `properties`, `amount`, the measured value as `item`, and `by0` and so on, of the events that pass. */
  select(test: Sql): Sql;
}

/**
 * A key that may be a list, if several of the values are read through it. Each item then has to be looked up by
 * itself, or one product's price would count towards the category of every other in its order.
 */
function findSharedKey(
  reader: EventReader,
  event: string,
  named: readonly NamedValue[],
): Property | undefined {
  return named
    .filter(({ lookup }) => lookup)
    .filter(
      ({ property }) =>
        named.filter((own) => foldHeading(own.property) === foldHeading(property)).length > 1,
    )
    .map(({ property }) => reader.property(event, property))
    .find(({ plain }) => !plain);
}

/** An event for each item of the key. `turn` tells which of them were one event. */
function splitByKey(key: Property, test: Sql): Sql {
  const entries = key.spellings.flatMap((spelling) => [sql`${spelling}`, sql`one`]);
  return sql`(
    SELECT code, time, turn, one, mapUpdate(CAST(whole, 'Map(String, String)'), map(${join(entries)})) AS properties
    FROM (
      SELECT code, time, turn, properties AS whole, ${events.eachValueOf(key)} AS one
      FROM (SELECT code, time, properties, rowNumberInAllBlocks() AS turn FROM events WHERE ${test})))`;
}

export function readRows(reader: EventReader, definition: BehaviourDefinition): EventRows {
  const { event, aggregate, property: name, lookup } = definition;
  const named = name === undefined ? [] : [{ property: name, lookup }];
  const dimensions = definition.by.map(namedValueOf);
  const [measured] = named.map((own) => readEventValue(reader, event, own));
  const by = dimensions.map((own) => readEventValue(reader, event, own));
  const lookedUp = measured?.lookedUp;
  if (
    lookup &&
    isOfNumbers(aggregate) &&
    /^(date|time|boolean)$/.test(lookedUp?.lookup.type ?? "")
  ) {
    throw new CorralError("behaviour.notNumbers", { ...lookup, aggregate });
  }
  if (lookup && isOfNumbers(aggregate) && lookedUp?.lookup.type === "text") {
    reader.warnings.push(notice("event.notAllNumbers", { event, property: lookup.column }));
  }
  const read = isOfNumbers(aggregate) && !lookup ? "numberProperty" : "property";
  const property = name === undefined ? undefined : reader[read](event, name);

  const items = by.map((own, index) => sql`${own.eachValue} AS by${raw(index)}`);
  const columns = [sql`code, time, properties`, ...items];
  if (measured && yieldsChoice(aggregate)) columns.push(sql`${measured.eachValue} AS item`);
  if (property && isOfNumbers(aggregate)) {
    const amount = lookedUp
      ? sql`arrayJoin(emptyArrayToSingle(arrayMap(own -> toNullable(own), ${lookedUp.numbers})))`
      : events.numberOf(property);
    columns.push(sql`${amount} AS amount`);
  }

  const key = findSharedKey(reader, event, [...named, ...dimensions]);
  // An event counts once in a combination however many of its items lead there, unless the items are what is measured.
  const once = [
    sql`turn`,
    ...by.map((own, index) => own.keyOf(raw(`by${index}`))),
    ...(yieldsChoice(aggregate) && measured ? [measured.keyOf(raw("item"))] : []),
    ...(!yieldsChoice(aggregate) && key && property?.name === key.name ? [sql`one`] : []),
    ...(lookedUp && isOfNumbers(aggregate) ? [sql`amount`] : []),
  ];
  return {
    measured,
    by,
    distinct: lookedUp
      ? sql`uniqExactArray(arrayMap(own -> ${foldedValue(raw("own"))}, ${lookedUp.values}))`
      : property
        ? events.countDistinct(property)
        : sql`0`,
    select: (test) =>
      key
        ? sql`SELECT ${join(columns)} FROM ${splitByKey(key, test)} LIMIT 1 BY ${join(once)}`
        : sql`SELECT ${join(columns)} FROM events WHERE ${test}`,
  };
}
