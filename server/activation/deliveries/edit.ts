import { isDeepStrictEqual } from "node:util";
import { type Actor, requireScope } from "#kernel/actor/actor";
import { retireAllocation } from "#kernel/allocations/draft";
import { recordAudit } from "#kernel/audit/record";
import { storedSetOf } from "#kernel/catalog/catalog";
import { changeCatalog } from "#kernel/catalog/change";
import { loadCatalogFor } from "#kernel/catalog/load";
import type { Stores } from "#kernel/stores";
import { removeLooseFiles } from "#kernel/uploads/loose";
import { writeVersion } from "#library/audiences/write-version";
import type { Transaction } from "#platform/db/types";
import type { Delivery, DeliveryEdit } from "#shared/deliveries";
import { boundsOf } from "#shared/delivery-bounds";
import { refuseOutdatedEdit } from "#shared/edits";
import { CorralError } from "#shared/errors";
import { foldName } from "#shared/text";
import { discardPackages } from "../packages/discard";
import { armAudienceName, checkArms, shareOf } from "../snapshots/arms";
import { discardSnapshots } from "../snapshots/edit";
import { setTiming } from "../snapshots/schedule-record";
import { refuseTakenName } from "./create";
import { endHold, toBoundColumns } from "./hold";
import { refuseIfSynced } from "./outputs";
import { type DeliveryRow, readDelivery, requireDelivery, requireOwnDelivery } from "./read";

function forAudit(row: DeliveryRow): object {
  const { name, audienceId, limit, excludeDays, arms, schedule } = row;
  return {
    name,
    audienceId,
    limit,
    excludeDays,
    bounds: boundsOf(row),
    arms: arms.map((arm) => ({ name: arm.name, percent: arm.share / 100, holdout: arm.holdout })),
    schedule: { cron: schedule?.cron, onChange: schedule?.onChange },
  };
}

export async function editDelivery(
  stores: Stores,
  actor: Actor,
  edit: DeliveryEdit,
): Promise<Delivery> {
  const earlier = await stores.catalog.read();
  const deliveryId = await changeCatalog(stores, async (transaction) => {
    const catalog = await loadCatalogFor(actor, transaction, earlier);
    const before = await requireOwnDelivery(transaction, actor, catalog, edit.id);
    refuseOutdatedEdit(before.updatedAt, edit.expectedUpdatedAt);
    const { id } = before;
    const { name = before.name, limit = before.limit, excludeDays = before.excludeDays } = edit;
    await refuseTakenName(transaction, name, id);
    if (edit.arms && edit.arms.length !== before.arms.length)
      throw new CorralError("delivery.armsAreFixed", { count: before.arms.length });
    const arms = before.arms.map((was, index) => ({
      was,
      ...was,
      percent: was.share / 100,
      ...edit.arms?.[index],
    }));
    checkArms(arms);

    for (const { was, audience, audienceId, ...arm } of arms) {
      await transaction.arm.update({
        where: { audienceId },
        data: { name: arm.name, share: shareOf(arm) },
      });
      const renamed = armAudienceName(name, arm.name);
      // An audience that someone gave a name of its own keeps it.
      if (
        audience.name !== armAudienceName(before.name, was.name) ||
        audience.name === renamed ||
        !audience.members
      )
        continue;
      requireScope(actor, "audiences:write");
      await writeVersion(transaction, actor, {
        audience: audienceId,
        name: renamed,
        content: {
          members: storedSetOf(audience.members),
          origin: { type: "arm", deliveryId: id },
        },
        count: Number(audience.savedCount),
        countedOn: catalog,
      });
    }
    const bounds = { ...boundsOf(before), ...edit.bounds };
    const altersRuns =
      !isDeepStrictEqual(bounds, boundsOf(before)) ||
      limit !== before.limit ||
      excludeDays !== before.excludeDays ||
      arms.some((arm) => shareOf(arm) !== arm.share);
    await transaction.delivery.update({
      where: { id },
      data: {
        name,
        foldedName: foldName(name),
        limit,
        excludeDays,
        ...toBoundColumns(bounds),
        updatedAt: new Date(),
        revision: { increment: Number(altersRuns) },
      },
    });
    if (edit.schedule)
      await setTiming(transaction, { deliveryId: id }, edit.schedule, catalog.workspace.timeZone);
    await recordAudit(transaction, actor, {
      action: "delivery.update",
      subjectId: id,
      before: forAudit(before),
      after: forAudit(await requireDelivery(transaction, catalog, id)),
    });
    return id;
  });
  return readDelivery(stores, actor, deliveryId);
}

/**
 * The delivery's packages and links are deleted too. Its arms stay, as fixed lists with their holdouts, and so do its
 * named snapshots. It belongs in a change of the catalog.
 */
export async function discardDelivery(
  transaction: Transaction,
  actor: Actor,
  before: DeliveryRow,
): Promise<void> {
  const { id, assignmentsId } = before;
  await refuseIfSynced(transaction, { deliveryId: id });
  await endHold(transaction, id);
  await discardPackages(transaction, { output: { deliveryId: id } });
  await transaction.delivery.delete({ where: { id } });
  await discardSnapshots(transaction, { series: id, name: null });
  if (assignmentsId !== null) await retireAllocation(transaction, assignmentsId);
  await recordAudit(transaction, actor, {
    action: "delivery.delete",
    subjectId: id,
    before: forAudit(before),
  });
}

export async function deleteDelivery(
  stores: Stores,
  actor: Actor,
  nameOrId: string,
): Promise<{ id: string }> {
  const catalog = await stores.catalog.read();
  const deleted = await changeCatalog(stores, async (transaction) => {
    const before = await requireOwnDelivery(transaction, actor, catalog, nameOrId);
    await discardDelivery(transaction, actor, before);
    return { id: before.id };
  });
  await removeLooseFiles(stores);
  return deleted;
}
