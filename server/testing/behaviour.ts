import type { Bound, Bounds, ConditionOf, PropertyTest, Step } from "#shared/rule";
import { dayFrom } from "./calendar";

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
  if (typeof bound === "object") return startOf(dayFrom(TODAY, bound));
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

export function hasPart(text: unknown, { contains = "", startsWith = "", endsWith = "" }) {
  const own = String(text).trim().toLowerCase();
  return (
    own.includes(contains.toLowerCase()) &&
    own.startsWith(startsWith.toLowerCase()) &&
    own.endsWith(endsWith.toLowerCase())
  );
}

/** What a test is put to: the property's value, or the items of its row's cell. */
function testedOf({ properties }: Action, { property, lookup }: PropertyTest) {
  const value = properties[plain(property)];
  if (value === undefined) return [];
  if (!lookup) return [value];
  return [
    PAGE_ROWS.find(({ page }) => plain(page) === plain(value))?.[plain(lookup.column)] ?? [],
  ].flat();
}

function passes(items: unknown[], test: PropertyTest) {
  const spell = test.caseSensitive ? String : plain;
  const isAmong = (values, item) => values.some((own) => spell(own) === spell(item));
  if (test.has !== undefined) return items.length > 0 === test.has;
  if (test.notIn) return !items.some((item) => isAmong(test.notIn, item));
  return items.some((item) => {
    if (test.in) return isAmong(test.in, item);
    if (test.lookup?.column === "added") return isoOf(dayOf(Date.parse(`${item}Z`))) >= test.gte;
    return hasPart(item, test) && isWithin(Number(item), test);
  });
}

export function fits(action: Action, step: Step) {
  return (
    plain(action.event) === plain(step.event) &&
    (step.where ?? []).every((test) => passes(testedOf(action, test), test))
  );
}

export function during(history: Action[], { from, to }: { from?: Bound; to?: Bound }) {
  const openEnd =
    typeof from === "object" && dayFrom(TODAY, from) <= TODAY
      ? Date.now()
      : Number.POSITIVE_INFINITY;
  const end = to === undefined ? openEnd : momentOf(to);
  return history.filter(({ time }) => (from === undefined || time >= momentOf(from)) && time < end);
}

export const sumOf = (actions: Action[], property: string) =>
  actions.reduce((total, { properties }) => total + Number(properties[property] ?? 0), 0);

export function meets(history: Action[], node: ConditionOf<"event" | "sequence">): boolean {
  const actions = during(history, node);
  if (node.type === "sequence") {
    // Every choice of events is tried.
    // A deadline is noticed at the next whole minute.
    const isUndisturbed = (after: number, end: number) =>
      !node.unless ||
      (end <= Date.now() - (Date.now() % UNITS.m) &&
        !history.some((each) => each.time > after && each.time <= end && fits(each, node.unless)));
    const canFinish = (step: number, after: number, end: number) =>
      step === node.steps.length
        ? isUndisturbed(after, end)
        : actions.some(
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
  const times = actions.filter((each) => fits(each, { event: node.event })).map(({ time }) => time);
  const moment = { first: Math.min(...times), last: Math.max(...times) }[node.occurrence];
  const done = actions.filter((each) => fits(each, node) && each.time === (moment ?? each.time));
  if ((node.gt ?? node.gte ?? node.lt ?? node.lte) === undefined) return done.length > 0;
  const { measure = "count" } = node;
  if (measure === "count") return isWithin(done.length, node);
  if ("sum" in measure) return isWithin(sumOf(done, measure.sum), node);
  const [[kind, property]] = Object.entries(measure);
  const values = done.flatMap(({ properties }) => properties[property] ?? []);
  if (kind === "distinct") return isWithin(new Set(values.map(plain)).size, node);
  const figure = kind === "average" ? sumOf(done, property) / values.length : Math[kind](...values);
  return values.length > 0 && isWithin(figure, node);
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
