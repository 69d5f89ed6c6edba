// Random events, and random conditions on them.
import fc from "fast-check";
import type { PropertyTest, RuleNode } from "#shared/rule";
import { type Action, DAY_MS, isoOf, startOf, TODAY } from "../behaviour";
import { sample } from "../random";

const EVENTS = ["view", "View", "view", "cart", "购买", "it's"];
const PAGES = ["home", "Pricing", "pricing", "帮助", "1.10", "1.1"];

/** Few different times, so that many are equal, fall on midnight, or lie exactly a window apart. */
const action = fc.record(
  {
    event: fc.constantFrom(...EVENTS),
    time: fc
      .tuple(
        fc.constantFrom(1, 1, 1, 2, 2, 3, 8, 9, 20, 40),
        fc.constantFrom(0, 0, 1, 3_600_000, DAY_MS - 1),
      )
      .map(([daysAgo, since]) => startOf(TODAY - daysAgo) + since),
    properties: fc.record(
      {
        page: fc.constantFrom(...PAGES),
        amount: fc.integer({ min: -8, max: 40 }).map((quarters) => quarters / 4),
      },
      { requiredKeys: [], noNullPrototype: true },
    ),
  },
  { noNullPrototype: true },
);

/** Every third user repeats their first event two days from now. */
export function randomHistories(users: number, stream: number): Action[][] {
  const histories = sample(fc.array(action, { maxLength: 14, size: "max" }), users, stream);
  return histories.map((history, index) =>
    index % 3 === 0 && history.length > 0
      ? [...history, { ...history[0], time: startOf(TODAY + 2) }]
      : history,
  );
}

const boundsOf = (limit: fc.Arbitrary<number>, minKeys: number) =>
  fc.dictionary(fc.constantFrom("gt", "gte", "lt", "lte"), limit, {
    minKeys,
    maxKeys: 2,
    noNullPrototype: true,
  });

export const LOOKUP_TESTS: PropertyTest[] = [
  { column: "topic", in: ["START"] },
  { column: "Topic", in: ["money", "none"] },
  { column: "words", in: ["1.5", -3] },
  { column: "words", gte: 0, lt: 20 },
  { column: "labels", in: ["b", "c"] },
  { column: "free", in: [false] },
  { column: "added", gte: "2024-03-05" },
].map(({ column, ...test }) => ({ property: "page", lookup: { table: "pages", column }, ...test }));

const topic = { property: "page", lookup: { table: "pages", column: "topic" } };
export const OTHER_TESTS: PropertyTest[] = [
  { property: "page", notIn: ["HOME", "1.1"] },
  { property: "amount", notIn: [1, 2.5] },
  { property: "page", contains: "RIC" },
  { property: "page", startsWith: "1." },
  { property: "page", endsWith: ".1" },
  { property: "page", has: true },
  { property: "amount", has: false },
  { ...topic, notIn: ["start"] },
  { ...topic, endsWith: "EY" },
  { ...topic, has: false },
  { property: "page", lookup: { table: "pages", column: "labels" }, notIn: ["b"] },
];

export const randomStep = fc.record(
  {
    event: fc.constantFrom(...EVENTS, " CART "),
    where: fc.array(
      fc.oneof(
        fc.subarray(PAGES, { minLength: 2 }).map((values) => ({ property: "Page", in: values })),
        fc.constantFrom(...LOOKUP_TESTS),
        fc.constantFrom(...OTHER_TESTS),
        fc.constant({ property: "amount", in: [1, "2.5", 0, 3, 4] }),
        boundsOf(fc.integer({ min: -1, max: 6 }), 1).map((bounds) => ({
          property: "amount",
          ...bounds,
        })),
      ),
      { maxLength: 1 },
    ),
  },
  { requiredKeys: ["event"], noNullPrototype: true },
);

function momentAmong(...daysAgo: number[]) {
  const days = fc.constantFrom(...daysAgo);
  const iso = days.map((ago) => isoOf(TODAY - ago));
  return fc.oneof(
    days.map((ago) => ({ daysAgo: ago })),
    days.map((ago) => ({ daysAhead: 0 - ago })),
    days.map((ago) => ({ startOf: ago % 2 ? "month" : "week", offset: 0 - Math.floor(ago / 8) })),
    iso,
    iso.map((day) => `${day}T01:00:00`),
    iso.map((day) => `${day}T16:00:00.001Z`),
  );
}

const period = fc.record(
  { from: momentAmong(2, 3, 9, 20), to: momentAmong(0, 1, 2) },
  { requiredKeys: [], noNullPrototype: true },
);

export const eventCondition: fc.Arbitrary<RuleNode> = fc.oneof(
  fc
    .tuple(
      randomStep,
      period,
      fc.constantFrom(
        {},
        { measure: "count" },
        { measure: { sum: "amount" } },
        { measure: { distinct: "page" } },
        { measure: { average: "amount" } },
        { measure: { min: "amount" } },
        { measure: { max: "amount" } },
      ),
      fc.constantFrom({}, {}, { occurrence: "first" }, { occurrence: "last" }),
      boundsOf(fc.constantFrom(0, 1, 1, 1.5, 2, 3), 0),
    )
    .map((parts) => Object.assign({ type: "event" }, ...parts)),
  fc
    .tuple(
      fc.array(randomStep, { minLength: 1, maxLength: 3 }),
      fc.constantFrom("1s", "60m", "1d", "7d", "90d"),
      period,
      fc.oneof(fc.constant({}), fc.record({ unless: randomStep }, { noNullPrototype: true })),
    )
    .map(([steps, within, ...rest]) => Object.assign({ type: "sequence", steps, within }, ...rest)),
);
