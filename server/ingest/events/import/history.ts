import { hideBatch } from "#engine/event-store/batches";
import { keepNames } from "#engine/event-store/names";
import type { Actor } from "#kernel/actor/actor";
import { recordAudit } from "#kernel/audit/record";
import { changeCatalog } from "#kernel/catalog/change";
import type { Stores } from "#kernel/stores";
import { CorralError } from "#shared/errors";
import type { EventImports } from "#shared/events";

const LATEST = 200;

export async function listEventImports({ db }: Stores): Promise<EventImports> {
  const rows = await db.eventImport.findMany({
    where: { events: { gt: 0 } },
    orderBy: { batch: "desc" },
    take: LATEST,
  });
  return {
    imports: rows.map(({ batch, fileName, events, createdBy, createdAt, removedAt }) => ({
      id: batch,
      fileName,
      events: Number(events),
      createdBy,
      createdAt: createdAt.toISOString(),
      removedAt: removedAt?.toISOString() ?? null,
    })),
  };
}

/** The events that the file added stop counting at once. Its users stay. */
export function removeEventImport(
  stores: Stores,
  actor: Actor,
  id: number,
): Promise<{ id: number }> {
  return changeCatalog(stores, async (transaction) => {
    const row = await transaction.eventImport.findFirst({ where: { batch: id, removedAt: null } });
    if (!row) throw new CorralError("event.noSuchImport", { id });
    const now = new Date();
    await transaction.eventImport.update({ where: { batch: id }, data: { removedAt: now } });
    await hideBatch(transaction, id);
    await keepNames(
      transaction,
      row.eventKeys.map((key) => ({ key, name: key, properties: [] })),
    );
    await transaction.workspace.updateMany({ data: { publishedAt: now } });
    await recordAudit(transaction, actor, {
      action: "events.remove",
      subjectType: "import",
      subjectId: String(id),
      before: { name: row.fileName, events: row.events },
    });
    return { id };
  });
}
