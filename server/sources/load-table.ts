// From a table in the engine to a finished version of tags and identifiers.
import type { Catalog } from "../catalog/catalog";
import type { Source as SourceRow } from "../db/generated/client";
import { type Loaded, type LoadOptions, loadStaged } from "../imports/load-staged";
import type { Workbench } from "../segments/workbench";
import { DEFAULT_ROWS_PER_CHUNK } from "../shared/origins";
import type { UsersMapping } from "../shared/sources";
import { sql } from "../warehouse/sql";
import { Arrangement } from "./arrange";
import { type Selection, TableCopy } from "./copy";
import { type Key, keysSchema, planFields, planImport, tagNameOf, warnOfMapping } from "./fields";
import { type Input, planInputs } from "./inputs";
import { surveyCopy } from "./survey";
import type { WarehouseTable } from "./table";

const MOST_SLICES_FOR_CHUNKS = 20;

/** A key that has gone from the table is still this source's tag, and its old values must go too. */
function earlierKeys(catalog: Catalog, source: SourceRow, inputs: readonly Input[]): Key[] {
  return keysSchema.parse(source.knownKeys).filter(({ column, key }) => {
    const input = inputs.find((each) => each.form === "keyed" && each.column === column);
    return input && catalog.findTag(tagNameOf(input, key))?.source.id === source.id;
  });
}

export async function loadTable(
  bench: Workbench,
  source: SourceRow,
  table: WarehouseTable,
  mapping: UsersMapping,
  options: Selection & LoadOptions,
): Promise<Loaded & { knownKeys: Key[] }> {
  const { catalog } = bench;
  const inputs = planInputs(table, mapping, catalog.workspace.timeZone);
  const copied = await new TableCopy(bench, table, inputs).run(options);
  const survey = await surveyCopy(bench, table.label, inputs);
  const keys = [...survey.keys, ...earlierKeys(catalog, source, inputs)];
  const fields = planFields(catalog, table.label, mapping, inputs, keys);

  const arrangement = new Arrangement(bench, fields, inputs);
  const chunks = Math.ceil(copied / (options.rowsPerChunk ?? DEFAULT_ROWS_PER_CHUNK));
  const split = await arrangement.measure(survey.values, Math.min(chunks, MOST_SLICES_FOR_CHUNKS));
  const plan = planImport(catalog, mapping, fields, split, survey.separator);
  const rows = await arrangement.stage(plan, survey.separator);
  await bench.run(sql`DROP TABLE ${bench.table("copy")} SYNC`, { max_table_size_to_drop: 0 });

  const { dateOrder = options.dateOrder, country } = mapping;
  const loaded = await loadStaged(bench, plan, rows, { ...options, dateOrder, country });
  loaded.warnings.unshift(...survey.warnings, ...warnOfMapping(source.id, mapping, plan));
  const knownKeys = fields.flatMap(({ input, keys: [key] }) =>
    key === undefined ? [] : [{ column: input.column, key }],
  );
  return { ...loaded, knownKeys };
}
