// The deliveries of one priority group run together. Otherwise a user who moved from one place to another would be in
// the latest packages of both.

import type { Run } from "#engine/layers/run";
import { storedSetOf } from "#kernel/catalog/catalog";
import { reach } from "#kernel/catalog/uses";
import { groupsBehind } from "#library/priorities/behind";
import type { Prisma } from "#platform/db/generated/client";
import { WITH_ARMS } from "../snapshots/arms";
import { asApproved } from "./approved";
import { stampOfDelivery } from "./stamp";

export const FOR_RUN = {
  ...WITH_ARMS,
  assignments: true,
  outputs: { orderBy: { createdAt: "asc" } },
  schedule: true,
  snapshot: { include: { allocation: true } },
} as const;
export type DeliveryToRun = Prisma.DeliveryGetPayload<{ include: typeof FOR_RUN }>;

/** The other deliveries that are built on a place of the same group, and those that they in turn run with. */
export async function findCompanions(
  { stores, catalog }: Pick<Run, "stores" | "catalog">,
  own: Pick<DeliveryToRun, "id" | "audienceId">,
): Promise<DeliveryToRun[]> {
  const ownGroups = groupsBehind(catalog, own.audienceId);
  if (ownGroups.length === 0) return [];
  const rows = await stores.db.delivery.findMany({
    where: { id: { not: own.id } },
    select: { id: true, audienceId: true },
  });
  const others = rows.map(({ id, audienceId }) => ({
    id,
    groups: groupsBehind(catalog, audienceId),
  }));
  const linked = reach(ownGroups, (group) =>
    others.flatMap(({ groups }) => (groups.includes(group) ? groups : [])),
  );
  const ids = others.flatMap(({ id, groups }) =>
    groups.some((group) => linked.has(group)) ? id : [],
  );
  return stores.db.delivery.findMany({
    where: { id: { in: ids } },
    include: FOR_RUN,
    orderBy: { createdAt: "asc" },
  });
}

/** Whether its latest run is what a run would make now. A stamp follows the clock only roughly, so the members are checked too. */
export async function isUpToDate(run: Run, delivery: DeliveryToRun): Promise<boolean> {
  const { stores, catalog, sets, now } = run;
  const { snapshot, schedule, audienceId } = delivery;
  if (!snapshot || schedule?.stamp !== (await stampOfDelivery(stores.db, catalog, delivery, now)))
    return false;
  // The members are those of the approved rule then, which this run's catalog does not have.
  if ((await asApproved(stores.db, catalog, delivery)).isOutdated) return false;
  const members = await run.plan(catalog.requireAudience(audienceId).rule);
  const [gone] = await run.count(
    sets.except(await run.kept(storedSetOf(snapshot.allocation)), members),
  );
  return gone === 0;
}
