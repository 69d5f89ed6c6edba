// Enters what became of a plan in the sync's holdings. A run does so when it ends, and the next one if it was killed.

import { type Run, withRun } from "#engine/layers/run";
import { openWorkbench } from "#engine/layers/workbench";
import { keepAllocation } from "#kernel/allocations/draft";
import type { WriteContext } from "#kernel/jobs/context";
import type { SyncPlan } from "#platform/db/generated/client";
import type { Transaction } from "#platform/db/types";
import { DURABLE, linesTable } from "#platform/warehouse/schema";
import { sql } from "#platform/warehouse/sql";
import { CorralError } from "#shared/errors";
import type { Reasons } from "#shared/syncs";
import { platformOf } from "../../platforms/registry";
import { type Counts, logAccepted } from "../state/log";
import { type SyncRow, updateOwn } from "../state/record";
import { amendHoldings, selectEffect } from "./amend";
import { ROW_COLUMNS } from "./plan";
import { type Progress, readProgress } from "./progress";
import { type RowShape, shapeOf } from "./wanted";

const REASONS_KEPT = 10;

interface Rejections {
  readonly rejectionsId: number | null;
  readonly rejected: number;
  readonly refusedRemovals: number;
  readonly reasons: Reasons;
}

/** The rows that stand rejected: those that were turned down now, and earlier ones that were not tried again. */
async function writeRejections(run: Run, shape: RowShape, progress: Progress): Promise<Rejections> {
  const { table: plan, answered, rejections } = progress;
  const bench = await openWorkbench(run, "lines");
  const table = linesTable(bench.allocation);
  await bench.run(sql`
    CREATE TABLE ${table} (${ROW_COLUMNS}) ENGINE = MergeTree ORDER BY (reason, line) SETTINGS ${DURABLE}`);
  await bench.run(sql`
    INSERT INTO ${table}
    SELECT line, codes, replaces, isRemoval, reason, mayPass FROM ${plan} WHERE position > ${answered} AND reason != ''
    UNION ALL
    SELECT line, codes, replaces, isRemoval, refused.reason, refused.mayPass
    FROM ${plan} AS planned JOIN ${rejections} AS refused USING position`);
  const counts = await bench.row<Record<"rejected" | "refusedRemovals", number>>(
    sql`SELECT count() AS rejected, countIf(${shape.takesAway()}) AS refusedRemovals FROM ${table}`,
  );
  const reasons = await bench.rows<Reasons[number]>(
    sql`SELECT reason, count() AS count FROM ${table} GROUP BY reason ORDER BY count DESC, reason LIMIT ${REASONS_KEPT}`,
  );
  return { ...counts, reasons, rejectionsId: counts.rejected > 0 ? bench.allocation : null };
}

/** A platform that works later may still be at it, so its plan is kept until it has answered. */
async function closePlan(
  transaction: Transaction,
  sync: SyncRow,
  plan: SyncPlan,
  { reached }: Progress,
): Promise<void> {
  const { sending } = platformOf(sync.destination.type);
  const receipts = sending.kind === "rows" && reached > 0 ? sending.receipts : undefined;
  const where = { linesId: plan.linesId, state: "sending" };
  const after = (ms: number): Date => new Date(Date.now() + ms);
  const { count } = receipts
    ? await transaction.syncPlan.updateMany({
        where,
        data: {
          state: "waiting",
          dueAt: after(receipts.firstLookMs),
          ...(plan.inFlight > 0 && { doubtfulUntil: after(receipts.longestMs) }),
        },
      })
    : await transaction.syncPlan.deleteMany({ where });
  if (count === 0) throw new CorralError("job.interrupted");
}

export function enterPlan(context: WriteContext, sync: SyncRow, plan: SyncPlan): Promise<void> {
  return withRun(context, async (run) => {
    const bench = await openWorkbench(run, "scratch");
    const progress = await readProgress(bench, plan);
    const { table, isAccepted, isInFlight } = progress;
    const amendment =
      progress.reached === 0
        ? undefined
        : await amendHoldings(run, sync, [
            selectEffect("gained", "[line]", sql`${table} WHERE ${isAccepted} AND NOT isRemoval`),
            selectEffect("lost", "replaces", sql`${table} WHERE ${isAccepted}`),
            selectEffect(
              "doubted",
              "arrayPushBack(replaces, line)",
              sql`${table} WHERE ${isInFlight}`,
            ),
            selectEffect(
              "mayLack",
              "[line]",
              sql`${table} WHERE step = 'readd' AND NOT ${isAccepted}`,
            ),
          ]);
    const counts = await bench.row<Counts>(sql`
      SELECT countIf(step = 'add') AS added, countIf(step = 'remove') AS removed, countIf(step = 'change') AS changed
      FROM ${table} WHERE ${isAccepted}`);
    const { reasons, ...rejections } = await writeRejections(run, shapeOf(sync), progress);
    const { rejectionsId, rejected } = rejections;

    await run.stores.db.$transaction(async (transaction) => {
      if (rejectionsId !== null) await keepAllocation(transaction, rejectionsId, 0);
      await updateOwn(transaction, sync, rejections);
      await closePlan(transaction, sync, plan, progress);
      await amendment?.keep(transaction);
      await logAccepted(transaction, run, sync, plan.runId, counts);
      await transaction.syncRun.update({
        where: { jobId: plan.runId },
        data: { rejected, reasons },
      });
    });
  });
}

/** Stops trying to remove the rows that the destination refuses to, on a person's word that they are gone. */
export function giveUpRemovals(context: WriteContext, sync: SyncRow): Promise<void> {
  return withRun(context, async (run) => {
    const { rejectionsId } = sync;
    const refused =
      rejectionsId !== null && sql`${linesTable(rejectionsId)} WHERE ${shapeOf(sync).takesAway()}`;
    const amendment = refused
      ? await amendHoldings(run, sync, [
          selectEffect("lost", "replaces", refused),
          // After a refused change the member is still there, and has to be removed on leaving.
          selectEffect("mayHave", "[line]", sql`${refused} AND NOT isRemoval`),
        ])
      : undefined;
    await run.stores.db.$transaction(async (transaction) => {
      await updateOwn(transaction, sync, { wantsToGiveUp: false });
      await amendment?.keep(transaction);
    });
  });
}
