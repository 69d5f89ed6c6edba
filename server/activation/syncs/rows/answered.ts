// A platform that works later may fail at a request, or take two in the wrong order. Once it is through with a plan,
// whatever that plan may have undone is put in doubt, and so is sent again.

import { withRun } from "#engine/layers/run";
import { openWorkbench } from "#engine/layers/workbench";
import type { WriteContext } from "#kernel/jobs/context";
import type { SyncPlan } from "#platform/db/generated/client";
import { sql } from "#platform/warehouse/sql";
import { overlapsWith } from "../../links/difference";
import { listHoldings } from "../../links/holdings";
import { storedLines } from "../../packages/lines";
import { formatOf, type SyncRow, updateOwn } from "../state/record";
import { amendHoldings, selectEffect } from "./amend";
import { readProgress } from "./progress";

export function enterAnswers(context: WriteContext, sync: SyncRow, plan: SyncPlan): Promise<void> {
  return withRun(context, async (run) => {
    const { db } = run.stores;
    const bench = await openWorkbench(run, "scratch");
    const { table, isAccepted, isInFlight, hasFailed } = await readProgress(bench, plan);
    const sent = sql`${table} WHERE (${isAccepted} OR ${isInFlight})`;
    const overlaps = overlapsWith(formatOf(sync), sql`${sent} AND isRemoval`, true);
    const amendment = await amendHoldings(run, sync, [
      selectEffect("mayHave", "[line]", sql`${sent} AND (NOT isRemoval OR ${hasFailed})`),
      selectEffect("mayLack", "[line]", sql`${table} WHERE ${hasFailed}`),
      ...(await listHoldings(db, sync.id)).map(({ linesId }) =>
        selectEffect("mayLack", "[line]", sql`${storedLines(linesId)} WHERE ${overlaps}`),
      ),
    ]);

    const { linesId, doubtfulUntil } = plan;
    await db.$transaction(async (transaction) => {
      await updateOwn(transaction, sync);
      if (amendment.differs) {
        await amendment.keep(transaction);
        await transaction.sync.updateMany({
          where: { id: sync.id, cleanOf: { gt: plan.cleanOf } },
          data: { cleanOf: plan.cleanOf },
        });
        await updateOwn(transaction, sync, { stamp: null });
      }
      if (doubtfulUntil === null) {
        await transaction.syncPlan.delete({ where: { linesId } });
        return;
      }
      // A request whose receipt was lost may still be waiting, so all this is done once more when none can be.
      await transaction.syncBatch.updateMany({
        where: { planId: linesId },
        data: { hasFailed: false },
      });
      await transaction.syncPlan.update({
        where: { linesId },
        data: { state: "waiting", dueAt: doubtfulUntil, doubtfulUntil: null },
      });
    });
  });
}
