import { Readable } from "node:stream";
import { stringify } from "csv-stringify/sync";
import { sumBy } from "es-toolkit";
import { z } from "zod";
import { type Workbench, withWorkbench } from "#engine/layers/workbench";
import { type Actor, requireScope } from "#kernel/actor/actor";
import { recordAudit } from "#kernel/audit/record";
import { loadCatalog } from "#kernel/catalog/load";
import type { JobContext } from "#kernel/jobs/context";
import { defineJob } from "#kernel/jobs/define";
import { startJob } from "#kernel/jobs/enqueue";
import { retryIfOvertaken } from "#kernel/jobs/overtaken";
import type { Stores } from "#kernel/stores";
import { discardUploads } from "#kernel/uploads/retention";
import { storeUpload } from "#kernel/uploads/uploads";
import { toStorableText } from "#platform/db/json";
import type { Transaction } from "#platform/db/types";
import { type Sql, sql } from "#platform/warehouse/sql";
import { CorralError } from "#shared/errors";
import { type MergeRequest, type MergeResult, mergeRequestSchema } from "#shared/identity";
import { idReadingSchema } from "#shared/imports";
import { notice } from "#shared/notices";
import { keepRejectedRows } from "../imports/rejections";
import type { MergePlan } from "./plan";
import { openPairs, planPairs } from "./plan-pairs";
import { planRule, requireTypes } from "./plan-rule";
import { findDisagreements, foreseeAudiences, hasRulesOnEvents } from "./preview";
import { type Committed, publishRegrouping } from "./publish";
import { refreshBehaviours } from "./refresh";
import { type Written, withWritten } from "./regroup";
import { describeGroups, describeHeld, keepReport, type StoredReport } from "./report";
import { readSettings } from "./settings";

const orderSchema = mergeRequestSchema
  .omit({ pairs: true })
  .extend({ fileName: z.string().optional() });
type Order = z.infer<typeof orderSchema> & {
  /** Set for the rule that runs by itself. It is part of the transaction that ends the job. */
  readonly automatic?: (transaction: Transaction) => Promise<unknown>;
};

const NOTHING_JOINED = { sizes: [], largest: [], disagreements: [], audiences: [] };

async function plan(bench: Workbench, order: Order): Promise<MergePlan> {
  const { by, keepUndone = false, dryRun } = order;
  const settings = await readSettings(bench.stores.db);
  if (by) return planRule(bench, { ...settings, by }, keepUndone);
  const reading = z.object(idReadingSchema.shape).parse(order);
  const planned = await planPairs(bench, reading, settings.largestGroup);
  if (planned.rejected < planned.rows || dryRun) return planned;
  throw new CorralError("merge.allRejected", {
    reason: planned.warnings.map(({ message }) => message).join(" "),
  });
}

async function recordMerge(
  transaction: Transaction,
  { actor, jobId }: JobContext,
  { by = [], fileName, automatic }: Order,
  { users, ...batches }: Committed["batches"] & { users: number },
): Promise<string> {
  const kind = (automatic && "automatic") ?? (by.length > 0 ? "rule" : "pairs");
  const data = { kind, by, users, fileName: fileName && toStorableText(fileName) };
  const { id } = await transaction.merge.create({
    data: { ...data, ...batches, jobId, createdBy: actor.name },
  });
  await recordAudit(transaction, actor, {
    action: "merge.create",
    subjectId: id,
    after: { ...data, name: fileName ?? by.join(", ") },
  });
  return id;
}

async function tryToMerge(
  context: JobContext,
  bench: Workbench,
  order: Order,
): Promise<MergeResult> {
  const { catalog, stores } = bench;
  const planned = await plan(bench, order);
  const { merged, rows, rejected } = planned;
  const { heldBack, ...held } = await describeHeld(bench, planned);
  const rejectedFile = await planned.storeRejected?.();

  /** Returns the last part of the transaction that ends the job. */
  async function describe(
    written?: Written,
  ): Promise<(transaction: Transaction, committed?: Committed) => Promise<MergeResult>> {
    const found: Pick<StoredReport, keyof typeof NOTHING_JOINED> = {
      ...NOTHING_JOINED,
      ...(written && (await describeGroups(written))),
    };
    if (written && order.dryRun) {
      context.progress(0.92, notice("merge.countingAudiences"));
      found.disagreements = await findDisagreements(written);
      found.audiences = await foreseeAudiences(written);
    }
    return async (transaction, committed) => {
      await bench.requireNoNewErasure(transaction);
      const before = committed?.before ?? (written?.bench ?? bench).catalog;
      const usersBefore = before.workspace.everyone.users;
      const made = committed && { ...committed.batches, users: merged };
      const result = {
        id: made ? await recordMerge(transaction, context, order, made) : null,
        merged,
        groups: sumBy(found.sizes, ({ groups }) => groups),
        usersBefore,
        usersAfter: usersBefore - merged,
        heldBack,
        rows,
        rejected,
        refreshJobIds: made && !order.automatic ? await refreshBehaviours(transaction, before) : [],
        warnings: [
          ...(committed?.warnings ?? []),
          ...planned.warnings,
          ...(heldBack > 0 ? [notice("merge.heldBack", { count: heldBack })] : []),
        ],
      };
      await keepReport(transaction, context.jobId, {
        ...found,
        ...held,
        by: order.by ?? [],
        result,
      });
      if (rejectedFile) await keepRejectedRows(transaction, context.jobId, rejectedFile);
      if (planned.namesErased && !order.dryRun)
        await discardUploads(transaction, { id: order.uploadId });
      await order.automatic?.(transaction);
      return result;
    };
  }

  const regrouping = {
    plannedOn: catalog,
    skipsEvents: order.dryRun && !hasRulesOnEvents(catalog),
    name: order.fileName ?? titleOf(order),
    quality: order.override ? ("override" as const) : undefined,
    links: (published: Sql, batch: number) => sql`SELECT * FROM ${published}
      UNION ALL SELECT ${batch}, turn, code, target, type, value, false FROM ${planned.links}`,
  };
  try {
    if (merged === 0) return await context.finish(await describe());
    if (!order.dryRun) return await publishRegrouping(context, regrouping, describe);
    return await withWritten(context, regrouping, async (written) =>
      context.finish(await describe(written)),
    );
  } catch (error) {
    if (rejectedFile) await stores.files.remove(rejectedFile.key);
    throw error;
  }
}

export async function mergeUsers(context: JobContext, order: Order): Promise<MergeResult> {
  const { stores, actor } = context;
  // Checked again, since whoever retries the job need not be whoever started it.
  if (order.override) requireScope(actor, "data:write");
  const attempt = async (): Promise<MergeResult> =>
    withWorkbench(context, await loadCatalog(stores.db), "scratch", (bench) =>
      tryToMerge(context, bench, order),
    );
  return retryIfOvertaken(stores, attempt).finally(() => stores.jobs.wake());
}

export const mergeJob = defineJob({
  kind: "merge-users",
  lane: "bulk",
  scope: "users:merge",
  input: orderSchema,
  run: mergeUsers,
});

function titleOf({ by, fileName }: Order): string {
  return fileName ?? by?.join(", ") ?? "Users";
}

export async function startMerge(
  stores: Stores,
  actor: Actor,
  { pairs, ...request }: MergeRequest,
): Promise<{ jobId: string }> {
  if ([pairs, request.by, request.uploadId].filter((own) => own !== undefined).length !== 1)
    throw new CorralError("merge.whichUsers");
  if (request.override) requireScope(actor, "data:write");
  const order: Order = { ...request };
  if (pairs) {
    // As an upload, the IDs are within an erasure's reach, which a job's input is not.
    const text = stringify([["from", "into"], ...pairs.map(({ from, into }) => [from, into])], {
      quoted: true,
    });
    const upload = await storeUpload(stores, "pairs.csv", Readable.from([Buffer.from(text)]));
    Object.assign(order, {
      uploadId: upload.id,
      encoding: "utf-8",
      delimiter: ",",
      quotes: "doubled",
      headerRow: 1,
    });
  } else if (request.by) {
    order.by = requireTypes(await stores.catalog.read(), request.by).map(({ key }) => key);
  } else {
    const { file } = await openPairs(stores, z.object(idReadingSchema.shape).parse(request));
    order.fileName = file.upload.fileName;
  }
  return startJob(stores, actor, mergeJob, order, titleOf(order));
}
