// A plan is the difference between what the destination holds and what it should, numbered in the order of sending.

import { inSlices } from "#engine/layers/slices";
import type { Workbench } from "#engine/layers/workbench";
import type { Holding } from "#platform/db/generated/client";
import { DURABLE, linesTable } from "#platform/warehouse/schema";
import { array, raw, type Sql, sql, unionAll } from "#platform/warehouse/sql";
import { addOverlapping, findDifference, NO_LINES, overlapsWith } from "../../links/difference";
import { type RowShape, selectWanted } from "./wanted";

/**
 * In the order of sending, so opt-outs go first. `readd` is for a row that the destination has, but may lose with a
 * removed one. `skip` is for a row that it has turned down before.
 */
const STEPS = ["remove", "change", "add", "readd", "skip"] as const;
export type Step = (typeof STEPS)[number];

const STEP_TYPE = raw(`Enum8(${STEPS.map((step, index) => `'${step}' = ${index}`).join(", ")})`);

/** Of a plan and of the rejected rows. `replaces` are the held lines that go once the row is accepted. */
export const ROW_COLUMNS = raw(
  "line String, codes Array(UInt32), replaces Array(String), isRemoval Bool, reason String, mayPass Bool",
);

/** Which of the rows that were turned down, and have not changed, are tried again. Each includes those before it. */
export type Retries = "none" | "removals" | "passing" | "all";

const IS_RETRIED: Record<Retries, Sql> = {
  none: raw("0"),
  removals: raw("takesAway"),
  passing: raw("takesAway OR didMayPass"),
  all: raw("1"),
};

export interface PlanOrder {
  readonly shape: RowShape;
  /** The lines to reach, or null for nobody. */
  readonly linesId: number | null;
  readonly holdings: readonly Holding[];
  readonly rejectionsId: number | null;
  readonly retries: Retries;
  /** Whether it takes only what may no longer be sent, and what has to be sent again for that. */
  readonly onlyRemoves: boolean;
}

/** Whether a row of the plan only serves to take something away. */
function servesRemoval({ shape }: PlanOrder, changes: Sql): Sql {
  if (shape.isKeyed) return shape.takesAway();
  return sql`isRemoval OR ${overlapsWith(shape.format, sql`${changes} WHERE NOT isAdded`, true)}`;
}

/** Within a step, the rows that were rejected before go last. */
const TURN = raw("2 * toUInt8(step) + wasRejected");

/**
 * Numbers the rows a slice at a time, since sorting them all takes memory for each slice. Within a turn the order is
 * by a hash, since that of codes would show which users share tags.
 */
async function numberRows(bench: Workbench, unnumbered: Sql): Promise<Record<Step, number>> {
  const plan = linesTable(bench.allocation);
  await bench.run(sql`
    CREATE TABLE ${plan} (position UInt32, step ${STEP_TYPE}, ${ROW_COLUMNS})
    ENGINE = MergeTree ORDER BY position SETTINGS ${DURABLE}`);
  const groups = await bench.rows<{ step: Step; turn: number; slice: number; size: number }>(
    sql`SELECT step, ${TURN} AS turn, slice, count() AS size FROM ${unnumbered} GROUP BY ALL ORDER BY turn, slice`,
  );
  const counts = { remove: 0, change: 0, add: 0, readd: 0, skip: 0 };
  const startsBySlice = new Map<number, number[]>();
  let start = 0;
  for (const { step, turn, slice, size } of groups) {
    const starts = startsBySlice.get(slice) ?? Array<number>(2 * STEPS.length).fill(0);
    startsBySlice.set(slice, starts.with(turn, start));
    start += size;
    counts[step] += size;
  }
  for (const [slice, starts] of startsBySlice) {
    await bench.run(sql`INSERT INTO ${plan}
      SELECT ${array("UInt32", starts)}[${TURN} + 1] + row_number() OVER (PARTITION BY ${TURN} ORDER BY cityHash64(line)),
        step, line, codes, replaces, isRemoval, reason, mayPass
      FROM ${unnumbered} WHERE slice = ${slice}`);
  }
  return counts;
}

/** Writes the bench's table of lines, and returns how many rows each step has. */
export async function writePlan(bench: Workbench, order: PlanOrder): Promise<Record<Step, number>> {
  const { shape, linesId, holdings, rejectionsId, retries } = order;
  const wanted = linesId === null ? NO_LINES : await selectWanted(bench, shape, linesId);
  const changes = await findDifference(bench, wanted, holdings);
  if (!shape.isKeyed) await addOverlapping(bench, changes, wanted, shape.format, true);

  const rows = [
    sql`SELECT ${shape.key} AS key, line AS text, codes AS holders, if(isAdded, 'wanted', 'gone') AS role,
      isHeld, '' AS why, false AS passes FROM ${changes}`,
  ];
  if (rejectionsId !== null) {
    rows.push(sql`SELECT ${shape.key}, line, codes, if(isRemoval, 'kept', 'refused'), false, reason, mayPass
      FROM ${linesTable(rejectionsId)}`);
  }
  const byKey = (slice: Sql): Sql => sql`
    SELECT max(role = 'wanted') AS isWanted, groupArrayIf(text, role = 'gone') AS replaces,
      if(isWanted, anyIf(text, role = 'wanted'), replaces[1]) AS line, argMax(holders, role) AS codes,
      if(isWanted, maxIf(text, role = 'refused') = line, max(role = 'kept')) AS wasRejected,
      if(wasRejected, max(why), '') AS reason, max(passes) AS didMayPass,
      ${shape.takesAway(raw("NOT isWanted"))} AS takesAway,
      multiIf(wasRejected AND NOT (${IS_RETRIED[retries]}), 'skip', NOT isWanted, 'remove',
        NOT max(isHeld), 'add', empty(replaces), 'readd', 'change') AS name, NOT isWanted AS isRemoval
    FROM ${slice} GROUP BY key HAVING isWanted OR notEmpty(replaces)`;
  const isTaken = order.onlyRemoves
    ? sql`name = 'skip' OR ${servesRemoval(order, changes)}`
    : sql`1`;

  const unnumbered = await bench.createTable(
    "unnumbered",
    sql`slice UInt32, step ${STEP_TYPE}, ${ROW_COLUMNS}, wasRejected Bool`,
    "slice",
  );
  await inSlices(bench, unionAll(rows), raw("key"), (slice, index) =>
    bench.run(sql`INSERT INTO ${unnumbered}
      SELECT ${index}, name, line, codes, replaces, isRemoval, reason, didMayPass, wasRejected
      FROM (${byKey(slice)}) WHERE ${isTaken}`),
  );
  return numberRows(bench, unnumbered);
}
