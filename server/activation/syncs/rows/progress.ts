// How far a plan came, from the batches that are on record for it.

import { z } from "zod";
import type { Workbench } from "#engine/layers/workbench";
import type { SyncPlan } from "#platform/db/generated/client";
import { insertRows } from "#platform/warehouse/insert";
import { linesTable } from "#platform/warehouse/schema";
import { join, type Sql, sql } from "#platform/warehouse/sql";

const BATCHES_PER_READ = 50;

const plannedRejectionSchema = z.object({
  position: z.int(),
  reason: z.string(),
  mayPass: z.boolean(),
});
export type PlannedRejection = z.infer<typeof plannedRejectionSchema>;

export interface Progress {
  readonly table: Sql;
  /** The last position that was answered for, and the last that may have arrived. */
  readonly answered: number;
  readonly reached: number;
  /** A scratch table of `PlannedRejection`. */
  readonly rejections: Sql;
  /** Tests of the plan's rows. */
  readonly isAccepted: Sql;
  readonly isInFlight: Sql;
  /** Whether the platform took the row, and failed at it later. */
  readonly hasFailed: Sql;
}

export async function readProgress(bench: Workbench, plan: SyncPlan): Promise<Progress> {
  const { db, warehouse } = bench.stores;
  const rejections = await bench.createTable(
    "rejections",
    sql`position UInt32, reason String, mayPass Bool`,
    "position",
  );
  const failures = [sql`0`];
  let answered = 0;
  for (let isLast = false; !isLast; ) {
    const batches = await db.syncBatch.findMany({
      where: { planId: plan.linesId, end: { gt: answered } },
      orderBy: { end: "asc" },
      take: BATCHES_PER_READ,
    });
    const rows = batches.flatMap((batch) =>
      z.array(plannedRejectionSchema).parse(batch.rejections),
    );
    await insertRows(warehouse.home, rejections, rows, bench.options);
    for (const { start, end, hasFailed } of batches)
      if (hasFailed) failures.push(sql`position > ${start} AND position <= ${end}`);
    answered = batches.at(-1)?.end ?? answered;
    isLast = batches.length < BATCHES_PER_READ;
  }
  const reached = answered + plan.inFlight;
  const isAccepted = sql`(position <= ${answered} AND position NOT IN (SELECT position FROM ${rejections}))`;
  return {
    table: linesTable(plan.linesId),
    answered,
    reached,
    rejections,
    isAccepted,
    isInFlight: sql`(position > ${answered} AND position <= ${reached} AND step != 'skip')`,
    hasFailed: sql`(${isAccepted} AND (${join(failures, " OR ")}))`,
  };
}
