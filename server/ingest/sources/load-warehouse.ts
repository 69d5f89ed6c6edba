import { type Workbench, withWorkbench } from "#engine/layers/workbench";
import type { JobContext } from "#kernel/jobs/context";
import type { Stores } from "#kernel/stores";
import type { Source as SourceRow } from "#platform/db/generated/client";
import type { ImportResult } from "#shared/imports";
import { countLeftOut } from "#shared/matching";
import type { OriginOf } from "#shared/origins";
import type { UsersMapping } from "#shared/sources";
import { findLatest, type Latest } from "../connectors/latest-partition";
import type { Placeholders } from "../connectors/placeholders";
import type { WarehouseTable } from "../connectors/warehouse-table";
import { publishImport } from "../imports/job";
import { withdrawingIfStopped } from "../imports/withdraw";
import { passWarehouseTable } from "../quality/table-gate";
import { type Load, recordLoad } from "../source-records/record";
import { checkWarehouseSource } from "./check";
import { requireReady } from "./origins/ready";
import { loadTable, withdrawFromTable } from "./tables/load-table";

/** Settled once, so that the partition which the check was asked about is the one that is read. */
export async function findReadyRows(
  stores: Stores,
  table: WarehouseTable,
  origin: OriginOf<"warehouse">,
  placeholders: Placeholders,
  signal?: AbortSignal,
): Promise<Latest | undefined> {
  const latest =
    origin.latest === undefined
      ? undefined
      : await findLatest(stores, table, origin.latest, signal);
  await requireReady(stores, origin.ready, {
    ...placeholders,
    ...(latest && { latest: latest.text }),
  });
  return latest;
}

export async function loadWarehouse(
  context: JobContext,
  source: SourceRow,
  origin: OriginOf<"warehouse">,
  mapping: UsersMapping,
  load: Load,
): Promise<ImportResult> {
  const { stores, signal } = context;
  const catalog = await stores.catalog.read();
  const table = await checkWarehouseSource(stores, catalog, origin, mapping);
  const latest = await findReadyRows(stores, table, origin, load.placeholders, signal);
  const options = { latest, rowsPerChunk: origin.rowsPerChunk, decimalMark: "." } as const;

  async function loadInto(bench: Workbench): Promise<ImportResult> {
    const { placeholders } = load;
    const judged = await passWarehouseTable(
      bench,
      source,
      { table, latest },
      { mapping, placeholders },
    );
    const { knownKeys, ...loaded } = await loadTable(bench, source, judged.table, mapping, {
      ...options,
      latest: judged.latest,
      replace: mapping.replace,
    });
    loaded.warnings.unshift(...judged.passage.warnings);
    const publication = {
      replace: mapping.replace,
      source: { type: origin.type, name: table.label, id: source.id },
    };
    return publishImport(context, loaded, publication, async (transaction) => {
      const rejected = loaded.rejected + countLeftOut(loaded.report?.figures ?? {});
      const outcome = { ...loaded, rejected, data: { knownKeys } };
      await recordLoad(transaction, source, load, loaded.rows, outcome);
      await judged.passage.commit(transaction);
    });
  }
  return withdrawingIfStopped(
    () => withWorkbench(context, catalog, "segment", loadInto),
    () => withdrawFromTable(context, source, mapping, async () => ({ table, options })),
  );
}
