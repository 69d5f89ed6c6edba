import { requireCountry } from "#engine/identifiers/phones";
import type { Publication } from "#engine/layers/outcome";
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
import { publishLayer } from "../publishing/publish";
import { refuseIfChanged } from "./keep-identifiers";
import { loadCombined } from "./load-combined";
import { type Loaded, loadStaged } from "./load-staged";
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
  { newLayer, rows, rejected, rejectedFile, warnings }: Loaded,
  {
    mustBeNew,
    ...publication
  }: Omit<Publication, "newLayer"> & { readonly mustBeNew?: boolean | undefined },
  alongside?: Addition,
): Promise<ImportResult> {
  const { jobId, actor, stores } = context;
  const { source, replace } = publication;
  context.progress(0.97, notice("import.publishing"));
  try {
    return await publishLayer(
      context,
      { ...publication, newLayer },
      async (transaction, { newUsers, tags, before, warnings: doubts }) => {
        if (rejectedFile) await keepRejectedRows(transaction, jobId, rejectedFile);
        const figures = { rows, users: newLayer.users, rejected, newUsers, tags };
        await recordAudit(transaction, actor, {
          action: "import.publish",
          subjectType: "job",
          subjectId: jobId,
          after: { ...figures, source, replace },
        });
        await alongside?.(transaction, { rejected, warnings }, before);
        if (mustBeNew) refuseTakenNumbers(newLayer.users - newUsers);
        return { ...figures, warnings: [...doubts, ...warnings] };
      },
    );
  } catch (error) {
    if (rejectedFile) await stores.files.remove(rejectedFile.key);
    throw error;
  }
}

export async function importUsers(
  context: JobContext,
  input: UserImport,
  {
    alongside,
    isUndoable,
    quality = input.override ? "override" : undefined,
  }: Pick<Publication, "isUndoable" | "quality"> & { alongside?: Addition } = {},
): Promise<ImportResult> {
  const { stores, signal } = context;
  // Checked again, since whoever retries the job need not be whoever started it.
  if (input.override) requireScope(context.actor, "data:write");
  const catalog = await stores.catalog.read();
  const opened = await openUsers(stores, catalog, input, { signal, isThorough: true });
  const { file } = opened;

  return withWorkbench(context, catalog, "segment", async (bench) => {
    const staged = await opened.stage(bench);
    const { plan, rows, options, shapes } = staged;
    const { digest, mustBeNew } = (await checkNumbering(bench, staged, input)) ?? {};
    const source = { type: "file", name: file.upload.fileName, ...(digest && { digest }) };

    async function load(): Promise<ImportResult> {
      const loaded = await (shapes
        ? loadCombined(bench, plan, rows, options, shapes)
        : loadStaged(bench, plan, rows, options));
      return publishImport(
        context,
        loaded,
        { replace: input.replace, mustBeNew, source, quality, isUndoable },
        async (transaction, outcome, before) => {
          if (input.addIdentifiers) refuseIfChanged(before, plan.identifiers);
          // The uploaded file still has the rows of erased users, so it is removed.
          if (loaded.erasedRows > 0) await discardUploads(transaction, { id: file.upload.id });
          await alongside?.(transaction, outcome, before);
        },
      ).finally(() => tidyLooseFiles(stores));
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
