// From a table in the engine to a finished layer of tags and identifiers.

import { type Workbench, withWorkbench } from "#engine/layers/workbench";
import type { Catalog } from "#kernel/catalog/catalog";
import { type WriteContext, withoutProgress } from "#kernel/jobs/context";
import type { Source as SourceRow } from "#platform/db/generated/client";
import { type Sql, sql } from "#platform/warehouse/sql";
import { isCorralError } from "#shared/errors";
import { type Notice, notice } from "#shared/notices";
import { DEFAULT_ROWS_PER_CHUNK } from "#shared/origins";
import { type Key, keysSchema } from "#shared/source-tags";
import type { UsersMapping } from "#shared/sources";
import type { WarehouseTable } from "../../connectors/warehouse-table";
import { type Loaded, loadStaged } from "../../imports/load-staged";
import { readSpellings } from "../../imports/spellings";
import type { LoadOptions, Staged } from "../../imports/staged";
import { publishWithdrawals } from "../../imports/withdraw";
import { definitionOf } from "../../source-records/read";
import { findStakes, stakesOn } from "../../withdrawals/stakes";
import { Arrangement } from "./arrange";
import { type Field, planFields, planImport, tagNameOf, warnOfMapping } from "./fields";
import { type Input, planInputs } from "./inputs";
import { matchTable, setAside } from "./match-table";
import { type Selection, StagedTable } from "./stage-table";
import { surveyCopy } from "./survey";

const MOST_SLICES_FOR_CHUNKS = 20;

/** A key that has gone from the table is still this source's tag, and its old values must go too. */
function earlierKeys(catalog: Catalog, source: SourceRow, inputs: readonly Input[]): Key[] {
  return keysSchema.parse(source.knownKeys).filter(({ column, key }) => {
    const input = inputs.find((each) => each.form === "keyed" && each.column === column);
    return input && catalog.findTag(tagNameOf(input, key))?.source.id === source.id;
  });
}

export interface TableOptions extends Selection, LoadOptions {
  /** A FROM clause with each `user` whose row has too few or too many cells. */
  readonly misshapenUsers?: Sql | undefined;
}

async function stageTable(
  bench: Workbench,
  source: SourceRow,
  table: WarehouseTable,
  mapping: UsersMapping,
  options: TableOptions,
  isWanted: (tag: string) => boolean = () => true,
): Promise<Staged & { warnings: Notice[]; knownKeys: Key[] }> {
  const { catalog } = bench;
  const inputs = planInputs(table, mapping, catalog.workspace.timeZone);
  const copied = await new StagedTable(bench, table, inputs).run(options);
  const { match, country } = mapping;
  const matched =
    options.matched ?? (match && (await matchTable(bench, inputs, { ...match, country })));
  const survey = await surveyCopy(bench, table.label, inputs);
  const keys = [...survey.keys, ...earlierKeys(catalog, source, inputs)].filter(({ column, key }) =>
    inputs.some((input) => input.column === column && isWanted(tagNameOf(input, key))),
  );
  const fields = planFields(catalog, table.label, mapping, inputs, keys);

  const arrangement = new Arrangement(bench, fields, inputs);
  const chunks = Math.ceil(copied / (options.rowsPerChunk ?? DEFAULT_ROWS_PER_CHUNK));
  const measure = (): Promise<Set<Field>> =>
    arrangement.measure(survey.values, Math.min(chunks, MOST_SLICES_FOR_CHUNKS));
  const split = await measure().catch(async (error: unknown) => {
    if (!matched || !isCorralError(error) || error.code !== "source.severalValues") throw error;
    const users = await arrangement.findDisagreeing(survey.values);
    await setAside(bench, inputs, matched, users);
    const { user = "", tag = "" } = error.notice.params;
    survey.warnings.push(
      notice("match.conflicting", { users: await bench.countRows(users), user, tag }),
    );
    return measure();
  });
  const plan = {
    ...planImport(catalog, mapping, fields, split, survey.separator),
    hasStoredIds: !!matched,
  };
  const rows = await arrangement.stage(plan, survey.separator, options.misshapenUsers, matched);
  await bench.run(sql`DROP TABLE ${bench.table("copy")} SYNC`, { max_table_size_to_drop: 0 });

  const { dateOrder = options.dateOrder } = mapping;
  return {
    plan,
    rows,
    options: { ...options, dateOrder, country, matched },
    warnings: [...survey.warnings, ...warnOfMapping(source.id, mapping, plan)],
    knownKeys: fields.flatMap(({ input, keys: [key] }) =>
      key === undefined ? [] : [{ column: input.column, key }],
    ),
  };
}

export async function loadTable(
  bench: Workbench,
  source: SourceRow,
  table: WarehouseTable,
  mapping: UsersMapping,
  options: TableOptions,
): Promise<Loaded & { knownKeys: Key[] }> {
  const staged = await stageTable(bench, source, table, mapping, options);
  const loaded = await loadStaged(bench, staged.plan, staged.rows, staged.options);
  loaded.warnings.unshift(...staged.warnings);
  return { ...loaded, knownKeys: staged.knownKeys };
}

/** Reads only the tags that consent rules read, so that nothing else in the table can stand in the way. */
export async function withdrawFromTable(
  context: WriteContext,
  source: SourceRow,
  mapping: UsersMapping,
  open: (bench: Workbench) => Promise<{ table: WarehouseTable; options: TableOptions } | undefined>,
): Promise<void> {
  const { stores } = context;
  const catalog = await stores.catalog.read();
  const isRead = (tag: string): boolean => stakesOn(catalog, tag).length > 0;
  const tags = mapping.tags.filter((entry) =>
    entry.type === "column" ? isRead(entry.tag ?? entry.column) : findStakes(catalog).tags.size > 0,
  );
  if (tags.length === 0) return;
  await withWorkbench(withoutProgress(context), catalog, "scratch", async (bench) => {
    const opened = await open(bench);
    if (!opened) return;
    const narrowed = { ...mapping, tags, identifiers: [] };
    const staged = await stageTable(bench, source, opened.table, narrowed, opened.options, isRead);
    await readSpellings(bench, staged.plan.tags, staged.rows);
    const { type } = definitionOf(source).origin;
    await publishWithdrawals(bench, staged, { type, name: source.name, id: source.id });
  });
}
