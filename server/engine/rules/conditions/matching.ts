// Conditions that name no values, and put a test to however many a tag has.
import { range } from "es-toolkit";
import type { CatalogTag } from "#kernel/catalog/catalog";
import { among, type Sql, sql } from "#platform/warehouse/sql";
import type { ConditionOf } from "#shared/rule";
import { foldTest, isBlankTest, passesTest, type TextTest, textTestsOf } from "#shared/text-tests";
import type { Refuse } from "./selection";

export interface Matching {
  readonly type: "matching";
  /** Equal names mean equal tests. */
  readonly name: string;
  /** For a row of `tag_values`, whose `key` is given without its combination. */
  test(key: Sql): Sql;
  passes(key: string, number: string): boolean;
}

/** None of the three gives any character a meaning. */
export function testText(key: Sql, [operator, part]: TextTest): Sql {
  if (operator === "contains") return sql`position(${key}, ${part}) > 0`;
  return operator === "startsWith"
    ? sql`startsWith(${key}, ${part})`
    : sql`endsWith(${key}, ${part})`;
}

/** Merged values are tested as the one that they were merged into, which is the only one that people see. */
export function selectText(tag: CatalogTag, node: ConditionOf<"text">, refuse: Refuse): Matching {
  if (tag.kind !== "choice") refuse("rule.notText", { tag: tag.key });
  const [given, another] = textTestsOf(node);
  if (!given || another || isBlankTest(given)) return refuse("rule.oneTextTest", { tag: tag.key });
  const test = foldTest(given, tag.caseSensitive);
  const passes = (key: string): boolean => passesTest(tag.mergesByKey.get(key)?.key ?? key, test);
  const turned = [...tag.mergesByKey.keys()].filter((key) => passes(key) !== passesTest(key, test));
  return {
    type: "matching",
    name: JSON.stringify([test, turned]),
    test: (key) =>
      turned.length === 0
        ? sql`number = 0 AND ${testText(key, test)}`
        : sql`(${testText(key, test)}) != (${key} IN ${among("String", turned)})`,
    passes,
  };
}

const DAY_MS = 86_400_000;
/** The calendar repeats every 400 years, and the engine's has exactly those from 1900 on. */
const DAYS_IN_CYCLE = 146_097;
const DAYS_FROM_1900 = 25_567;

/** 229 is 29 February. */
function monthAndDay(day: number): number {
  const date = new Date(day * DAY_MS);
  return (date.getUTCMonth() + 1) * 100 + date.getUTCDate();
}

export function selectAnniversaries(
  tag: CatalogTag,
  { withinDays }: ConditionOf<"anniversary">,
  today: number,
  refuse: Refuse,
): Matching {
  if (tag.kind !== "date") refuse("rule.notDates", { tag: tag.key });
  const days = new Set(
    range(today, today + Math.min(withinDays, 366) + 1).flatMap((day) => {
      const standsInForLeapDay = monthAndDay(day) === 228 && monthAndDay(day + 1) === 301;
      return standsInForLeapDay ? [228, 229] : [monthAndDay(day)];
    }),
  );
  const date = sql`addDays(toDate32('1900-01-01'), positiveModulo(toInt64(number) + ${DAYS_FROM_1900}, ${DAYS_IN_CYCLE}))`;
  return {
    type: "matching",
    name: [...days].join(),
    test: () => sql`toYYYYMMDD(${date}) % 10000 IN ${among("UInt32", [...days])}`,
    passes: (_, number) => days.has(monthAndDay(Number(number))),
  };
}
