// Which events a condition, an analysis or a behaviour tag speaks of.
import Big from "big.js";
import type { Catalog } from "#kernel/catalog/catalog";
import type { EventName, EventProperty } from "#kernel/catalog/events";
import { cellsOfColumn } from "#kernel/catalog/lookups";
import { storedEventName } from "#kernel/catalog/stored-names";
import { parseNumber } from "#kernel/catalog/values";
import type { Sql } from "#platform/warehouse/sql";
import { isVersionHeading } from "#shared/headings";
import { type Notice, notice } from "#shared/notices";
import type { ColumnType } from "#shared/origins";
import { resolveDay } from "#shared/relative-days";
import {
  type Bound,
  type Bounds,
  hasBounds,
  isEmptyTest,
  type LookupColumn,
  type PropertyTest,
  type Step,
} from "#shared/rule";
import { foldHeading, foldName } from "#shared/text";
import { foldTest, type TextTest, textTestsOf } from "#shared/text-tests";
import { dayNumber, isoDay, today } from "#shared/values";
import { BEYOND, BOUNDS_OF_TYPE, cellsOf, keysOf, spellingsOf } from "./property-keys";
import { type Refuse, refuseRounded } from "./selection";

/** Numbers in properties are exact to this many places, and have at most 20 digits before the point. */
export const PLACES = 18;

export type Comparison = readonly [operator: keyof Bounds, limit: string];

export interface Property {
  readonly name: string;
  /** None if no event of the name has had it. */
  readonly spellings: readonly string[];
  readonly numeric: boolean;
  /** As `property-values.ts` has it. */
  readonly plain: boolean;
}

/** One for all the spellings of a property. */
export function toProperty(name: string, found: readonly EventProperty[]): Property {
  return {
    name: found[0]?.name ?? name,
    spellings: found.map((own) => own.name),
    numeric: found.every((own) => own.numeric),
    plain: found.every((own) => own.numeric || own.plain),
  };
}

export interface LookedUp extends LookupColumn {
  readonly type: ColumnType;
  /** The column's cells. The SQL names the table's allocation and turn, so a cache's key that covers it cannot go stale. */
  readonly cells: Sql;
  /** How many lists it takes to hold the cells, since the engine takes none of over a million. */
  readonly lists: number;
}

export interface PropertyFilter {
  readonly property: Property;
  /** If set, the tests are of this column, in the row whose key the property is. */
  readonly lookup?: LookedUp | undefined;
  /** For each value that was given, the folded texts that stand for it. */
  readonly values?: readonly { given: string; keys: readonly string[] }[];
  /** If case matters, the texts that pass, folded but for their case. */
  readonly spellings?: readonly string[] | undefined;
  readonly numbers: readonly Comparison[];
  readonly days: readonly Comparison[];
  readonly texts?: readonly TextTest[] | undefined;
  readonly isCaseSensitive?: boolean | undefined;
  /** If set, an event passes unless one of its values does. With no tests, every value passes. */
  readonly isNegated?: boolean;
}

export interface EventFilter {
  readonly key: string;
  readonly revision: number;
  readonly where: readonly PropertyFilter[];
}

/** A day's start, or a local time, in the period's zone; or milliseconds since 1970. */
export type Moment = string | number;

export interface Period {
  readonly timeZone: string;
  readonly from: Moment | undefined;
  readonly to: Moment | undefined;
}

const OPERATORS = ["gt", "gte", "lt", "lte"] as const;
const CELLS_PER_LIST = 800_000;
const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const LONGEST_DURATION_MS = 36_500 * 86_400_000;
const QUARTER_HOUR_MS = 15 * 60_000;
const ISO_TIME = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d)(:\d\d(?:\.\d+)?)? ?(Z|[+-]\d\d:?\d\d)?$/;

// Stored times lie between these, and the engine's calendar ends soon after them.
const FIRST_DAY = "1969-12-30";
const LAST_DAY = "2100-01-03";

export function durationMs(duration: string): number {
  const unit = UNIT_MS[duration.slice(-1)] ?? 0;
  return Math.min(Number(duration.slice(0, -1)) * unit, LONGEST_DURATION_MS);
}

/** Rounded to what is stored, in the direction that keeps the comparison's meaning. */
function toLimit(operator: keyof Bounds, number: Big): string {
  if (number.abs().gt(BEYOND)) return BEYOND.times(number.s).toFixed();
  const isUpward = operator === "gte" || operator === "lt";
  return number.round(PLACES, isUpward === number.s > 0 ? Big.roundUp : Big.roundDown).toFixed();
}

/** Reads the parts of one node or query. What is doubtful but has a meaning goes to `warnings`. */
export class EventReader {
  readonly warnings: Notice[] = [];
  readonly today: number;
  /**
   * Events from this moment on lie in the future. It is the end of the current quarter of an hour,
   * so that a count can be cached until then.
   */
  readonly futureFrom: number;
  /** When what was read will come to mean other events, apart from the change of day. */
  validUntil = Number.POSITIVE_INFINITY;

  constructor(
    private readonly catalog: Catalog,
    private readonly now: Date,
    private readonly refuse: Refuse,
    private readonly node?: string,
  ) {
    this.today = today(now, catalog.workspace.timeZone);
    this.futureFrom = (Math.floor(now.getTime() / QUARTER_HOUR_MS) + 1) * QUARTER_HOUR_MS;
  }

  filter({ event, where = [] }: Step): EventFilter {
    const known = this.find(event);
    if (!known) this.warnings.push(notice("event.unknown", { event }, this.node));
    return {
      key: known?.key ?? foldName(event).toWellFormed(),
      revision: known?.revision ?? 0,
      where: where.flatMap((test) => this.propertyFilters(event, test)),
    };
  }

  property(event: string, name: string): Property {
    const known = this.find(event);
    const found =
      known?.properties.filter((own) => foldHeading(own.name) === foldHeading(name)) ?? [];
    if (known && found.length === 0) {
      this.warnings.push(notice("event.unknownProperty", { event, property: name }, this.node));
    }
    return toProperty(name, found);
  }

  numberProperty(event: string, name: string): Property {
    const property = this.property(event, name);
    if (!property.numeric) {
      this.warnings.push(notice("event.notAllNumbers", { event, property: name }, this.node));
    }
    return property;
  }

  /** Unlike a property, a column that is not there is an error: without it the count has no meaning. */
  lookupColumn({ table, column }: LookupColumn): LookedUp {
    const { lookups, timeZone } = this.catalog.workspace;
    const lookup = lookups.get(table) ?? this.refuse("lookup.unknown", { table });
    const { columns } = lookup.copy;
    const found =
      columns.find(({ name }) => name === column) ??
      columns.find(({ name }) => foldName(name) === foldName(column)) ??
      this.refuse("lookup.unknownColumn", { table, column });
    const cells = cellsOfColumn(lookup, columns.indexOf(found), timeZone);
    const lists = Math.ceil((lookup.copy.rows || 1) / CELLS_PER_LIST);
    return { table, column: found.name, type: found.type, cells, lists };
  }

  numbers(bounds: Bounds): Comparison[] {
    return OPERATORS.flatMap((operator): Comparison[] => {
      const bound = bounds[operator];
      if (bound === undefined) return [];
      const number =
        (typeof bound === "object" ? undefined : parseNumber(bound)) ??
        this.refuse("event.badBound", { bound: JSON.stringify(bound) });
      return [[operator, toLimit(operator, number)]];
    });
  }

  /** Days since 1970, or nothing if the bound is not a day. */
  day(bound: Bound): number | undefined {
    return typeof bound === "object"
      ? resolveDay(bound, this.today)
      : dayNumber(String(bound).trim());
  }

  /** "The last N days" has a start and no end of its own. It ends where the future begins. */
  period({ from, to }: { from?: Bound | undefined; to?: Bound | undefined }): Period {
    const hasBegun = typeof from === "object" && resolveDay(from, this.today) <= this.today;
    const openEnd = hasBegun && to === undefined ? this.clock(QUARTER_HOUR_MS).next : undefined;
    const [start, end] = [from, to].map((own) => (own === undefined ? own : this.moment(own)));
    // Relative bounds may cross for only a few days, so this is no error.
    if (start !== undefined && end !== undefined && typeof start === typeof end && start >= end) {
      this.warnings.push(notice("event.emptyPeriod", {}, this.node));
    }
    return { timeZone: this.catalog.workspace.timeZone, from: start, to: end ?? openEnd };
  }

  /** The time, read in steps so that a count can be cached until the next. */
  clock(stepMs: number): { last: number; next: number } {
    const last = Math.floor(this.now.getTime() / stepMs) * stepMs;
    this.validUntil = Math.min(this.validUntil, last + stepMs);
    return { last, next: last + stepMs };
  }

  private find(event: string): EventName | undefined {
    const { names } = this.catalog.workspace.events;
    return names.get(foldName(event)) ?? names.get(foldName(storedEventName(this.catalog, event)));
  }

  private moment(bound: Bound): Moment {
    const clamp = (text: string): string => [FIRST_DAY, text, LAST_DAY].sort()[1] ?? text;
    const day = this.day(bound);
    if (day !== undefined) return clamp(isoDay(day));
    const [, date = "", clock, seconds = ":00", offset] = ISO_TIME.exec(String(bound).trim()) ?? [];
    const time = Date.parse(`${date}T${clock}${seconds}${offset ?? "Z"}`);
    if (dayNumber(date) === undefined || Number.isNaN(time)) {
      this.refuse("event.badMoment", { bound: JSON.stringify(bound) });
    }
    return offset ? time : clamp(new Date(time).toISOString().slice(0, -1).replace("T", " "));
  }

  /** What a value must pass is one filter, since the same item of a list has to. What none may pass is another. */
  private propertyFilters(event: string, test: PropertyTest): PropertyFilter[] {
    if (isEmptyTest(test)) this.refuse("event.emptyTest", { property: test.property });
    const { property, lookup, caseSensitive, notIn, has } = test;
    const subject = { property, lookup, caseSensitive };
    const asksForValue = has || test.in || hasBounds(test) || textTestsOf(test).length > 0;
    const barred = [
      ...(notIn ? [{ ...subject, in: notIn }] : []),
      ...(has === false ? [subject] : []),
    ];
    return [
      ...(asksForValue ? [this.propertyFilter(event, test)] : []),
      ...barred.map((each) => ({ ...this.propertyFilter(event, each), isNegated: true })),
    ];
  }

  private propertyFilter(event: string, test: PropertyTest): PropertyFilter {
    const given = OPERATORS.filter((operator) => test[operator] !== undefined);
    const days = given.flatMap((operator): Comparison[] => {
      const day = this.day(test[operator] ?? "");
      return day === undefined ? [] : [[operator, isoDay(day)]];
    });
    const numbers = days.length === given.length ? [] : this.numbers(test);
    const lookup = test.lookup && this.lookupColumn(test.lookup);
    const takes = lookup && BOUNDS_OF_TYPE[lookup.type];
    if (
      lookup &&
      given.length > 0 &&
      takes !== "any" &&
      takes !== (numbers.length > 0 ? "numbers" : "days")
    ) {
      this.refuse("lookup.wrongBound", { table: lookup.table, column: lookup.column });
    }
    const property =
      numbers.length > 0 && !lookup
        ? this.numberProperty(event, test.property)
        : this.property(event, test.property);
    const values = test.in?.map((value) => {
      refuseRounded(value, this.refuse);
      return {
        given: String(value),
        keys: lookup
          ? cellsOf(lookup, value)
          : keysOf({ numeric: property.numeric && !isVersionHeading(property.name) }, value),
      };
    });
    const spellings = test.caseSensitive ? values?.flatMap(spellingsOf) : undefined;
    const { caseSensitive: isCaseSensitive } = test;
    const texts = textTestsOf(test).map((each) => foldTest(each, isCaseSensitive));
    return { property, lookup, values, spellings, numbers, days, texts, isCaseSensitive };
  }
}
