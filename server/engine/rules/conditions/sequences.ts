// Who did some steps in order, for funnels and the `sequence` node.
import { join, raw, type Sql, sql } from "#platform/warehouse/sql";
import type { EventFilter } from "./event-filter";
import { Timelines } from "./timelines";

/** Leads each array, as a start that is too early for any step to follow. */
const NEVER = sql`bitShiftLeft(toInt64(-1), 62)`;

export interface Sequence {
  /** Each step's events, and the test of a row for being one. */
  readonly steps: readonly { filter: EventFilter; test: Sql }[];
  readonly withinMs: number;
}

/** A sequence that counts only if it is not followed by some event before its time runs out. */
export interface Unless {
  readonly test: Sql;
  /** The test of a first step's row for having run out of time. */
  readonly hasRunOut: Sql;
}

/** The last step is kind 1 and the first the highest, so that a step never follows another of the same millisecond. */
function kindsOf(steps: Sequence["steps"]): [test: Sql, kind: Sql][] {
  return steps.map(({ test }, index) => [test, raw(steps.length - index)]);
}

/** An event that fits several steps becomes a mark for each. */
function kindAmong({ steps }: Sequence): Sql {
  const kinds = kindsOf(steps);
  const cases = kinds.map(([test, kind]) => sql`${test}, ${kind}`);
  if (new Set(steps.map(({ filter }) => filter.key)).size === steps.length) {
    return sql`multiIf(${join(cases)}, 0)`;
  }
  return eachKind(kinds);
}

/** A mark for each of the kinds whose test the event passes. */
function eachKind(kinds: readonly (readonly [test: Sql, kind: Sql])[]): Sql {
  const fitting = join(kinds.map(([test, kind]) => sql`if(${test}, ${kind}, -1)`));
  return sql`arrayJoin(arrayFilter(fit -> fit >= 0, [${fitting}]))`;
}

/**
 * With `unless`, such an event is kind 0, so that it does not count as after a last step of the same millisecond.
 * A first step also leaves a mark of the highest kind at its deadline, which is taken as one more step.
 */
function kindWithDeadlines(timelines: Timelines, sequence: Sequence, unless: Unless): Sql {
  const { steps, withinMs } = sequence;
  const deadline = timelines.later(steps.length + 1, withinMs);
  return eachKind([
    ...kindsOf(steps),
    [sql`${steps[0]?.test ?? 0} AND ${unless.hasRunOut}`, deadline],
    [unless.test, raw(0)],
  ]);
}

/**
 * Rows of `series`, `block` and, for each step, the places of the users who `reached` it.
 *
 * Each step gets the marks of its own and the later ones, and for each mark the latest start from which the steps
 * before were done. Only the latest matters, since it leaves the most time. An `unless` event wipes out the
 * start that the last step hands on.
 */
function selectReached(timelines: Timelines, rows: Sql, sequence: Sequence, unless?: Unless): Sql {
  const [marks, starts, reached] = [raw("state.1"), raw("state.2"), raw("state.3")];
  const [mark, start] = [raw("mark"), raw("start")];
  const isOwn = sql`arrayMap(mark -> ${timelines.kindOf(mark)} = kind, ${marks})`;
  const isInTime = timelines.isWithin(mark, start, sequence.withinMs);
  const passes = sql`arrayMap((mark, start, own) -> own AND ${isInTime}, ${marks}, ${starts}, ${isOwn})`;
  const passed = sql`arrayFilter((mark, passes) -> passes, ${marks}, ${passes})`;
  const later = (items: Sql): Sql => sql`arrayFilter((item, own) -> NOT own, ${items}, ${isOwn})`;
  const wipes = sql`(kind = 1 AND ${timelines.kindOf(mark)} = 0)`;
  const handedOn = unless
    ? sql`arrayFill((start, mark, passes) -> passes OR ${wipes},
        arrayMap((start, mark) -> if(${wipes}, ${NEVER}, start), ${starts}, ${marks}), ${marks}, ${passes})`
    : sql`arrayFill((start, passes) -> passes, ${starts}, ${passes})`;
  const takeStep = sql`(state, kind) -> (
    ${later(marks)},
    ${later(handedOn)},
    arrayPushBack(${reached}, arrayCompact(arrayMap(mark -> ${timelines.placeOf(mark)}, ${passed}))))`;
  const kinds = sequence.steps.map((_, index) => raw(sequence.steps.length - index));
  if (unless) kinds.push(raw(sequence.steps.length + 1));
  const kind = unless ? kindWithDeadlines(timelines, sequence, unless) : kindAmong(sequence);
  const all = sql`arrayPushFront(marks, ${NEVER})`;
  return sql`
    SELECT series, block, arrayFold(${takeStep}, [${join(kinds)}], (${all}, ${all}, CAST([], 'Array(Array(UInt16))'))).3 AS reached
    FROM (${timelines.selectBlocks(rows, kind)})`;
}

/** Rows of `series` and how many `users` reached each step. `rows` is a FROM clause of events with their `series`. */
export function countSteps(rows: Sql, sequence: Sequence): Sql {
  const timelines = new Timelines(sequence.steps.length + 1);
  return sql`
    SELECT series, sumForEach(arrayMap(places -> length(places), reached)) AS users
    FROM (${selectReached(timelines, rows, sequence)}) GROUP BY series`;
}

/** With one step, a deadline only has to have no `unless` event in the time before it. */
function selectUndisturbed(rows: Sql, step: Sql, withinMs: number, unless: Unless): Sql {
  const timelines = new Timelines(2);
  const [mark, latest] = [raw("mark"), raw("latest")];
  const kind = eachKind([
    [sql`${step} AND ${unless.hasRunOut}`, timelines.later(1, withinMs)],
    [unless.test, raw(0)],
  ]);
  const all = sql`arrayPushFront(marks, ${NEVER})`;
  return sql`
    SELECT ${timelines.codeOf(timelines.placeOf(raw("found")))} AS code FROM (${timelines.selectBlocks(rows, kind)})
    ARRAY JOIN arrayFilter(
      (mark, latest) -> ${timelines.kindOf(mark)} = 1 AND NOT ${timelines.isWithin(mark, latest, withinMs - 1)},
      ${all}, arrayFill(mark -> ${timelines.kindOf(mark)} = 0, ${all})) AS found`;
}

/** The `code` of each user who did all the steps. */
export function selectFinishers(rows: Sql, sequence: Sequence, unless?: Unless): Sql {
  const [only, second] = sequence.steps;
  if (unless && only && !second)
    return selectUndisturbed(rows, only.test, sequence.withinMs, unless);
  const timelines = new Timelines(sequence.steps.length + (unless ? 2 : 1));
  return sql`
    SELECT ${timelines.codeOf(raw("place"))} AS code FROM (${selectReached(timelines, rows, sequence, unless)})
    ARRAY JOIN reached[-1] AS place`;
}
