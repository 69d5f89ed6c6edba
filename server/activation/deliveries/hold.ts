// A run that would send far more or far fewer users than the last one is more often a mistake than a plan.

import type { Run } from "#engine/layers/run";
import { Overtaken } from "#kernel/jobs/overtaken";
import { openAlert, resolveAlerts } from "#kernel/webhooks/incidents";
import type { Delivery as DeliveryRow } from "#platform/db/generated/client";
import { toJson } from "#platform/db/json";
import type { Transaction } from "#platform/db/types";
import {
  type Bounds,
  boundsOf,
  type Hold,
  holdSchema,
  isOutOfBounds,
} from "#shared/delivery-bounds";
import { CorralError } from "#shared/errors";
import { nodeId } from "#shared/tasks";
import type { TakenSnapshot } from "../snapshots/take";

export function toBoundColumns(
  bounds: Partial<Bounds> | undefined,
): Partial<Pick<DeliveryRow, "shrinkBound" | "growthBound">> {
  return { shrinkBound: bounds?.shrink, growthBound: bounds?.growth };
}

export function holdOf(row: Pick<DeliveryRow, "hold">): Hold | null {
  return holdSchema.nullable().parse(row.hold);
}

function alertKeyOf(deliveryId: string): string {
  return `held ${nodeId("delivery", deliveryId)}`;
}

/** The sizes before and after, if the snapshot's is out of bounds. */
export function findExcess(
  delivery: DeliveryRow,
  { members, entered, exited }: TakenSnapshot,
): { before: number; after: number } | undefined {
  if (delivery.snapshotId === null) return undefined;
  const after = members.users;
  const before = after - (entered ?? 0) + (exited ?? 0);
  const earlier = holdOf(delivery);
  // A release accepts the size that was shown. The data may have changed since, so the usual bounds apply around that size.
  const accepted = earlier?.released ? [before, earlier.after] : [before];
  const isOut = accepted.every((size) => isOutOfBounds(boundsOf(delivery), size, after));
  return isOut ? { before, after } : undefined;
}

/** Ends the run, before it has assigned or written anything, if its size is out of bounds. */
export async function holdIfOutOfBounds(
  { stores }: Run,
  delivery: DeliveryRow,
  snapshot: TakenSnapshot,
): Promise<void> {
  const excess = findExcess(delivery, snapshot);
  if (!excess) return;
  const { id, name, snapshotId, revision } = delivery;
  const { before, after } = excess;
  const refusal = new CorralError("delivery.held", { name, before, after });
  const heldAt = holdOf(delivery)?.heldAt ?? new Date().toISOString();
  await stores.db.$transaction(async (transaction) => {
    const { count } = await transaction.delivery.updateMany({
      where: { id, revision, snapshotId },
      data: { hold: { before, after, heldAt, released: false } satisfies Hold },
    });
    if (count === 0) throw new Overtaken();
    await openAlert(transaction, {
      key: alertKeyOf(id),
      subject: nodeId("delivery", id),
      name,
      severity: "broken",
      reason: refusal.notice,
    });
  });
  throw refusal;
}

/** Clears the hold and its alert, in the commit of a successful run or of the delivery's deletion. */
export async function endHold(transaction: Transaction, deliveryId: string): Promise<void> {
  await transaction.delivery.updateMany({
    where: { id: deliveryId },
    data: { hold: toJson(null) },
  });
  await resolveAlerts(transaction, [alertKeyOf(deliveryId)]);
}
