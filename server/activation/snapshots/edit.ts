import type { Actor } from "#kernel/actor/actor";
import { retireAllocation } from "#kernel/allocations/draft";
import { recordAudit } from "#kernel/audit/record";
import type { Stores } from "#kernel/stores";
import type { Prisma } from "#platform/db/generated/client";
import type { Transaction } from "#platform/db/types";
import { CorralError } from "#shared/errors";
import type { Snapshot } from "#shared/snapshots";
import { readSnapshot, requireSnapshot } from "./read";

/**
 * Spares the snapshots that a package or a delivery uses. Returns how many were deleted. This asks
 * the rows, since the lineage graph has definitions and leaves out a delivery's runs and packages.
 */
export async function discardSnapshots(
  transaction: Transaction,
  where: Prisma.SnapshotWhereInput,
): Promise<number> {
  const unused = await transaction.snapshot.findMany({
    where: { AND: where, packages: { none: {} }, deliveries: { none: {} } },
    select: { allocationId: true },
  });
  const ids = unused.map(({ allocationId }) => allocationId);
  await transaction.snapshot.deleteMany({ where: { allocationId: { in: ids } } });
  for (const id of ids) await retireAllocation(transaction, id);
  return ids.length;
}

export async function nameSnapshot(
  stores: Stores,
  actor: Actor,
  { id, name }: { id: number; name: string | null },
): Promise<Snapshot> {
  const { name: before, audienceId, audienceName } = await requireSnapshot(stores, id);
  await stores.db.$transaction(async (transaction) => {
    await transaction.snapshot.updateMany({ where: { allocationId: id }, data: { name } });
    await recordAudit(transaction, actor, {
      action: "snapshot.name",
      subjectId: String(id),
      before: { name: before },
      after: { name, audienceId, audienceName },
    });
  });
  return readSnapshot(stores, id);
}

export async function deleteSnapshot(
  stores: Stores,
  actor: Actor,
  id: number,
): Promise<{ id: number }> {
  const { name, audienceId, audienceName } = await requireSnapshot(stores, id);
  await stores.db.$transaction(async (transaction) => {
    if ((await discardSnapshots(transaction, { allocationId: id })) === 0)
      throw new CorralError("snapshot.inUse");
    await recordAudit(transaction, actor, {
      action: "snapshot.delete",
      subjectId: String(id),
      before: { name, audienceId, audienceName },
    });
  });
  return { id };
}
