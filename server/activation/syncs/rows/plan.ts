// A plan is the difference between what the destination holds and what it should, numbered in the order of sending.

import { inSlices } from "#engine/layers/slices";
import type { Workbench } from "#engine/layers/workbench";
import type { Holding } from "#platform/db/generated/client";
import { DURABLE, linesTable } from "#platform/warehouse/schema";
import { raw, type Sql, sql, unionAll } from "#platform/warehouse/sql";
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

  // A table does the sorting, a block at a time. Within a step the order is by a hash, since that of codes would
  // show which users share tags.
  const columns = raw("step, line, codes, replaces, isRemoval, reason, mayPass");
  const sorting = "step, wasRejected, shuffle";
  const sorted = await bench.createTable(
    "sorted",
    sql`step ${STEP_TYPE}, ${ROW_COLUMNS}, wasRejected Bool, shuffle UInt64`,
    `(${sorting})`,
  );
  await inSlices(bench, unionAll(rows), raw("key"), (slice) =>
    bench.run(sql`INSERT INTO ${sorted}
      SELECT name, line, codes, replaces, isRemoval, reason, didMayPass, wasRejected, cityHash64(line)
      FROM (${byKey(slice)}) WHERE ${isTaken}`),
  );
  const plan = linesTable(bench.allocation);
  await bench.run(sql`
    CREATE TABLE ${plan} (position UInt32, step ${STEP_TYPE}, ${ROW_COLUMNS})
    ENGINE = MergeTree ORDER BY position SETTINGS ${DURABLE}`);
  await bench.run(
    sql`INSERT INTO ${plan} SELECT rowNumberInAllBlocks() + 1, ${columns}
      FROM (SELECT * FROM ${sorted} ORDER BY ${raw(sorting)})`,
    { min_insert_block_size_bytes: 2 ** 26, max_threads: 1, max_block_size: 8192 },
  );
  const counts = await bench.rows<{ step: Step; rows: number }>(
    sql`SELECT step, count() AS rows FROM ${plan} GROUP BY step`,
  );
  const countOf = (step: Step): number => counts.find((row) => row.step === step)?.rows ?? 0;
  return Object.fromEntries(STEPS.map((step) => [step, countOf(step)])) as Record<Step, number>;
}
