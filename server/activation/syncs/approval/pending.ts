// What waits for a second account: a delivery's new syncs, and edits to the definitions that it was approved with.

import { groupBy } from "es-toolkit";
import type { Catalog } from "#kernel/catalog/catalog";
import type { Stores } from "#kernel/stores";
import type { Delivery as DeliveryRow } from "#platform/db/generated/client";
import type { Transaction } from "#platform/db/types";
import type { ApprovalSummary } from "#shared/syncs";
import { type AsApproved, asApproved } from "../../deliveries/approved";
import { isVisible, visibleDeliveries } from "../../deliveries/read";
import { formatOf, remoteOf, type SyncRow, WITH_PARTS } from "../state/record";

export interface Pending {
  readonly delivery: DeliveryRow;
  /** Those whose destinations need approval. */
  readonly syncs: readonly SyncRow[];
  readonly approved: AsApproved;
}

export async function findPending(
  db: Transaction,
  catalog: Catalog,
  deliveryId?: string,
): Promise<Pending[]> {
  const guarded = await db.sync.findMany({
    where: {
      destination: { needsApproval: true },
      output: { deliveryId, delivery: visibleDeliveries(catalog) },
    },
    include: WITH_PARTS,
    orderBy: { createdAt: "asc" },
  });
  const pending: Pending[] = [];
  for (const syncs of Object.values(groupBy(guarded, ({ output }) => output.deliveryId))) {
    // One approval covers them all, so it is only for someone who can see them all.
    if (!syncs.every(({ output }) => isVisible(catalog, output))) continue;
    const { delivery } = (syncs[0] as SyncRow).output;
    const approved = await asApproved(db, catalog, delivery);
    if (approved.isOutdated || syncs.some(({ isApproved }) => !isApproved))
      pending.push({ delivery, syncs, approved });
  }
  return pending;
}

export function summarise(
  catalog: Catalog,
  { delivery, syncs, approved }: Pending,
): ApprovalSummary {
  return {
    deliveryId: delivery.id,
    deliveryName: delivery.name,
    audienceId: delivery.audienceId,
    audienceName: catalog.findAudience(delivery.audienceId)?.name ?? "",
    isChange: approved.isOutdated,
    syncs: syncs.map((sync) => ({
      id: sync.id,
      destinationName: sync.destination.name,
      remote: remoteOf(sync),
      format: formatOf(sync),
      createdBy: sync.createdBy,
      isNew: !sync.isApproved,
    })),
  };
}

export async function listApprovals({ db, catalog: reader }: Stores): Promise<ApprovalSummary[]> {
  const catalog = await reader.read();
  return (await findPending(db, catalog)).map((pending) => summarise(catalog, pending));
}
