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
  const { steps, withinMs } = sequence;
  const mark = raw("mark");
  const isInTime = timelines.isWithin(mark, raw("start"), withinMs);
  const others = (items: Sql): Sql => sql`arrayFilter((item, isOwn) -> NOT isOwn, ${items}, own)`;
  const reached = steps.map((_, step) => raw(`reached${step}`));
  let select = sql`SELECT series, block, arrayPushFront(marks, ${NEVER}) AS marks0, marks0 AS starts0
    FROM (${timelines.selectBlocks(rows, kindAmong(sequence))})`;
  // A SELECT for each step, since `arrayFold` would copy the arrays once more at each.
  for (const [step, own] of reached.entries()) {
    const [marks, starts] = [raw(`marks${step}`), raw(`starts${step}`)];
    const passes =
      step === 0
        ? sql`own`
        : sql`arrayMap((mark, start, isOwn) -> isOwn AND ${isInTime}, ${marks}, ${starts}, own)`;
    select = sql`
      SELECT ${join([raw("series, block"), ...reached.slice(0, step)])},
        arrayMap(mark -> ${timelines.kindOf(mark)} = ${raw(steps.length - step)}, ${marks}) AS own, ${passes} AS passes,
        arrayCompact(arrayMap(mark -> ${timelines.placeOf(mark)}, arrayFilter((mark, isPassed) -> isPassed, ${marks}, passes))) AS ${own},
        ${others(marks)} AS marks${raw(step + 1)},
        ${others(sql`arrayFill((start, isPassed) -> isPassed, ${starts}, passes)`)} AS starts${raw(step + 1)}
      FROM (${select})`;
  }
  return sql`SELECT series, block, [${join(reached)}] AS reached FROM (${select})`;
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
