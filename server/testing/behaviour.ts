// Seeded events, and plain answers to questions about them. It shares no code with what it checks.
import fc from "fast-check";
import type { Bound, Bounds, ConditionOf, PropertyTest, RuleNode, Step } from "../shared/rule";

export interface Action {
  event: string;
  time: number;
  properties: Record<string, string | number>;
}

/** Eight hours ahead of UTC all year, so that a day's start is plain arithmetic. */
export const ZONE = "Asia/Shanghai";
const OFFSET_MS = 8 * 3_600_000;
const DAY_MS = 86_400_000;
const UNITS = { s: 1000, m: 60_000, h: 3_600_000, d: DAY_MS };

export const dayOf = (time: number) => Math.floor((time + OFFSET_MS) / DAY_MS);
export const isoOf = (day: number) => new Date(day * DAY_MS).toISOString().slice(0, 10);
export const TODAY = dayOf(Date.now());
const startOf = (day: number) => day * DAY_MS - OFFSET_MS;
const plain = (value: unknown) => String(value).trim().toLowerCase();
const millisecondsOf = (duration: string) => Number.parseInt(duration, 10) * UNITS[duration.at(-1)];

const EVENTS = ["view", "View", "view", "cart", "购买", "it's"];
const PAGES = ["home", "Pricing", "pricing", "帮助", "1.10", "1.1"];

export const PAGE_COLUMNS =
  "page String, topic Nullable(String), words Decimal(9, 2), labels Array(String), free Bool, added DateTime('UTC')";

/** The lookup table `pages`. It lacks a page that events have, and has one that they lack. */
export const PAGE_ROWS = [
  ["home", "Start", 1.5, ["a", "b"], true, "2024-03-04 15:59:59"],
  [" PRICING ", "Money", 20, ["B"], false, "2024-03-04 16:00:00"],
  ["帮助", " start", 0, [], true, "2024-03-06 00:00:00"],
  ["1.10", null, -3, ["c"], false, "2024-03-05 12:00:00"],
  ["", "money", 7, ["a"], true, "2024-03-05 12:00:00"],
].map(([page, topic, words, labels, free, added]) => ({ page, topic, words, labels, free, added }));

export function sample<Item>(arbitrary: fc.Arbitrary<Item>, count: number, seed: number) {
  return fc.sample(fc.noBias(arbitrary), { numRuns: count, seed });
}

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
export function randomHistories(users: number, seed: number): Action[][] {
  const histories = sample(fc.array(action, { maxLength: 14, size: "max" }), users, seed);
  return histories.map((history, index) =>
    index % 3 === 0 && history.length > 0
      ? [...history, { ...history[0], time: startOf(TODAY + 2) }]
      : history,
  );
}

function momentOf(bound: Bound) {
  if (typeof bound === "object") return startOf(TODAY - bound.daysAgo);
  const text = String(bound);
  if (text.length === 10) return Date.parse(`${text}T00:00:00+08:00`);
  return Date.parse(text.endsWith("Z") ? text : `${text}+08:00`);
}

function isWithin(value: number, { gt, gte, lt, lte }: Bounds) {
  return (
    (gt === undefined || value > Number(gt)) &&
    (gte === undefined || value >= Number(gte)) &&
    (lt === undefined || value < Number(lt)) &&
    (lte === undefined || value <= Number(lte))
  );
}

function fitsRow(key: unknown, test: PropertyTest) {
  const column = plain(test.lookup.column);
  const cell = PAGE_ROWS.find(({ page }) => plain(page) === plain(key))?.[column] ?? [];
  return [cell].flat().some((item) => {
    if (test.in) return test.in.some((own) => plain(own) === plain(item));
    if (column !== "added") return isWithin(item, test);
    return isoOf(dayOf(Date.parse(`${item}Z`))) >= test.gte;
  });
}

export function fits({ event, properties }: Action, step: Step) {
  return (
    plain(event) === plain(step.event) &&
    (step.where ?? []).every((test) => {
      const value = properties[plain(test.property)];
      if (value === undefined) return false;
      if (test.lookup) return fitsRow(value, test);
      if (test.caseSensitive) return test.in.includes(value);
      return test.in
        ? test.in.some((own) => plain(own) === plain(value))
        : isWithin(Number(value), test);
    })
  );
}

export function during(history: Action[], { from, to }: { from?: Bound; to?: Bound }) {
  const openEnd = typeof from === "object" ? Date.now() : Number.POSITIVE_INFINITY;
  const end = to === undefined ? openEnd : momentOf(to);
  return history.filter(({ time }) => (from === undefined || time >= momentOf(from)) && time < end);
}

export const sumOf = (actions: Action[], property: string) =>
  actions.reduce((total, { properties }) => total + Number(properties[property] ?? 0), 0);

export function meets(history: Action[], node: ConditionOf<"event" | "sequence">): boolean {
  const actions = during(history, node);
  if (node.type === "sequence") {
    // Every choice of events is tried.
    const canFinish = (step: number, after: number, end: number) =>
      step === node.steps.length ||
      actions.some(
        (next) =>
          next.time > after &&
          next.time <= end &&
          fits(next, node.steps[step]) &&
          canFinish(
            step + 1,
            next.time,
            step === 0 ? next.time + millisecondsOf(node.within) : end,
          ),
      );
    return canFinish(0, Number.NEGATIVE_INFINITY, Number.POSITIVE_INFINITY);
  }
  const done = actions.filter((each) => fits(each, node));
  if ((node.gt ?? node.gte ?? node.lt ?? node.lte) === undefined) return done.length > 0;
  const { measure = "count" } = node;
  if (measure === "count") return isWithin(done.length, node);
  if ("sum" in measure) return isWithin(sumOf(done, measure.sum), node);
  const values = done.flatMap(({ properties }) => properties[measure.distinct] ?? []);
  return isWithin(new Set(values.map(plain)).size, node);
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

export const randomStep = fc.record(
  {
    event: fc.constantFrom(...EVENTS, " CART "),
    where: fc.array(
      fc.oneof(
        fc.subarray(PAGES, { minLength: 2 }).map((values) => ({ property: "Page", in: values })),
        fc.constantFrom(...LOOKUP_TESTS),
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
      ),
      boundsOf(fc.constantFrom(0, 1, 1, 1.5, 2, 3), 0),
    )
    .map((parts) => Object.assign({ type: "event" }, ...parts)),
  fc
    .tuple(
      fc.array(randomStep, { minLength: 1, maxLength: 3 }),
      fc.constantFrom("1s", "60m", "1d", "7d", "90d"),
      period,
    )
    .map(([steps, within, dates]): RuleNode => ({ type: "sequence", steps, within, ...dates })),
);

/** The events that follow a user's first `anchor`, or lead up to their last. */
export function pathOf(
  history: Action[],
  anchor: Step,
  {
    direction,
    within,
    steps,
    mergeRepeats,
  }: { direction: string; within: string; steps: number; mergeRepeats: boolean },
) {
  const sign = direction === "after" ? 1 : -1;
  const ordered = history.toSorted(
    (left, right) =>
      sign * (left.time - right.time) ||
      Number(fits(right, anchor)) - Number(fits(left, anchor)) ||
      Buffer.compare(Buffer.from(plain(left.event)), Buffer.from(plain(right.event))),
  );
  const start = ordered.findIndex((each) => fits(each, anchor));
  if (start < 0) return [];
  const names = ordered
    .slice(start)
    .filter(({ time }) => Math.abs(time - ordered[start].time) <= millisecondsOf(within))
    .map(({ event }) => plain(event));
  return names
    .filter((name, index) => !mergeRepeats || name !== names[index - 1])
    .slice(0, steps + 1);
}
