import type { Actor } from "#kernel/actor/actor";
import { recordAudit } from "#kernel/audit/record";
import { changeCatalog } from "#kernel/catalog/change";
import type { Stores } from "#kernel/stores";
import { type AudienceSummary, mayLock } from "#shared/audiences";
import { CorralError } from "#shared/errors";
import { readSummary } from "./read";

/** Locks or unlocks an audience. Asking for the state that it is in changes nothing. */
export async function setLock(
  stores: Stores,
  actor: Actor,
  audience: string,
  locked: boolean,
): Promise<AudienceSummary> {
  const { id } = (await stores.catalog.read()).requireAudience(audience);
  await changeCatalog(stores, async (transaction) => {
    const where = { id };
    const select = { name: true, ownerId: true, lockedAt: true };
    const before = await transaction.audience.findUnique({ where, select });
    if (!before) throw new CorralError("audience.notFound", { audience });
    const { name, ownerId } = before;
    if (!mayLock(actor, ownerId)) throw new CorralError("audience.notYoursToLock", { name });
    if (locked === (before.lockedAt !== null)) return;
    await transaction.audience.update({
      where,
      data: { lockedAt: locked ? new Date() : null, lockedBy: locked ? actor.name : null },
    });
    await recordAudit(transaction, actor, {
      action: locked ? "audience.lock" : "audience.unlock",
      subjectId: id,
      before: { name, locked: !locked },
      after: { name, locked },
    });
  });
  return readSummary(stores, id);
}
