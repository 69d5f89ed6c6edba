import { requireCountry } from "../../engine/identifiers/phones";
import { Workbench } from "../../engine/layers/workbench";
import { type Actor, requireScope } from "../../kernel/actor/actor";
import { withAllocation } from "../../kernel/allocations/draft";
import { recordAudit } from "../../kernel/audit/record";
import { loadCatalog } from "../../kernel/catalog/load";
import { defineJob, type JobContext, type JobDefinition } from "../../kernel/jobs/define";
import { startJob } from "../../kernel/jobs/enqueue";
import type { Stores } from "../../kernel/stores";
import { tidyLooseFiles } from "../../kernel/uploads/loose";
import { discardUploads } from "../../kernel/uploads/retention";
import type { Transaction } from "../../platform/db/types";
import { type ImportResult, type UserImport, userImportSchema } from "../../shared/imports";
import { notice } from "../../shared/notices";
import { type Publication, publishLayer } from "../publishing/publish";
import { remembering } from "../publishing/undo";
import { refuseIfChanged } from "./keep-identifiers";
import { type Loaded, loadStaged } from "./load-staged";
import { loadCombined } from "./long/load-combined";
import { keepRejectedRows } from "./rejections";
import { rollBackImportJob } from "./rollback/job";
import { checkNumbering, refuseTakenNumbers } from "./row-ids";
import { previewImportJob } from "./trial";
import { openUsers } from "./users-file";
import { publishWithdrawals, withdrawingIfStopped } from "./withdraw";

export type Addition = (
  transaction: Transaction,
  loaded: Pick<Loaded, "rejected" | "warnings">,
) => Promise<void>;

/** `alongside` commits together with the new data. */
export async function publishImport(
  context: JobContext,
  { newLayer, rows, rejected, rejectedFile, warnings }: Loaded,
  {
    replace,
    source,
    quality,
    mustBeNew,
  }: Omit<Publication, "newLayer"> & { readonly mustBeNew?: boolean | undefined },
  alongside?: Addition,
): Promise<ImportResult> {
  const { jobId, actor, stores } = context;
  context.progress(0.97, notice("import.publishing"));
  try {
    return await publishLayer(
      context,
      { newLayer, replace, source, quality },
      async (transaction, published, doubts) => {
        if (rejectedFile) await keepRejectedRows(transaction, jobId, rejectedFile);
        const figures = { rows, users: newLayer.users, rejected, ...published };
        await recordAudit(transaction, actor, {
          action: "import.publish",
          subjectType: "job",
          subjectId: jobId,
          after: { ...figures, source, replace },
        });
        await alongside?.(transaction, { rejected, warnings });
        if (mustBeNew) refuseTakenNumbers(newLayer.users - published.newUsers);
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
  alongside?: Addition,
  quality: Publication["quality"] = input.override ? "override" : undefined,
): Promise<ImportResult> {
  const { stores, signal, progress } = context;
  // Whoever retries the job need not be whoever started it.
  if (input.override) requireScope(context.actor, "data:write");
  const catalog = await stores.catalog.read();
  const opened = await openUsers(stores, catalog, input, { signal, isThorough: true });
  const { file } = opened;

  return withAllocation(stores, "segment", async (allocation) => {
    const bench = new Workbench(stores, catalog, allocation, signal, progress);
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
        { replace: input.replace, mustBeNew, source, quality },
        async (transaction, outcome) => {
          if (input.addIdentifiers)
            refuseIfChanged(await loadCatalog(transaction, catalog), plan.identifiers, allocation);
          // The file still has the rows of the erased.
          if (loaded.erasedRows > 0) await discardUploads(transaction, { id: file.upload.id });
          await alongside?.(transaction, outcome);
        },
      ).finally(() => tidyLooseFiles(stores));
    }
    return withdrawingIfStopped(load, () => publishWithdrawals(context, bench, staged, source));
  });
}

export const importUsersJob = defineJob({
  kind: "import-users",
  lane: "bulk",
  scope: "imports:write",
  input: userImportSchema,
  run: (context, input) => importUsers(remembering(context), input),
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
