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

/**
 * The last step is kind 1 and the first the highest, so that a step never follows another of the same millisecond.
 * An event that fits several steps becomes a mark for each.
 */
function kindAmong({ steps }: Sequence): Sql {
  const cases = steps.map(({ test }, index) => sql`${test}, ${raw(steps.length - index)}`);
  if (new Set(steps.map(({ filter }) => filter.key)).size === steps.length) {
    return sql`multiIf(${join(cases)}, 0)`;
  }
  const fitting = join(cases.map((each) => sql`if(${each}, 0)`));
  return sql`arrayJoin(arrayFilter(fit -> fit > 0, [${fitting}]))`;
}

/**
 * Rows of `series`, `block` and, for each step, the places of the users who `reached` it.
 *
 * Each step gets the marks of its own and the later ones, and for each mark the latest start from which the steps
 * before were done. Only the latest matters, since it leaves the most time.
 */
function selectReached(timelines: Timelines, rows: Sql, sequence: Sequence): Sql {
  const [marks, starts, reached] = [raw("state.1"), raw("state.2"), raw("state.3")];
  const [mark, start] = [raw("mark"), raw("start")];
  const isOwn = sql`arrayMap(mark -> ${timelines.kindOf(mark)} = kind, ${marks})`;
  const isInTime = timelines.isWithin(mark, start, sequence.withinMs);
  const passes = sql`arrayMap((mark, start, own) -> own AND ${isInTime}, ${marks}, ${starts}, ${isOwn})`;
  const passed = sql`arrayFilter((mark, passes) -> passes, ${marks}, ${passes})`;
  const later = (items: Sql): Sql => sql`arrayFilter((item, own) -> NOT own, ${items}, ${isOwn})`;
  const takeStep = sql`(state, kind) -> (
    ${later(marks)},
    ${later(sql`arrayFill((start, passes) -> passes, ${starts}, ${passes})`)},
    arrayPushBack(${reached}, arrayCompact(arrayMap(mark -> ${timelines.placeOf(mark)}, ${passed}))))`;
  const kinds = sequence.steps.map((_, index) => raw(sequence.steps.length - index));
  const all = sql`arrayPushFront(marks, ${NEVER})`;
  return sql`
    SELECT series, block, arrayFold(${takeStep}, [${join(kinds)}], (${all}, ${all}, CAST([], 'Array(Array(UInt16))'))).3 AS reached
    FROM (${timelines.selectBlocks(rows, kindAmong(sequence))})`;
}

/** Rows of `series` and how many `users` reached each step. `rows` is a FROM clause of events with their `series`. */
export function countSteps(rows: Sql, sequence: Sequence): Sql {
  const timelines = new Timelines(sequence.steps.length + 1);
  return sql`
    SELECT series, sumForEach(arrayMap(places -> length(places), reached)) AS users
    FROM (${selectReached(timelines, rows, sequence)}) GROUP BY series`;
}

/** The `code` of each user who did all the steps. */
export function selectFinishers(rows: Sql, sequence: Sequence): Sql {
  const timelines = new Timelines(sequence.steps.length + 1);
  return sql`
    SELECT ${timelines.codeOf(raw("place"))} AS code FROM (${selectReached(timelines, rows, sequence)})
    ARRAY JOIN reached[-1] AS place`;
}
