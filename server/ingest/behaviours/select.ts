// A behaviour tag's values, as SQL over the events.

import { sortBy, uniqBy } from "es-toolkit";
import { queryReader } from "#engine/event-store/query-reader";
import { isVisible } from "#engine/event-store/visible";
import * as events from "#engine/rules/conditions/event-sql";
import type { Catalog } from "#kernel/catalog/catalog";
import type { CodeRange } from "#platform/warehouse/buckets";
import { dayText } from "#platform/warehouse/cells";
import { NUMBER_TYPE } from "#platform/warehouse/schema";
import type { StatementOptions } from "#platform/warehouse/shard";
import { join, raw, type Sql, sql } from "#platform/warehouse/sql";
import type { Warehouse } from "#platform/warehouse/warehouse";
import {
  type Aggregate,
  type BehaviourDefinition,
  kindOfAggregate,
  yieldsChoice,
} from "#shared/behaviours";
import { DIMENSION_SEPARATOR } from "#shared/dimensions";
import type { Notice } from "#shared/notices";
import { isoDay } from "#shared/values";
import { daysOf, readWindow } from "#shared/windows";
import { figureOf } from "./figures";
import { readRows } from "./rows";

export interface BehaviourQuery {
  /** All that the values depend on. While it is unchanged, a refresh would give the same values. */
  readStamp(): Promise<unknown>;
  readonly warnings: readonly Notice[];
  /** For each window, rows of `code`, `number`, `key` and `label`, from one shard's events. */
  selects(codes: CodeRange, options: StatementOptions): Promise<Sql[]>;
}

/** These speak of what has happened, so like windows they leave out events that are dated in the future. */
const OF_THE_PAST: readonly Aggregate[] = [
  "daysSinceLast",
  "daysSinceFirst",
  "lastDate",
  "firstDate",
  "meanGap",
];
/** These hold every event of their users in memory. */
const OF_EVERY_EVENT: readonly Aggregate[] = ["median", "percentile", "meanGap"];
const EVENTS_PER_STATEMENT = 5_000_000;

export function planBehaviour(
  warehouse: Warehouse,
  catalog: Catalog,
  definition: BehaviourDefinition,
  now = new Date(),
): BehaviourQuery {
  const { aggregate, windows } = definition;
  const { timeZone, everyoneStamp } = catalog.workspace;
  const reader = queryReader(catalog, now);
  const filter = reader.filter(definition);
  const rows = readRows(reader, definition);
  const { measured, by, distinct } = rows;
  const day = reader.today;
  const movesDaily = windows.length > 0 || OF_THE_PAST.includes(aggregate);
  const future = { timeZone, from: reader.futureFrom, to: undefined };
  const figure = figureOf(definition, { today: day, timeZone, distinct });

  function isInWindow(text: string | undefined): Sql {
    const window = text === undefined ? undefined : readWindow(text);
    const { from, to } = window ? daysOf(window, day) : {};
    const [first, end] = [from, to].map((own) => (own === undefined ? own : isoDay(own)));
    const untilNow = { timeZone, from: undefined, to: movesDaily ? future.from : undefined };
    return events.allOf([reader.period({ from: first, to: end }), untilNow].map(events.inPeriod));
  }

  function select(window: string | undefined, codes: CodeRange): Sql {
    const texts = by.map(
      (_, index) => sql`replaceRegexpAll(by${raw(index)}, ${String.raw`\p{Cc}`}, ' ')`,
    );
    const windowPart = windows.length > 1 ? [sql`${window ?? ""}`] : [];
    const combined = (parts: readonly Sql[]): Sql =>
      sql`concat(${join([sql`''`, sql`''`, ...[...parts, ...windowPart].flatMap((part) => [part, sql`${DIMENSION_SEPARATOR}`])])})`;
    const test = sql`${events.matches(filter)} AND ${isInWindow(window)} AND ${events.inCodes(codes)} AND ${isVisible(warehouse, catalog)}`;
    const from = sql`FROM (${rows.select(test)}) WHERE ${events.allOf(texts.map((text) => sql`${text} != ''`))}`;
    const combination = combined(texts.map((text, index) => by[index]?.keyOf(text) ?? text));
    const grouped = sql`code, materialize(${combination}) AS combination, min(${combined(texts)}) AS shown, ${figure} AS figure`;
    if (measured && yieldsChoice(aggregate)) {
      return sql`
        SELECT code, CAST(0, '${raw(NUMBER_TYPE)}') AS number, concat(combination, argMax(choice, (figure, choice))) AS key,
          concat(min(shown), argMax(spelling, (figure, choice))) AS label
        FROM (
          SELECT ${grouped}, ${measured.keyOf(raw("item"))} AS choice, min(item) AS spelling
          ${from} AND choice != '' GROUP BY code, combination, choice
        ) GROUP BY code, combination`;
    }
    const text =
      kindOfAggregate(aggregate) === "date" ? dayText(raw("number")) : sql`toString(number)`;
    return sql`
      SELECT code, CAST(assumeNotNull(figure), '${raw(NUMBER_TYPE)}') AS number, combination AS key, concat(shown, ${text}) AS label
      FROM (SELECT ${grouped} ${from} GROUP BY code, combination) WHERE isNotNull(figure)`;
  }

  /** Cuts the codes into runs whose events fit in memory, however few users have them all. */
  async function slice(codes: CodeRange, options: StatementOptions): Promise<CodeRange[]> {
    if (!OF_EVERY_EVENT.includes(aggregate)) return [codes];
    const blocks = await warehouse.rowsOfEveryShard<{ first: number; size: number }>(
      sql`SELECT min(code) AS first, count() AS size FROM events
        WHERE event = ${filter.key} AND ${events.inCodes(codes)} GROUP BY intDiv(code, 256)`,
      options,
    );
    const starts = [codes.from];
    let held = 0;
    for (const { first, size } of sortBy(blocks, ["first"])) {
      if (held >= EVENTS_PER_STATEMENT) {
        starts.push(first);
        held = 0;
      }
      held += size;
    }
    return starts.map((from, place) => ({ from, to: starts[place + 1] ?? codes.to }));
  }

  /** An event that is dated ahead changes the values when its time comes, though nothing is written. */
  async function nextEventAt(): Promise<number | null> {
    const shares = await warehouse.rowsOfEveryShard<{ next: number }>(
      sql`SELECT min(${events.MILLISECONDS}) AS next FROM events
        WHERE event = ${filter.key} AND ${events.inPeriod(future)} HAVING count() > 0`,
    );
    return shares.length > 0 ? Math.min(...shares.map(({ next }) => next)) : null;
  }

  return {
    async readStamp() {
      const clock = movesDaily && [day, await nextEventAt()];
      const tables = [measured, ...by].flatMap((own) => (own?.lookedUp ? [own.stamp] : []));
      return [definition, filter, timeZone, clock, everyoneStamp, ...tables];
    },
    warnings: uniqBy(reader.warnings, ({ message }) => message),
    selects: async (codes, options) =>
      (await slice(codes, options)).flatMap((some) =>
        (windows.length > 0 ? windows : [undefined]).map((own) => select(own, some)),
      ),
  };
}
