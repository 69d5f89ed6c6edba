import type { Actor } from "#kernel/actor/actor";
import type { CatalogAudience } from "#kernel/catalog/catalog";
import type { Stores } from "#kernel/stores";
import type { TaskEntry } from "#kernel/tasks/entry";
import { type Runnable, type Scheduled, toTaskEntries } from "../snapshots/runs";
import { runDeliveryJob } from "./job";
import { requireOwnDelivery } from "./read";
import { stampOfDelivery } from "./stamp";

export function runnableDelivery(
  { id, name }: { id: string; name: string },
  audience: CatalogAudience,
): Runnable {
  return { owner: { deliveryId: id }, name, audience, job: runDeliveryJob };
}

export async function deliveryTasks(
  { db, catalog: reader }: Stores,
  now: Date,
): Promise<TaskEntry[]> {
  const catalog = await reader.read();
  const deliveries = await db.delivery.findMany({
    include: { schedule: true, outputs: true, snapshot: { select: { createdAt: true } } },
    orderBy: { createdAt: "asc" },
  });
  const scheduled = deliveries.flatMap((delivery): Scheduled[] => {
    const audience = catalog.findAudience(delivery.audienceId);
    if (!audience || !delivery.schedule) return [];
    const readStamp = (): Promise<string> => stampOfDelivery(db, catalog, delivery, now);
    const authorize = (actor: Actor): Promise<unknown> =>
      requireOwnDelivery(db, actor, catalog, delivery.id);
    const runnable = runnableDelivery(delivery, audience);
    const isHeld = delivery.hold !== null;
    const ranAt = delivery.snapshot?.createdAt;
    return [{ ...runnable, authorize, row: delivery.schedule, readStamp, isHeld, ranAt }];
  });
  return toTaskEntries(db, catalog, scheduled, now);
}
