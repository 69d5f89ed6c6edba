import type { Bound, Bounds, ConditionOf, PropertyTest, Step } from "#shared/rule";

export interface Action {
  event: string;
  time: number;
  properties: Record<string, string | number>;
}

/** Eight hours ahead of UTC all year, so that a day's start is plain arithmetic. */
export const ZONE = "Asia/Shanghai";
const OFFSET_MS = 8 * 3_600_000;
export const DAY_MS = 86_400_000;
const UNITS = { s: 1000, m: 60_000, h: 3_600_000, d: DAY_MS };

export const dayOf = (time: number) => Math.floor((time + OFFSET_MS) / DAY_MS);
export const isoOf = (day: number) => new Date(day * DAY_MS).toISOString().slice(0, 10);
export const TODAY = dayOf(Date.now());
export const startOf = (day: number) => day * DAY_MS - OFFSET_MS;
const plain = (value: unknown) => String(value).trim().toLowerCase();
const millisecondsOf = (duration: string) => Number.parseInt(duration, 10) * UNITS[duration.at(-1)];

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
