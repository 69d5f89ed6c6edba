import type { z } from "zod";
import { requireCountry } from "#engine/identifiers/phones";
import { type Run, withRun } from "#engine/layers/run";
import { openWorkbench } from "#engine/layers/workbench";
import type { SetNode } from "#engine/rules/sets";
import type { Actor } from "#kernel/actor/actor";
import { recordAudit } from "#kernel/audit/record";
import { changeCatalog } from "#kernel/catalog/change";
import type { JobContext } from "#kernel/jobs/context";
import { defineJob } from "#kernel/jobs/define";
import { startJob } from "#kernel/jobs/enqueue";
import type { Stores } from "#kernel/stores";
import { removeLooseFiles } from "#kernel/uploads/loose";
import { discardUploads } from "#kernel/uploads/retention";
import { type List, readList, selectSuppressed } from "#library/suppression/list";
import { markScreened, recordHits, screenUsers } from "#library/suppression/screen";
import { currentIds, search } from "#library/suppression/search";
import { findSuppressed } from "#library/suppression/users";
import { toStorableText } from "#platform/db/json";
import { type Sql, sql } from "#platform/warehouse/sql";
import { notice } from "#shared/notices";
import {
  type SuppressionRequest,
  type SuppressionResult,
  suppressionChoicesSchema,
} from "#shared/privacy";
import { foldName } from "#shared/text";
import { openIdFile, stageIds, storedIdsSchema, toIdFile } from "../ids/id-file";
import { checkFit } from "../ids/id-shapes";
import { tryToWriteLedger } from "../ledger/keeper";
import { digestEntries, findType } from "./digests";

const inputSchema = storedIdsSchema.extend(suppressionChoicesSchema.shape);
type Input = z.infer<typeof inputSchema>;

/** The users who have one of the IDs, or are suppressed for having had one. */
export async function findMatched(run: Run, list: List, digests: Sql, hits: Sql): Promise<SetNode> {
  const codes = sql`(
    SELECT code FROM ${hits}
    UNION ALL
    SELECT code FROM (${selectSuppressed(list)}) WHERE (type, digest) IN (SELECT type, digest FROM (${digests})))`;
  const found = await run.storeCodes(await run.draft("scratch"), codes);
  return run.sets.and([await run.kept(found), run.sets.everyone]);
}

async function commitChange(
  { actor, jobId }: JobContext,
  run: Run,
  input: Input,
): Promise<Omit<SuppressionResult, "suppressed">> {
  const { stores, catalog, options } = run;
  const { db, warehouse } = stores;
  const { action, idType } = input;
  const bench = await openWorkbench(run, "scratch");
  const staged = await stageIds(bench, await openIdFile(stores, catalog, input, idType), idType);
  // What was once listed under the wrong type must be able to come off.
  const misfits = action === "add" ? await checkFit(bench, staged.entries, idType) : [];
  const { digests, entries, warnings } = await digestEntries(bench, staged.entries, input);

  run.progress(0.3, notice("list.matching"));
  const list = await readList(db);
  // Screening comes first. Otherwise an identifier that was replaced before this change would be taken for one replaced after it.
  await screenUsers(run, list);
  const hits = await search(bench, currentIds(run, idType), digests);
  const [matched = 0] = await run.count(await findMatched(run, list, digests, hits));

  const note = toStorableText(input.note);
  const { id } = await db.suppressionChange.create({
    data: { action, idType, note, entries, matched, createdBy: actor.name },
  });
  await warehouse.runOnEveryShard(
    sql`INSERT INTO suppressed_ids SELECT ${id}, type, digest, listed FROM (${digests})`,
    options,
  );
  const enterHits = action === "add" ? await recordHits(bench, hits, id) : undefined;
  await changeCatalog(stores, async (transaction) => {
    await transaction.suppressionChange.update({
      where: { id },
      data: { committedAt: new Date() },
    });
    await transaction.ledgerEntry.create({
      data: { kind: action, subject: idType, batch: id, jobId },
    });
    if (enterHits) {
      await enterHits(transaction);
      await markScreened(transaction, run, list);
    }
    await recordAudit(transaction, actor, {
      action: `suppression.${action}`,
      subjectType: "job",
      subjectId: jobId,
      after: { name: note, idType, entries, matched },
    });
  });
  return { entries, matched, warnings: [...staged.warnings, ...misfits, ...warnings] };
}

async function changeList(context: JobContext, input: Input): Promise<SuppressionResult> {
  const change = await withRun(context, (run) => commitChange(context, run, input));
  const [suppressed = 0] = await withRun(context, async (run) =>
    run.count(await findSuppressed(run)),
  );
  const warnings = [...change.warnings, ...(await tryToWriteLedger(context.stores))];
  return context.finish(async (transaction) => {
    await discardUploads(transaction, { id: input.uploadId });
    return { ...change, suppressed, warnings };
  });
}

export const suppressJob = defineJob({
  kind: "suppress",
  // One at a time, so that an addition and a removal take effect in the order they were asked for.
  lane: "erasure",
  scope: "privacy:write",
  input: inputSchema,
  run: (context, input) =>
    changeList(context, input).finally(() => removeLooseFiles(context.stores)),
});

export async function startSuppression(
  stores: Stores,
  actor: Actor,
  request: SuppressionRequest,
): Promise<{ jobId: string }> {
  const { action, country, note } = request;
  const idType = foldName(request.idType);
  const catalog = await stores.catalog.read();
  findType(catalog, idType);
  if (country !== undefined) requireCountry(country);
  const file = await toIdFile(stores, request);
  await openIdFile(stores, catalog, file, idType);
  const input = { ...file, action, idType, country, note: toStorableText(note) };
  return startJob(stores, actor, suppressJob, input, note || idType);
}
