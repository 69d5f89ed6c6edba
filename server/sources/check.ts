import type { Catalog } from "../catalog/catalog";
import { requireCountry } from "../identifiers/phones";
import type { SourceDefinition } from "../shared/sources";
import type { Stores } from "../stores";
import { planFields, planImport } from "./fields";
import { type Input, planInputs, requireColumn } from "./inputs";
import { openTable, type WarehouseTable } from "./table";

/** Refuses whatever the table's columns, as they are now, already show to be wrong. No row is read. */
export async function checkSource(
  stores: Stores,
  catalog: Catalog,
  { origin, mapping }: Omit<SourceDefinition, "name">,
): Promise<{ table: WarehouseTable; inputs: Input[] }> {
  const table = await openTable(stores, origin);
  const inputs = planInputs(table, mapping, catalog.workspace.timeZone);
  if (origin.latest !== undefined) requireColumn(table, origin.latest, "latest");
  if (mapping.country !== undefined) requireCountry(mapping.country);
  planImport(
    catalog,
    mapping,
    planFields(catalog, table.label, mapping, inputs, []),
    new Set(),
    "|",
  );
  return { table, inputs };
}
