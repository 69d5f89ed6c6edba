// The lookup tables that files have filled.
import type { Actor } from "#kernel/actor/actor";
import { retireAllocation } from "#kernel/allocations/draft";
import { recordAudit } from "#kernel/audit/record";
import { changeCatalog } from "#kernel/catalog/change";
import { loadCatalogFor } from "#kernel/catalog/load";
import type { Stores } from "#kernel/stores";
import { refuseIfLookupInUse } from "#library/lineage/refusals";
import { copyOf } from "#platform/warehouse/copy-table";
import { CorralError } from "#shared/errors";
import type { LookupFiles } from "#shared/lookups";
import { refuseNameOfSource } from "./replace";

export async function listLookupFiles({ db }: Stores): Promise<LookupFiles> {
  const files = await db.lookupFile.findMany({ orderBy: { name: "asc" } });
  return {
    lookups: files.map((file) => ({
      ...file,
      key: copyOf(file)?.lookupKey ?? "",
      loadedAt: file.loadedAt.toISOString(),
    })),
  };
}

export async function deleteLookupFile(
  stores: Stores,
  actor: Actor,
  table: string,
): Promise<{ table: string }> {
  const earlier = await stores.catalog.read();
  return changeCatalog(stores, async (transaction) => {
    await refuseNameOfSource(transaction, table);
    const catalog = await loadCatalogFor(actor, transaction, earlier);
    const lookup = catalog.workspace.lookups.get(table);
    if (!lookup) throw new CorralError("lookup.notFound", { table });
    await refuseIfLookupInUse(transaction, catalog, table);
    const { fileName, rows } = await transaction.lookupFile.delete({ where: { name: table } });
    await retireAllocation(transaction, lookup.copy.version);
    await recordAudit(transaction, actor, {
      action: "lookup.delete",
      subjectId: table,
      before: { name: table, key: lookup.key, fileName, rows },
    });
    return { table };
  });
}
