// What becomes of the users that the import added.

import { retireAllocation } from "#kernel/allocations/draft";
import type { Catalog } from "#kernel/catalog/catalog";
import type { WriteContext } from "#kernel/jobs/context";
import { toJson } from "#platform/db/json";
import type { Transaction } from "#platform/db/types";
import { FIRST_POOLED } from "#platform/warehouse/schema";
import { today } from "#shared/values";
import type { Undo } from "../../publishing/undo";

/** Every stored set must lie within everyone, so the new users leave only if none can hold them. */
export async function mayHoldNewUsers(
  transaction: Transaction,
  { workspace }: Catalog,
  undo: Undo,
): Promise<boolean> {
  if (workspace.everyone.allocation !== undo.everyone) return true;
  const stored = await transaction.allocation.count({
    where: {
      // A pooled allocation holds a layer or everyone, and is numbered from the same sequence as the others.
      id: { gt: undo.everyone % FIRST_POOLED, lt: FIRST_POOLED },
      publishedAt: { not: null },
      // Layers are counted below, and the other purposes here hold no set of users.
      purpose: { notIn: ["scratch", "segment", "copy", "metric"] },
    },
  });
  const loaded = { revision: { gt: undo.revision } };
  const layers =
    (await transaction.tagLayer.count({ where: loaded })) +
    (await transaction.identifierLayer.count({ where: loaded }));
  const since = { gte: undo.createdAt };
  // A load of known users leaves everyone as it is, and need not leave a layer: it may have only IDs.
  const loadedLater = { publishedAt: { gt: undo.createdAt } };
  const written = await transaction.workspace.count({
    where: { OR: [{ eventsAt: since }, { trackedAt: since }, loadedLater] },
  });
  // A tag's history has them once the day of the import is over.
  const remembered = await transaction.tagHistory.count({
    where: {
      tagId: { in: undo.before.tags.map(({ id }) => id) },
      OR: [
        { openedOn: { lt: today(new Date(), workspace.timeZone) } },
        { openedRevision: { gt: undo.revision } },
      ],
    },
  });
  return stored + layers + written + remembered > 0;
}

export async function restoreEveryone(
  transaction: Transaction,
  { before, everyone }: Undo,
): Promise<void> {
  const { allocation, users } = before.everyone;
  await transaction.allocation.updateMany({ where: { id: allocation }, data: { keepUntil: null } });
  await retireAllocation(transaction, everyone);
  await transaction.workspace.updateMany({
    data: {
      everyoneAllocation: allocation || null,
      everyoneCount: users,
      rollbacks: { increment: 1 },
    },
  });
}

/** Jobs that store no set taken from everyone, or that notice by themselves when it has changed. */
const UNAFFECTED_JOBS = [
  "roll-back-import",
  "backup",
  "compact",
  "compare-source",
  "erase",
  "purge",
  "check-quality",
];
const AFFECTED = { state: "running", kind: { notIn: UNAFFECTED_JOBS } };

/** A running job may have read the users that leave, and be about to store them. Any job can start again. */
export async function restartJobs(transaction: Transaction): Promise<void> {
  await transaction.job.updateMany({
    where: AFFECTED,
    data: { state: "queued", progress: 0, step: toJson(null), leaseUntil: null },
  });
}

/** A job that finishes locks its row and then the workspace's, so the same order avoids a deadlock. */
export function lockingJobs(context: WriteContext): WriteContext {
  const finish: WriteContext["finish"] = (work) =>
    context.finish(async (transaction) => {
      await transaction.job.updateMany({ where: AFFECTED, data: { state: "running" } });
      return work(transaction);
    });
  return { ...context, finish };
}
