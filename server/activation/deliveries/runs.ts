import type { Actor } from "#kernel/actor/actor";
import { recordAudit } from "#kernel/audit/record";
import type { Catalog } from "#kernel/catalog/catalog";
import { commitJobs } from "#kernel/jobs/enqueue";
import type { Stores } from "#kernel/stores";
import type { Transaction } from "#platform/db/types";
import { CorralError } from "#shared/errors";
import { requestRun } from "../snapshots/runs";
import { holdOf } from "./hold";
import { requireOwnDelivery } from "./read";
import { runnableDelivery } from "./tasks";

/** Call `stores.jobs.wake()` after the commit. */
export async function enqueueDeliveryRun(
  transaction: Transaction,
  actor: Actor,
  catalog: Catalog,
  request: { id: string; name?: string },
): Promise<{ jobId: string }> {
  const delivery = await requireOwnDelivery(transaction, actor, catalog, request.id);
  const audience = catalog.requireAudience(delivery.audienceId);
  await recordAudit(transaction, actor, {
    action: "delivery.run",
    subjectId: delivery.id,
    after: { name: delivery.name, audienceId: audience.id },
  });
  const runnable = runnableDelivery(delivery, audience);
  return requestRun(transaction, actor, catalog, runnable, request.name);
}

export async function startDeliveryRun(
  stores: Stores,
  actor: Actor,
  request: { id: string; name?: string },
): Promise<{ jobId: string }> {
  const catalog = await stores.catalog.read();
  return commitJobs(stores, (transaction) =>
    enqueueDeliveryRun(transaction, actor, catalog, request),
  );
}

/** Accepts the size of the run that is held, and runs the delivery again on today's data. */
export async function releaseHeldRun(
  stores: Stores,
  actor: Actor,
  request: { id: string; members?: number | undefined },
): Promise<{ jobId: string }> {
  const catalog = await stores.catalog.read();
  return commitJobs(stores, async (transaction) => {
    const delivery = await requireOwnDelivery(transaction, actor, catalog, request.id);
    const { id, name, audienceId } = delivery;
    const hold = holdOf(delivery);
    if (!hold) throw new CorralError("delivery.notHeld");
    const { before, after } = hold;
    if ((request.members ?? after) !== after) {
      throw new CorralError("delivery.holdMoved", { after });
    }
    const runnable = runnableDelivery(delivery, catalog.requireAudience(audienceId));
    const started = await requestRun(transaction, actor, catalog, runnable);
    // Raising the revision keeps a run that is already under way from holding the delivery again.
    await transaction.delivery.update({
      where: { id },
      data: { hold: { ...hold, released: true }, revision: { increment: 1 } },
    });
    await recordAudit(transaction, actor, {
      action: "delivery.release",
      subjectId: id,
      before: { members: before },
      after: { name, audienceId, members: after },
    });
    return started;
  });
}
