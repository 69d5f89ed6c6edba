// Sends one plan. Each batch goes on record as it is answered, so a kill leaves at most one in doubt.

import { chunk, groupBy } from "es-toolkit";
import pLimit from "p-limit";
import { withRun } from "#engine/layers/run";
import { openWorkbench } from "#engine/layers/workbench";
import { keepAllocation } from "#kernel/allocations/draft";
import type { JobContext } from "#kernel/jobs/context";
import type { SyncPlan } from "#platform/db/generated/client";
import { toJson } from "#platform/db/json";
import { linesTable } from "#platform/warehouse/schema";
import { sql } from "#platform/warehouse/sql";
import { CorralError } from "#shared/errors";
import { notice } from "#shared/notices";
import { listHoldings } from "../../links/holdings";
import type { Action, RowSender, RowSending } from "../../platforms/kit/define";
import { PlatformFailure } from "../../platforms/kit/failures";
import { beginPackage, type Goal } from "../state/goal";
import { type Pace, Superseded } from "../state/pace";
import { type OpenSync, type SyncRow, updateOwn } from "../state/record";
import { Courier, type Delivered, type PlannedRow } from "./courier";
import { enterPlan } from "./enter";
import { openKeys } from "./keys";
import { type Retries, type Step, writePlan } from "./plan";
import { RowShape } from "./wanted";

const ROWS_PER_READ = 20_000;

/** Any number of syncs may be sending, but only so many keep the engine busy. */
const planning = pLimit(2);

export interface RowOrder {
  readonly sync: SyncRow;
  readonly destination: OpenSync;
  readonly sending: RowSending<Record<string, unknown>>;
  readonly goal: Goal;
  readonly pace: Pace;
  readonly retries: Retries;
  readonly onlyRemoves: boolean;
}

interface Planned {
  readonly plan: SyncPlan;
  readonly shape: RowShape;
  /** The rows to send. */
  readonly size: number;
}

interface StoredRow extends Pick<PlannedRow, "position" | "wasRejected"> {
  readonly step: Step;
  readonly cells: string[][];
}

function makePlan(context: JobContext, order: RowOrder): Promise<Planned> {
  const { sync, destination, goal, retries } = order;
  const { served } = goal;
  const shape = new RowShape(destination.target.format, destination.platform);
  return withRun(context, async (run) => {
    if (served?.linesId === null) throw new CorralError("link.rebuilding");
    const bench = await openWorkbench(run, "lines");
    const { remove, change, add, readd } = await writePlan(bench, {
      shape,
      retries,
      linesId: served?.linesId ?? null,
      holdings: await listHoldings(run.stores.db, sync.id),
      rejectionsId: sync.rejectionsId,
      onlyRemoves: order.onlyRemoves,
    });
    const plan = await run.stores.db.$transaction(async (transaction) => {
      await (served ? beginPackage(transaction, sync, served) : updateOwn(transaction, sync));
      await keepAllocation(transaction, bench.allocation, 0);
      return transaction.syncPlan.create({
        data: {
          linesId: bench.allocation,
          syncId: sync.id,
          runId: context.jobId,
          inFlight: 0,
          cleanOf: sync.packageId ? sync.cleanOf : goal.cleanOf,
        },
      });
    });
    return { plan, shape, size: remove + change + add + readd };
  });
}

/** Reads the plan a page at a time, so that no statement stays open through a throttle. */
async function* batchesOf(
  { stores, signal }: JobContext,
  { plan, shape, size }: Planned,
  batchSize: number,
): AsyncIterable<{ action: Action; rows: PlannedRow[] }> {
  const pageSize = Math.ceil(ROWS_PER_READ / batchSize) * batchSize;
  for (let start = 0; start < size; start += pageSize) {
    const end = Math.min(size, start + pageSize);
    const page = await stores.warehouse.home.rows<StoredRow>(
      sql`SELECT position, step, toBool(reason != '') AS wasRejected, ${shape.cells()} AS cells
        FROM ${linesTable(plan.linesId)} WHERE position > ${start} AND position <= ${end} ORDER BY position`,
      { signal },
    );
    if (page.length !== end - start)
      throw new CorralError("warehouse.incomplete", { found: page.length, expected: end - start });
    const byAction = groupBy(page, ({ step }) => (step === "readd" ? "add" : step));
    for (const [action, own] of Object.entries(byAction)) {
      const rows = own.map(({ position, wasRejected, cells }) => ({
        ...shape.toRow(cells, action !== "remove"),
        position,
        wasRejected,
      }));
      for (const some of chunk(rows, batchSize)) yield { action: action as Action, rows: some };
    }
  }
}

async function sendPlan(
  context: JobContext,
  { destination, sending, pace }: RowOrder,
  planned: Planned,
  sender: RowSender,
): Promise<void> {
  const { db } = context.stores;
  const { plan, size } = planned;
  const where = { linesId: plan.linesId };
  const courier = new Courier(destination, sender, pace, openKeys(db, plan.syncId));
  const setInFlight = (inFlight: number): Promise<unknown> =>
    db.syncPlan.update({ where, data: { inFlight } });

  let start = 0;
  let delivered: Delivered = { end: 0, rejections: [], receipts: [], isInDoubt: false };
  async function record(): Promise<void> {
    const { end, receipts } = delivered;
    if (end === start) return;
    const rejections = toJson(delivered.rejections.filter(({ position }) => position <= end));
    await db.syncBatch.create({ data: { planId: plan.linesId, start, end, receipts, rejections } });
    start = end;
  }
  async function noteLostReceipt(): Promise<void> {
    if (!courier.hasLostReceipt || !sending.receipts) return;
    courier.hasLostReceipt = false;
    const doubtfulUntil = new Date(Date.now() + sending.receipts.longestMs);
    await db.syncPlan.update({ where, data: { doubtfulUntil } });
  }

  // Within a transaction nothing has arrived until the commit, and then everything has.
  if (!sender.commit) await setInFlight(sending.batchSize);
  for await (const { action, rows } of batchesOf(context, planned, sending.batchSize)) {
    pace.fraction = 0.1 + (0.85 * delivered.end) / size;
    context.progress(pace.fraction, notice("sync.sending", { done: delivered.end, total: size }));
    try {
      await courier.deliver(action, rows, delivered);
    } catch (error) {
      if (sender.commit || context.signal.aborted) throw error;
      await record();
      const isExplained = error instanceof PlatformFailure || error instanceof Superseded;
      if (isExplained && !delivered.isInDoubt) await setInFlight(0);
      throw error;
    } finally {
      await noteLostReceipt();
    }
    if (sender.commit) continue;
    await record();
    delivered = { end: start, rejections: [], receipts: [], isInDoubt: false };
  }
  if (sender.commit) {
    await setInFlight(size);
    await sender.commit();
    await record();
  }
  await setInFlight(0);
}

export async function sendRows(context: JobContext, order: RowOrder): Promise<void> {
  const { sync, destination, sending, pace } = order;
  const { db } = context.stores;
  context.progress(0, notice("sync.planning"));
  const planned = await planning(() => makePlan(context, order));
  // With nobody surely there, the plan has everyone.
  const startsAfresh = sync.members === 0 && !order.onlyRemoves;
  let sender: RowSender | undefined;
  try {
    if (planned.size === 0 && !startsAfresh) return;
    sender = await pace.call(() => sending.open(destination.target, startsAfresh));
    if (!sender.commit) pace.watchGoal();
    await sendPlan(context, order, planned, sender);
    if (startsAfresh && sending.canReplace) await updateOwn(db, sync, { erasuresAtRestore: null });
  } finally {
    await sender?.close?.();
    // A run that is stopped leaves this to the next one.
    if (!context.signal.aborted) {
      context.progress(0.95, notice("sync.recording"));
      const plan = await db.syncPlan.findUniqueOrThrow({
        where: { linesId: planned.plan.linesId },
      });
      await planning(() => enterPlan(context, sync, plan));
    }
  }
}
