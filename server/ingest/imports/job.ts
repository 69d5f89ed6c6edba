import { requireCountry } from "#engine/identifiers/phones";
import type { Terms } from "#engine/layers/outcome";
import { withWorkbench } from "#engine/layers/workbench";
import { type Actor, requireScope } from "#kernel/actor/actor";
import { recordAudit } from "#kernel/audit/record";
import type { Catalog } from "#kernel/catalog/catalog";
import type { JobContext } from "#kernel/jobs/context";
import { defineJob, type JobDefinition } from "#kernel/jobs/define";
import { startJob } from "#kernel/jobs/enqueue";
import type { Stores } from "#kernel/stores";
import { tidyLooseFiles } from "#kernel/uploads/loose";
import { discardUploads } from "#kernel/uploads/retention";
import type { Transaction } from "#platform/db/types";
import { type ImportResult, type UserImport, userImportSchema } from "#shared/imports";
import { notice } from "#shared/notices";
import { type Conclusion, publishLayer } from "../publishing/publish";
import { NeedsCare, publishSmall } from "../publishing/publish-small";
import { refuseIfChanged } from "./keep-identifiers";
import { loadCombined } from "./load-combined";
import { loadSmall, type SmallFile } from "./load-small";
import { invertWritten, type Loaded, warnOfMatching, writeStaged } from "./load-staged";
import { changesNobody, finishUnmatched } from "./match-nobody";
import { keepingUnmatched } from "./match-report";
import { readWritten } from "./read-written";
import { keepRejectedRows } from "./rejections";
import { rollBackImportJob } from "./rollback/job";
import { checkNumbering, refuseTakenNumbers } from "./row-ids";
import { previewImportJob } from "./trial";
import { openUsers } from "./users-file";
import { publishWithdrawals, withdrawingIfStopped } from "./withdraw";

export type Addition = (
  transaction: Transaction,
  loaded: Pick<Loaded, "rejected" | "warnings">,
  before: Catalog,
) => Promise<void>;

/** `alongside` commits together with the new data. */
export async function publishImport(
  context: JobContext,
  loaded: Loaded | SmallFile,
  { mustBeNew, ...terms }: Terms & { readonly mustBeNew?: boolean | undefined },
  alongside?: Addition,
): Promise<ImportResult> {
  const { jobId, actor, stores } = context;
  const { rows, rejected, rejectedFile, warnings, report } = loaded;
  const { source, replace } = terms;
  const users = "load" in loaded ? loaded.load.codes.length : loaded.newLayer.users;
  const conclude: Conclusion<ImportResult> = async (
    transaction,
    { newUsers, tags, before, warnings: doubts },
  ) => {
    if (rejectedFile) await keepRejectedRows(transaction, jobId, rejectedFile);
    const figures = { rows, users, rejected, newUsers, tags, ...report?.figures };
    await recordAudit(transaction, actor, {
      action: "import.publish",
      subjectType: "job",
      subjectId: jobId,
      after: { ...figures, source, replace },
    });
    await alongside?.(transaction, { rejected, warnings }, before);
    if (mustBeNew) refuseTakenNumbers(users - newUsers);
    return { ...figures, warnings: [...doubts, ...warnings] };
  };
  context.progress(0.97, notice("import.publishing"));
  try {
    return await keepingUnmatched(report, (keep) => {
      const keeping: Conclusion<ImportResult> = async (transaction, published) => {
        await keep(transaction);
        return conclude(transaction, published);
      };
      return "load" in loaded
        ? publishSmall(context, loaded.load, terms, keeping)
        : publishLayer(context, { ...terms, newLayer: loaded.newLayer }, keeping);
    });
  } catch (error) {
    if (rejectedFile) await stores.files.remove(rejectedFile.key);
    throw error;
  }
}

/** A consent rule or an erasure may come between a small file's being read and its being published. */
function unlessCareIsNeeded(error: unknown): undefined {
  if (!(error instanceof NeedsCare)) throw error;
}

export async function importUsers(
  context: JobContext,
  input: UserImport,
  {
    alongside,
    isUndoable,
    hasStoredIds,
    quality = input.override ? "override" : undefined,
  }: Pick<Terms, "isUndoable" | "quality"> & { alongside?: Addition; hasStoredIds?: boolean } = {},
): Promise<ImportResult> {
  const { stores, signal } = context;
  // Checked again, since whoever retries the job need not be whoever started it.
  if (input.override) requireScope(context.actor, "data:write");
  const catalog = await stores.catalog.read();
  const opened = await openUsers(stores, catalog, input, {
    signal,
    isThorough: true,
    hasStoredIds,
  });
  const { file } = opened;
  const terms = {
    replace: input.replace,
    source: { type: "file", name: file.upload.fileName },
    quality,
    isUndoable,
  };
  const small = await loadSmall(context, catalog, opened, input);
  const result =
    small && (await publishImport(context, small, terms, alongside).catch(unlessCareIsNeeded));
  if (result) return result;

  return withWorkbench(context, catalog, "segment", async (bench) => {
    const staged = await opened.stage(bench);
    const { plan, rows, options, shapes } = staged;
    const { digest, mustBeNew } = (await checkNumbering(bench, staged, input)) ?? {};
    const source = { ...terms.source, ...(digest && { digest }) };

    function publish(loaded: Loaded | SmallFile): Promise<ImportResult> {
      return publishImport(
        context,
        loaded,
        { ...terms, mustBeNew, source },
        async (transaction, outcome, before) => {
          if (input.addIdentifiers) refuseIfChanged(before, plan.identifiers);
          // The uploaded file still has the rows of erased users, so it is removed.
          if (loaded.erasedRows > 0) await discardUploads(transaction, { id: file.upload.id });
          await alongside?.(transaction, outcome, before);
        },
      ).finally(() => tidyLooseFiles(stores));
    }
    async function load(): Promise<ImportResult> {
      if (options.matched && changesNobody(bench, staged)) {
        const { report } = options.matched;
        const warnings = [...plan.warnings, ...warnOfMatching(bench, staged)];
        return finishUnmatched(context, report, file.upload.id, { tags: [], warnings });
      }
      if (shapes) return publish(await loadCombined(bench, plan, rows, options, shapes));
      const written = await writeStaged(bench, plan, rows, options);
      const few = await readWritten(bench, written);
      const published = few && (await publish(few).catch(unlessCareIsNeeded));
      return published ?? publish(await invertWritten(bench, written));
    }
    return withdrawingIfStopped(load, () => publishWithdrawals(bench, staged, source));
  });
}

const importUsersJob = defineJob({
  kind: "import-users",
  lane: "bulk",
  scope: "imports:write",
  input: userImportSchema,
  run: (context, input) => importUsers(context, input, { isUndoable: true }),
});

export const importJobs: readonly JobDefinition[] = [
  importUsersJob,
  previewImportJob,
  rollBackImportJob,
];

/** Refuses at once whatever the file's first rows already show to be wrong. */
export async function startUserImport(
  stores: Stores,
  actor: Actor,
  input: UserImport,
  job: JobDefinition<typeof userImportSchema> = importUsersJob,
): Promise<{ jobId: string }> {
  if (input.override) requireScope(actor, "data:write");
  const { file } = await openUsers(stores, await stores.catalog.read(), input);
  if (input.country !== undefined) requireCountry(input.country);
  return startJob(stores, actor, job, input, file.upload.fileName);
}
