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
 * Rows of `series`, `block` and, for each step N, the places of the users who `reachedN` it.
 *
 * There is a stage for each step. It gets the marks of that step and the later ones, and for each the latest
 * start from which the steps before were done. Only the latest matters, since it leaves the most time.
 */
function selectStages(timelines: Timelines, rows: Sql, sequence: Sequence): Sql {
  const [mark, start] = [raw("mark"), raw("start")];
  const blocks = timelines.selectBlocks(rows, kindAmong(sequence));
  let stages = sql`SELECT series, block, arrayPushFront(marks, ${NEVER}) AS marks0, marks0 AS starts0 FROM (${blocks})`;
  for (const index of sequence.steps.keys()) {
    const [before, own] = [raw(index), raw(index + 1)];
    const [marks, starts] = [sql`marks${before}`, sql`starts${before}`];
    const earlier = Array.from({ length: index }, (_, step) => raw(`reached${step + 1}`));
    const isStep = sql`arrayMap(mark -> ${timelines.kindOf(mark)} = ${raw(sequence.steps.length - index)}, ${marks})`;
    const isInTime = timelines.isWithin(mark, start, sequence.withinMs);
    const passes =
      index === 0
        ? isStep
        : sql`arrayMap((mark, start, own) -> own AND ${isInTime}, ${marks}, ${starts}, ${isStep})`;
    const others = (items: Sql): Sql =>
      sql`arrayFilter((item, own) -> NOT own, ${items}, ${isStep})`;
    stages = sql`
      SELECT ${join([sql`series, block`, ...earlier])},
        arrayCompact(arrayMap(mark -> ${timelines.placeOf(mark)}, arrayFilter((mark, passes) -> passes, ${marks}, ${passes}))) AS reached${own},
        ${others(marks)} AS marks${own},
        ${others(sql`arrayFill((start, passes) -> passes, ${starts}, ${passes})`)} AS starts${own}
      FROM (${stages})`;
  }
  return stages;
}

/** Rows of `series` and how many of its users `reached` each step. `rows` is a FROM clause of events with their `series`. */
export function countSteps(rows: Sql, sequence: Sequence): Sql {
  const timelines = new Timelines(sequence.steps.length + 1);
  const counts = sequence.steps.map((_, index) => raw(`sum(length(reached${index + 1}))`));
  return sql`SELECT series, [${join(counts)}] AS reached FROM (${selectStages(timelines, rows, sequence)}) GROUP BY series`;
}

/** The `code` of each user who did all the steps. */
export function selectFinishers(rows: Sql, sequence: Sequence): Sql {
  const timelines = new Timelines(sequence.steps.length + 1);
  return sql`
    SELECT ${timelines.codeOf(raw("place"))} AS code FROM (${selectStages(timelines, rows, sequence)})
    ARRAY JOIN reached${raw(sequence.steps.length)} AS place`;
}
