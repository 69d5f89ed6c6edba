import type { Actor } from "#kernel/actor/actor";
import { recordAudit } from "#kernel/audit/record";
import { changeCatalog } from "#kernel/catalog/change";
import type { Stores } from "#kernel/stores";
import { removeLooseFiles } from "#kernel/uploads/loose";
import type { Prisma } from "#platform/db/generated/client";
import type { Transaction } from "#platform/db/types";
import { MOST_OUTPUTS, type OutputRequest } from "#shared/deliveries";
import { CorralError } from "#shared/errors";
import { formatSchema } from "#shared/packages";
import { discardPackages } from "../packages/discard";
import { checkFormat } from "../packages/format";
import { enqueuePackage } from "../packages/start";
import { requireContents, requireExport } from "../snapshots/access";
import { chooseArms } from "../snapshots/arms";
import { requireDelivery, requireOutput } from "./read";

const NEXT_REVISION = { revision: { increment: 1 } };

/** The output's first package is made from the delivery's latest snapshot, if there is one yet. */
export async function addOutput(
  stores: Stores,
  actor: Actor,
  request: OutputRequest & { id: string },
): Promise<{ id: string; jobId: string | null }> {
  const catalog = await stores.catalog.read();
  const format = checkFormat(catalog, request);
  await requireContents(stores, actor, format);
  const added = await changeCatalog(stores, async (transaction) => {
    const delivery = await requireDelivery(transaction, catalog, request.id);
    const { id: deliveryId, name, audienceId, audience, snapshot, arms, outputs } = delivery;
    if (outputs.length >= MOST_OUTPUTS)
      throw new CorralError("delivery.tooManyOutputs", { limit: MOST_OUTPUTS });
    const { id } = await transaction.output.create({
      data: { deliveryId, format, arms: chooseArms(arms, request.arms) },
    });
    await transaction.delivery.update({ where: { id: deliveryId }, data: NEXT_REVISION });
    await recordAudit(transaction, actor, {
      action: "delivery.addOutput",
      subjectId: deliveryId,
      after: { name, audienceId, ...format, arms: request.arms },
    });
    if (!snapshot) return { id, jobId: null };
    const source = {
      audienceId,
      audienceName: audience.name,
      tagIds: snapshot.tagIds,
      snapshotId: snapshot.allocationId,
      outputId: id,
    };
    return { id, jobId: (await enqueuePackage(transaction, actor, catalog, source, format)).jobId };
  });
  stores.jobs.wake();
  return added;
}

/** What becomes of a remote audience is for whoever deletes its sync to say. */
export async function refuseIfSynced(
  db: Transaction,
  output: Prisma.OutputWhereInput,
): Promise<void> {
  const sync = await db.sync.findFirst({ where: { output }, include: { destination: true } });
  if (sync) throw new CorralError("sync.inTheWay", { name: sync.destination.name });
}

/** The output's packages and links are deleted too. */
export async function removeOutput(
  stores: Stores,
  actor: Actor,
  id: string,
): Promise<{ id: string }> {
  const catalog = await stores.catalog.read();
  await changeCatalog(stores, async (transaction) => {
    const { delivery, output } = await requireOutput(transaction, catalog, id);
    requireExport(actor, formatSchema.parse(output.format));
    await refuseIfSynced(transaction, { id });
    await discardPackages(transaction, { outputId: id });
    await transaction.output.delete({ where: { id } });
    await transaction.delivery.update({ where: { id: delivery.id }, data: NEXT_REVISION });
    await recordAudit(transaction, actor, {
      action: "delivery.removeOutput",
      subjectId: delivery.id,
      before: { name: delivery.name, audienceId: delivery.audienceId, format: output.format },
    });
  });
  await removeLooseFiles(stores);
  return { id };
}
