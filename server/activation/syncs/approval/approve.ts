import { type Actor, systemActor } from "#kernel/actor/actor";
import { recordAudit } from "#kernel/audit/record";
import { changeCatalog } from "#kernel/catalog/change";
import { loadCatalogFor } from "#kernel/catalog/load";
import type { Stores } from "#kernel/stores";
import { CorralError } from "#shared/errors";
import { storeApproved } from "../../deliveries/approved";
import { runnableDelivery } from "../../deliveries/tasks";
import { requestRun } from "../../snapshots/runs";
import { findRefusal, requireReview } from "./review";

/** Approves what `stamp` names, and runs the delivery by it. Its syncs then send that run's packages. */
export async function approve(
  stores: Stores,
  actor: Actor,
  request: { id: string; stamp: string },
): Promise<{ jobId: string }> {
  const started = await changeCatalog(stores, async (transaction) => {
    const catalog = await loadCatalogFor(actor, transaction);
    const review = await requireReview(transaction, actor, catalog, request.id);
    const refusal = await findRefusal(transaction, actor, review);
    if (refusal) throw refusal;
    if (review.stamp !== request.stamp) throw new CorralError("approval.moved");

    const { delivery, syncs, audiences, tags, shaping } = review;
    const { id, name, audienceId, snapshotId } = delivery;
    const waiting = syncs.filter(({ isApproved }) => !isApproved);
    await storeApproved(transaction, catalog, delivery, actor);
    // The latest package may be of a rule that was never shown to anyone.
    await transaction.sync.updateMany({
      where: { id: { in: waiting.map((sync) => sync.id) } },
      data: { isApproved: true, afterSnapshotId: snapshotId ?? 0 },
    });
    await recordAudit(transaction, actor, {
      action: "delivery.approve",
      subjectId: id,
      after: {
        name,
        audienceId,
        destinations: waiting.map(({ destination }) => destination.name),
        versions: audiences.map((own) => ({ audienceId: own.id, version: own.after?.version })),
        tags: tags.map(({ key }) => key),
        ...shaping?.after,
      },
    });
    // Approving takes no right to export, so the run is Corral's own.
    const runnable = runnableDelivery(delivery, catalog.requireAudience(audienceId));
    return requestRun(transaction, systemActor, catalog, runnable);
  });
  stores.jobs.wake();
  return started;
}
