import { type Batch, withBatch } from "#engine/event-store/batches";
import { keepNames } from "#engine/event-store/names";
import { requireCountry } from "#engine/identifiers/phones";
import { type Workbench, withWorkbench } from "#engine/layers/workbench";
import type { Actor } from "#kernel/actor/actor";
import { recordAudit } from "#kernel/audit/record";
import type { JobContext } from "#kernel/jobs/context";
import { defineJob } from "#kernel/jobs/define";
import { startJob } from "#kernel/jobs/enqueue";
import { Overtaken, retryIfOvertaken } from "#kernel/jobs/overtaken";
import type { Stores } from "#kernel/stores";
import { removeLooseFiles } from "#kernel/uploads/loose";
import { discardUploads } from "#kernel/uploads/retention";
import { toStorableText } from "#platform/db/json";
import type { Transaction } from "#platform/db/types";
import { sql } from "#platform/warehouse/sql";
import { requireTimeZone } from "#platform/warehouse/time-zone";
import { CorralError } from "#shared/errors";
import { type EventImport, type EventImportResult, eventImportSchema } from "#shared/events";
import { type Notice, notice } from "#shared/notices";
import { type OpenOptions, openTableFile, type TableFile } from "../../formats/file";
import { warnOfFooter } from "../../imports/footer";
import { recogniseExport } from "../../imports/known-exports";
import { repairWarnings } from "../../imports/load-staged";
import { writeNewUsers } from "../../imports/match-new-users";
import { finishUnmatched } from "../../imports/match-nobody";
import { checkMatch } from "../../imports/match-refusals";
import { keepingUnmatched } from "../../imports/match-report";
import { matchStaged } from "../../imports/match-staged";
import { keepRejectedRows, storeRejectedRows } from "../../imports/rejections";
import { stageFile } from "../../imports/stage-file";
import { publishLayer } from "../../publishing/publish";
import { acceptedRows, parseRows, refuseIfAllRejected, surveyNames } from "./parse";
import { type EventPlan, ITEM_SEPARATOR, planEventColumns } from "./plan";
import { codeUsers, writeEvents, writeUsers } from "./write";

/** Changes whenever a file's events are added or removed, and with them what counts as stored already. */
async function stateOfImports(db: Transaction): Promise<string> {
  const { _count } = await db.eventImport.aggregate({ _count: { batch: true, removedAt: true } });
  return `${_count.batch} ${_count.removedAt}`;
}

async function warnOfFuture(bench: Workbench): Promise<Notice[]> {
  const found = await bench.row<{ rows: number; latest: string }>(sql`
    SELECT count() AS rows, toString(toDate(max(time))) AS latest FROM ${acceptedRows(bench)}
    WHERE time > now() + INTERVAL 1 DAY`);
  return found.rows > 0 ? [notice("event.inFuture", found)] : [];
}

async function openEvents(
  stores: Stores,
  input: EventImport,
  opening?: OpenOptions,
): Promise<{ file: TableFile; plan: EventPlan }> {
  checkMatch(await stores.catalog.read(), input);
  const file = await openTableFile(stores, { ...input, multiSeparator: ITEM_SEPARATOR }, opening);
  const { head, lists, format } = file;
  const plan = planEventColumns(head.columns, { ...input, lists, isSparse: format === "json" });
  return { file, plan };
}

async function load(
  context: JobContext,
  bench: Workbench,
  input: EventImport,
  batch: Batch,
  earlierImports: string,
): Promise<EventImportResult> {
  const { jobId } = context;
  const { stores, catalog, signal, progress, actor } = bench;

  const { file, plan: filePlan } = await openEvents(stores, input, { signal, isThorough: true });
  const { match, country } = input;
  const plan = { ...filePlan, isMatched: !!match };
  const ownZone = input.timeZone ? undefined : recogniseExport(plan.names).timeZone;
  const timeZone = await requireTimeZone(
    stores.warehouse,
    input.timeZone ?? ownZone ?? catalog.workspace.timeZone,
  );

  const reading = notice("import.readingFile");
  const rows = await stageFile(bench, filePlan, file, (share) => progress(0.3 * share, reading));
  if (rows === 0) throw new CorralError("import.noRows");
  const matched = match && (await matchStaged(bench, filePlan, rows, { ...match, country }));
  const report = matched?.report;
  progress(0.3, notice("event.parsing"));
  const parsed = await parseRows(bench, plan, rows, timeZone, file.conventions, matched);
  const { rejections, accepted, rejected, reasons, warnings: ofParsing } = parsed;
  refuseIfAllRejected(parsed);
  if (report && accepted === 0) {
    const nothing = { events: 0, duplicates: 0, warnings: [...report.warnings, ...ofParsing] };
    return finishUnmatched(context, report, file.upload.id, nothing);
  }
  const names = await surveyNames(bench);

  progress(0.55, notice("import.findingUsers"));
  const users = await codeUsers(bench);
  const events = await writeEvents(bench, batch.number, { ...input, users, rows: accepted });
  const newLayer =
    (await writeNewUsers(bench, matched, batch.number)) ?? (await writeUsers(bench, batch.number));

  const { titleRows } = file.head;
  const duplicates = accepted - events;
  const warnings = [
    ...(titleRows > 0 ? [notice("import.titleRows", { rows: titleRows })] : []),
    ...(await warnOfFooter(bench, rows)),
    ...(ownZone && ownZone !== catalog.workspace.timeZone
      ? [notice("event.exportZone", { timeZone: ownZone })]
      : []),
    ...plan.warnings,
    ...(report?.warnings ?? []),
    ...ofParsing,
    ...reasons,
    ...(await repairWarnings(bench)),
    ...(await warnOfFuture(bench)),
    ...(duplicates > 0 ? [notice("event.duplicates", { rows: duplicates })] : []),
  ];
  const rejectedKey = rejected > 0 ? await storeRejectedRows(bench, plan) : undefined;
  const source = { type: "file", name: file.upload.fileName };
  progress(0.97, notice("import.publishing"));
  return keepingUnmatched(report, (keep) =>
    publishLayer(bench, { newLayer, replace: false, source }, async (transaction, { newUsers }) => {
      if ((await stateOfImports(transaction)) !== earlierImports) throw new Overtaken();
      await batch.commit(transaction);
      await keepNames(transaction, names);
      await transaction.eventImport.create({
        data: {
          batch: batch.number,
          fileName: toStorableText(source.name),
          events,
          eventKeys: names.map(({ key }) => key),
          createdBy: actor.name,
        },
      });
      if (rejectedKey)
        await keepRejectedRows(transaction, jobId, { key: rejectedKey, columns: plan.names });
      await keep(transaction);
      // The file still has the rows of the erased.
      if (report?.erasedRows || rejections.some(({ problem }) => problem === "erased")) {
        await discardUploads(transaction, { id: file.upload.id });
      }
      const figures = { rows, users, newUsers, events, duplicates, rejected, ...report?.figures };
      await recordAudit(transaction, actor, {
        action: "events.import",
        subjectType: "job",
        subjectId: jobId,
        after: { ...figures, source },
      });
      return { ...figures, warnings };
    }),
  ).catch(async (error: unknown) => {
    if (rejectedKey) await stores.files.remove(rejectedKey);
    throw error;
  });
}

export async function importEvents(
  context: JobContext,
  input: EventImport,
): Promise<EventImportResult> {
  const { stores, signal } = context;
  const attempt = (): Promise<EventImportResult> =>
    withBatch(stores, "import", signal, async (batch) => {
      const earlierImports = await stateOfImports(stores.db);
      return withWorkbench(context, await stores.catalog.read(), "segment", (bench) =>
        load(context, bench, input, batch, earlierImports),
      );
    });
  return retryIfOvertaken(stores, attempt).finally(() => removeLooseFiles(stores));
}

export const importEventsJob = defineJob({
  kind: "import-events",
  lane: "bulk",
  scope: "imports:write",
  input: eventImportSchema,
  run: importEvents,
});

/** Refuses at once whatever the file's first rows already show to be wrong. */
export async function startEventImport(
  stores: Stores,
  actor: Actor,
  input: EventImport,
): Promise<{ jobId: string }> {
  const { file } = await openEvents(stores, input);
  if (input.timeZone !== undefined) await requireTimeZone(stores.warehouse, input.timeZone);
  if (input.country !== undefined) requireCountry(input.country);
  return startJob(stores, actor, importEventsJob, input, file.upload.fileName);
}
