import { isVisible } from "#engine/event-store/visible";
import type { Actor } from "#kernel/actor/actor";
import { retireAllocation } from "#kernel/allocations/draft";
import { recordAudit } from "#kernel/audit/record";
import { changeCatalog } from "#kernel/catalog/change";
import { loadCatalogFor } from "#kernel/catalog/load";
import type { Stores } from "#kernel/stores";
import { refuseIfLookupInUse } from "#library/lineage/refusals";
import type { Prisma, Source as SourceRow } from "#platform/db/generated/client";
import type { Transaction } from "#platform/db/types";
import { copyOf } from "#platform/warehouse/copy-table";
import { sql } from "#platform/warehouse/sql";
import { definitionOf, findSource, lockSource } from "../source-records/read";
import { forgetPosition } from "../source-records/record";
import { letGo } from "./release";

/** A deleted source's events are listed with the imported files, where they can be removed. */
async function describeLeftEvents(
  { warehouse, catalog }: Stores,
  { generation, name, eventKeys, createdBy }: SourceRow,
): Promise<Prisma.EventImportCreateInput[]> {
  if (generation === null) return [];
  const events = await warehouse.countOnEveryShard(
    sql`events WHERE generation = ${generation} AND ${isVisible(warehouse, await catalog.read())}`,
  );
  return events > 0 ? [{ batch: generation, fileName: name, events, eventKeys, createdBy }] : [];
}

/** Its tags and events stay as they are, and a load under way publishes nothing. A lookup table goes with it. */
export async function deleteSource(
  stores: Stores,
  actor: Actor,
  reference: string,
  force = false,
): Promise<{ id: string }> {
  const found = await findSource(stores.db, reference);
  const catalog = await stores.catalog.read();
  const refuseInUse = async (db: Transaction): Promise<void> => {
    if (found.lookup === null) return;
    await refuseIfLookupInUse(db, await loadCatalogFor(actor, db, catalog), found.lookup);
  };
  // This is checked again in the transaction, but by then the origin has been released, which cannot be undone.
  await refuseInUse(stores.db);
  await letGo(stores, found, force);
  const left = await describeLeftEvents(stores, await findSource(stores.db, found.id));
  return changeCatalog(stores, async (transaction) => {
    await refuseInUse(transaction);
    const source = await lockSource(transaction, found.id);
    const copy = copyOf(source);
    if (copy) await retireAllocation(transaction, copy.version);
    if (copy?.links) await retireAllocation(transaction, copy.links.version);
    await forgetPosition(transaction, source);
    await transaction.eventImport.createMany({ data: left });
    await transaction.source.delete({ where: { id: source.id } });
    await recordAudit(transaction, actor, {
      action: "source.delete",
      subjectId: source.id,
      before: definitionOf(source),
    });
    return { id: source.id };
  });
}
