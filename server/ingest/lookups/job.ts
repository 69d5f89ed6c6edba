// A file becomes a copy, as a source's rows do, so rules, analyses and metrics read both alike.
import { warnOfMissedKeys } from "#engine/counts/lookup-keys";
import { type Workbench, withWorkbench } from "#engine/layers/workbench";
import { toProperty } from "#engine/rules/conditions/event-filter";
import type { Actor } from "#kernel/actor/actor";
import { keepAllocation, retireAllocation } from "#kernel/allocations/draft";
import { recordAudit } from "#kernel/audit/record";
import { finishByChangingCatalog } from "#kernel/catalog/change";
import { loadCatalog } from "#kernel/catalog/load";
import { type Lookup, toLookup } from "#kernel/catalog/lookups";
import type { JobContext } from "#kernel/jobs/context";
import { defineJob } from "#kernel/jobs/define";
import { startJob } from "#kernel/jobs/enqueue";
import type { Stores } from "#kernel/stores";
import { toStorableText } from "#platform/db/json";
import { CorralError } from "#shared/errors";
import {
  LOOKUP_LIMITS,
  type LookupImport,
  type LookupImportResult,
  lookupImportSchema,
} from "#shared/lookups";
import { type Notice, notice } from "#shared/notices";
import { foldHeading } from "#shared/text";
import { ITEM_SEPARATOR } from "../events/import/plan";
import { type OpenOptions, openTableFile, type TableFile } from "../formats/file";
import { warnOfFooter } from "../imports/footer";
import { stageFile } from "../imports/stage-file";
import { mirrorLookup } from "../sources/copies/mirror";
import { readColumns } from "./cells";
import { type LookupPlan, planLookup } from "./plan";
import { refuseLostColumns, refuseLostZeros, refuseNameOfSource } from "./replace";
import { checkRows, writeCopy } from "./write";

const MOST_EVENT_NAMES_TRIED = 5;

async function openLookup(
  stores: Stores,
  input: LookupImport,
  opening?: OpenOptions,
): Promise<{ file: TableFile; plan: LookupPlan }> {
  await refuseNameOfSource(stores.db, input.name);
  const file = await openTableFile(stores, { ...input, multiSeparator: ITEM_SEPARATOR }, opening);
  if (file.upload.bytes > LOOKUP_LIMITS.fileBytes)
    throw new CorralError("lookup.tooLarge", { what: "bytes", limit: LOOKUP_LIMITS.fileBytes });
  return { file, plan: planLookup(file, input) };
}

/** A property that has the key's name is most likely the one that will be looked up. */
async function tryOnEvents(
  { stores, catalog, options }: Workbench,
  lookup: Lookup,
): Promise<Notice[]> {
  const alike = [...catalog.workspace.events.names.values()].flatMap((filter) => {
    const found = filter.properties.filter(
      ({ name }) => foldHeading(name) === foldHeading(lookup.key),
    );
    return found.length > 0 ? { filter, property: toProperty(lookup.key, found), lookup } : [];
  });
  const found: Notice[][] = [];
  for (const keyed of alike.slice(0, MOST_EVENT_NAMES_TRIED))
    found.push(await warnOfMissedKeys(stores, catalog, keyed, options));
  // One event that has the keys is enough, since another may mean something else by the same name.
  const near = found.flat().filter(({ code }) => code === "lookup.nearMisses");
  const isUseless = found.every((warnings) => warnings.length > 0);
  return (near.length === 0 && isUseless ? found.flat() : near).slice(0, 1);
}

async function load(bench: Workbench, input: LookupImport): Promise<LookupImportResult> {
  const { stores, actor, signal, progress } = bench;
  const { name } = input;
  const { file, plan } = await openLookup(stores, input, { signal, isThorough: true });
  const reading = notice("import.readingFile");
  const rows = await stageFile(bench, plan, file, (share) => progress(0.3 * share, reading));
  if (rows === 0) throw new CorralError("import.noRows");
  if (rows > LOOKUP_LIMITS.rows)
    throw new CorralError("lookup.tooLarge", { what: "rows", limit: LOOKUP_LIMITS.rows });
  const ofRows = await checkRows(bench, plan, rows);
  const replaced = bench.catalog.workspace.lookups.get(name);
  const read = await readColumns(bench, plan, rows, file.conventions, replaced?.copy.columns);

  progress(0.6, notice("lookup.writing"));
  const { copy, keys } = await writeCopy(bench, plan, read.columns, rows);
  const lookup = toLookup(name, plan.key.name, copy);
  if (!input.force) await refuseLostZeros(bench, lookup);
  await mirrorLookup(stores.warehouse, copy, 0, signal);
  const { titleRows } = file.head;
  const warnings = [
    ...(titleRows > 0 ? [notice("import.titleRows", { rows: titleRows })] : []),
    ...(await warnOfFooter(bench, rows)),
    ...plan.warnings,
    ...ofRows,
    ...(copy.rows > keys ? [notice("lookup.repeatedRows", { rows: copy.rows - keys })] : []),
    ...read.warnings,
    ...(await tryOnEvents(bench, lookup)),
  ];

  progress(0.97, notice("import.publishing"));
  return finishByChangingCatalog(bench, async (transaction) => {
    await refuseNameOfSource(transaction, name);
    const catalog = await loadCatalog(transaction, bench.catalog);
    await refuseLostColumns(transaction, catalog, lookup);
    const earlier = catalog.workspace.lookups.get(name)?.copy;
    if (earlier) await retireAllocation(transaction, earlier.version);
    await keepAllocation(transaction, bench.allocation, 0);
    const fileName = toStorableText(file.upload.fileName);
    const data = { copy, rows: keys, fileName, createdBy: actor.name, loadedAt: new Date() };
    await transaction.lookupFile.upsert({
      where: { name },
      create: { name, ...data },
      update: data,
    });
    await transaction.workspace.updateMany({ data: { publishedAt: data.loadedAt } });
    await recordAudit(transaction, actor, {
      action: "lookup.import",
      subjectId: name,
      before: earlier && { name, key: earlier.lookupKey, columns: earlier.columns },
      after: { name, key: lookup.key, columns: copy.columns, fileName, rows: keys },
    });
    return { name, rows, keys, columns: copy.columns, warnings };
  });
}

export async function importLookup(
  context: JobContext,
  input: LookupImport,
): Promise<LookupImportResult> {
  const catalog = await context.stores.catalog.read();
  return withWorkbench(context, catalog, "copy", (bench) => load(bench, input));
}

export const importLookupJob = defineJob({
  kind: "import-lookup",
  lane: "bulk",
  scope: "imports:write",
  input: lookupImportSchema,
  run: importLookup,
});

/** Refuses at once whatever the file's first rows already show to be wrong. */
export async function startLookupImport(
  stores: Stores,
  actor: Actor,
  input: LookupImport,
): Promise<{ jobId: string }> {
  const { file } = await openLookup(stores, input);
  return startJob(stores, actor, importLookupJob, input, file.upload.fileName);
}
