import type { Actor } from "#kernel/actor/actor";
import { recordAudit } from "#kernel/audit/record";
import type { Catalog } from "#kernel/catalog/catalog";
import { changeCatalog } from "#kernel/catalog/change";
import type { Stores } from "#kernel/stores";
import type { Transaction } from "#platform/db/types";
import { refuseTaken } from "#platform/db/unique";
import { CorralError } from "#shared/errors";
import { notice } from "#shared/notices";
import { formatSchema } from "#shared/packages";
import type { StartedSync, SyncChoices } from "#shared/syncs";
import { requireOutput } from "../deliveries/read";
import { findDestination } from "../destinations/access";
import { requireContents } from "../snapshots/access";
import { findPlace, type Place } from "./place";
import { enqueueSend } from "./start";
import { findPackageId } from "./state/goal";
import { forAudit } from "./state/log";
import { type SyncRow, WITH_PARTS } from "./state/record";

export function awaitingApproval({ id, destination, output }: SyncRow): StartedSync {
  const params = { name: destination.name, delivery: output.delivery.name };
  return {
    id,
    deliveryId: output.deliveryId,
    jobId: null,
    warnings: [notice("approval.awaited", params)],
  };
}

/** Makes the sync and starts its first run, `after` the first job of a delivery that is made for it. It belongs in a change of the catalog. */
export async function insertSync(
  transaction: Transaction,
  actor: Actor,
  catalog: Catalog,
  { destination: planned, ...place }: Place,
  { outputId, after }: { outputId: string; after?: string },
): Promise<StartedSync> {
  const destination = await findDestination(transaction, planned.id);
  if (destination.updatedAt > planned.updatedAt) throw new CorralError("edit.outdated");
  const { id } = await transaction.packageLink.create({
    data: { outputId, name: destination.name },
  });
  const data = {
    ...place,
    id,
    outputId,
    ownsDelivery: after !== undefined,
    destinationId: destination.id,
    isApproved: !destination.needsApproval,
    cleanOf: catalog.workspace.erasures,
    createdBy: actor.name,
    creatorId: actor.accountId,
  };
  const sync = await transaction.sync
    .create({ data, include: WITH_PARTS })
    .catch(refuseTaken("sync.remoteTaken", { name: destination.name, remote: place.remote.name }));
  await recordAudit(transaction, actor, {
    action: "sync.create",
    subjectId: id,
    after: forAudit(sync),
  });
  if (!sync.isApproved) return awaitingApproval(sync);

  // Without a package, the first run comes by itself when there is one.
  const canStart = after !== undefined || (await findPackageId(transaction, sync)) !== undefined;
  const started =
    canStart && (await enqueueSend(transaction, actor, catalog, sync, { cause: "request", after }));
  return {
    id,
    deliveryId: sync.output.deliveryId,
    jobId: started ? started.jobId : null,
    warnings: [],
  };
}

export async function createSync(
  stores: Stores,
  actor: Actor,
  { id: outputId, ...choices }: SyncChoices & { id: string },
): Promise<StartedSync> {
  const catalog = await stores.catalog.read();
  const { delivery, output } = await requireOutput(stores.db, catalog, outputId);
  const format = formatSchema.parse(output.format);
  await requireContents(stores, actor, format);
  const destination = await findDestination(stores.db, choices.destination);
  const place = await findPlace(stores, destination, format, delivery.audience.name, choices);
  const started = await changeCatalog(stores, async (transaction) => {
    await requireOutput(transaction, catalog, outputId);
    return insertSync(transaction, actor, catalog, place, { outputId });
  });
  stores.jobs.wake();
  return started;
}
