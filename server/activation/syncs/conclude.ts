import type { Actor } from "#kernel/actor/actor";
import { finishByChangingCatalog } from "#kernel/catalog/change";
import { loadCatalog } from "#kernel/catalog/load";
import type { JobContext } from "#kernel/jobs/context";
import type { Transaction } from "#platform/db/types";
import { type Notice, notice } from "#shared/notices";
import { type Reasons, reasonsSchema, type SendResult } from "#shared/syncs";
import { settleApproval } from "../deliveries/approved";
import { discardDelivery } from "../deliveries/edit";
import { requireDelivery } from "../deliveries/read";
import type { Goal } from "./state/goal";
import { hasUnknownMembers, loadSync, type SyncRow, updateOwn } from "./state/record";

/** Older ones go, with their jobs, since opt-outs may start thousands a day. */
const RUNS_KEPT = 500;

/** Deletes the sync with its link, holdings and log. It belongs in a change of the catalog. */
export async function discardSync(
  transaction: Transaction,
  actor: Actor,
  { id, output: { deliveryId }, ownsDelivery }: SyncRow,
): Promise<void> {
  await transaction.packageLink.delete({ where: { id } });
  const catalog = await loadCatalog(transaction);
  const delivery = await requireDelivery(transaction, catalog, deliveryId);
  const ofDelivery = { output: { deliveryId } };
  const links = await transaction.packageLink.count({
    where: { OR: [ofDelivery, { package: ofDelivery }] },
  });
  const isUnused = ownsDelivery && delivery.outputs.length === 1 && links === 0;
  await (isUnused
    ? discardDelivery(transaction, actor, delivery)
    : settleApproval(transaction, catalog, deliveryId, actor));
}

/** The ways in which the destination may differ from the goal although a run has ended, the gravest first. */
export function warnOfGaps(sync: SyncRow, [commonest]: Reasons): Notice[] {
  const { rejected, refusedRemovals } = sync;
  const { name } = sync.destination;
  return [
    ...(hasUnknownMembers(sync) ? [notice("sync.unknownMembers", { name })] : []),
    ...(refusedRemovals > 0
      ? [notice("sync.refusedRemovals", { name, count: refusedRemovals })]
      : []),
    ...(rejected > 0
      ? [notice("sync.rejected", { name, count: rejected, reason: commonest?.reason ?? "" })]
      : []),
  ];
}

/** The run's last commit, once it has sent all that its goal called for. */
export function concludeRun(
  context: JobContext,
  planned: SyncRow,
  { stamp, cleanOf }: Goal,
): Promise<SendResult> {
  const { id: syncId, isEmptying } = planned;
  async function conclude(transaction: Transaction): Promise<SendResult> {
    await updateOwn(transaction, planned, { stamp, statusAt: null });
    const sync = await loadSync(transaction, syncId);
    const isClean = sync.refusedRemovals === 0;
    if (isClean) await updateOwn(transaction, planned, { cleanOf });
    const run = await transaction.syncRun.findUniqueOrThrow({ where: { jobId: context.jobId } });
    const { added, removed, changed, rejected } = run;
    const reasons = reasonsSchema.parse(run.reasons);

    const old = await transaction.syncRun.findMany({
      where: { syncId, plans: { none: {} }, job: { finishedAt: { not: null } } },
      select: { jobId: true },
      orderBy: { createdAt: "desc" },
      skip: RUNS_KEPT,
    });
    await transaction.job.deleteMany({ where: { id: { in: old.map(({ jobId }) => jobId) } } });
    const isEmpty = isEmptying && isClean && sync.erasuresAtRestore === null;
    if (isEmpty && (await transaction.syncPlan.count({ where: { syncId } })) === 0)
      await discardSync(transaction, context.actor, sync);
    const warnings = warnOfGaps(sync, reasons);
    return { syncId, members: sync.members, added, removed, changed, rejected, reasons, warnings };
  }
  return isEmptying ? finishByChangingCatalog(context, conclude) : context.finish(conclude);
}
