import { recordAudit } from "../../audit/record";
import type { Actor } from "../../auth/actor";
import { changeCatalog } from "../../catalog/change";
import { holdingTracking } from "../../events/batches";
import { defineJob, type JobContext } from "../../jobs/define";
import { startJob } from "../../jobs/enqueue";
import { eraseFeatures } from "../../metrics/privacy";
import { CorralError } from "../../shared/errors";
import { USER_ID_TYPE } from "../../shared/identifiers";
import { type Notice, notice } from "../../shared/notices";
import {
  type ErasureResult,
  type IdSource,
  idFileSchema,
  MOST_IDS_ERASED,
} from "../../shared/privacy";
import { type Run, withRun } from "../../snapshots/run";
import { storedSetOf } from "../../snapshots/take";
import type { Stores } from "../../stores";
import { discardUploads } from "../../uploads/retention";
import { findCode } from "../../users/user";
import { keepVersion, retireVersion } from "../../versions/draft";
import { raw, sql } from "../../warehouse/sql";
import { type IdFile, openIdFile, stageIds, toIdFile } from "../id-file";
import { findUntouched, keepErased, storeErased } from "./commit";
import { keyedHasher } from "./hashes";
import { rebuildAffected } from "./packages";
import { enqueuePurge } from "./purge";
import { keepWithheld } from "./withheld";

async function writeHashes(
  run: Run,
  file: IdFile,
): Promise<{ batch: number; entries: number; warnings: Notice[] }> {
  const { stores, catalog, options } = run;
  const bench = await run.bench("scratch");
  const batch = bench.version;
  const list = await openIdFile(stores, catalog, file, USER_ID_TYPE);
  const isUser = async (text: string): Promise<boolean> =>
    (await findCode(stores.warehouse, catalog, text, options)) !== undefined;
  const { entries, warnings } = await stageIds(bench, list, isUser);
  const distinct = sql`(SELECT entry FROM ${entries} GROUP BY entry)`;
  const { count } = await bench.row<{ count: number }>(
    sql`SELECT count() AS count FROM ${distinct}`,
  );
  if (count > MOST_IDS_ERASED) throw new CorralError("erasure.tooMany", { limit: MOST_IDS_ERASED });

  const hashOf = await keyedHasher(stores.db);
  await bench.run(
    sql`INSERT INTO erased_ids SELECT ${batch}, ${hashOf(raw("entry"))} FROM ${distinct}`,
  );
  await stores.warehouse.copyToOtherShards(
    raw("erased_ids"),
    sql`SELECT * FROM erased_ids WHERE batch = ${batch}`,
    options,
  );
  return { batch, entries: count, warnings };
}

/** From its commit on, the users are in no count, snapshot or look-up, and no file that holds them is served. */
async function hideUsers({ actor, jobId }: JobContext, run: Run, file: IdFile): Promise<Notice[]> {
  const { stores, catalog, sets } = run;
  const { erasures, everyone: before } = catalog.workspace;
  const { batch, entries, warnings } = await writeHashes(run, file);
  run.progress(0.3, notice("erasure.hiding"));
  const erased = await storeErased(run, batch);
  const everyone = await run.store("everyone", sets.except(sets.everyone, sets.stored(erased)));
  const figures = { entries, erased: before.users - everyone.users };

  const isClean = { cleanOf: erasures };
  const candidates = await stores.db.version.findMany({
    where: {
      keepUntil: null,
      OR: [{ purpose: "segment", ...isClean }, { snapshot: { packages: { some: isClean } } }],
    },
  });
  // Not as a complement: a snapshot still has the codes of earlier erasures, which are outside everyone too.
  const leaving = sets.except(sets.stored(erased), sets.erased);
  if (figures.erased > 0) await keepWithheld(run, batch, leaving);
  const untouched = await findUntouched(run, candidates.map(storedSetOf), leaving);

  run.signal.throwIfAborted();
  await changeCatalog(stores, async (transaction) => {
    await keepErased(transaction, catalog, erased);
    await keepVersion(transaction, everyone.version, everyone.users);
    await retireVersion(transaction, before.version);
    const number = erasures + 1;
    await transaction.workspace.updateMany({
      data: { erasures: number, everyoneVersion: everyone.version, everyoneCount: everyone.users },
    });
    const data = { cleanOf: number };
    await transaction.version.updateMany({
      where: { id: { in: untouched }, purpose: "segment", ...isClean },
      data,
    });
    await transaction.package.updateMany({
      where: { snapshotId: { in: untouched }, ...isClean },
      data,
    });
    await transaction.erasure.create({
      data: { number, batch, jobId, ...figures, createdBy: actor.name },
    });
    await discardUploads(transaction, { id: file.uploadId });
    await recordAudit(transaction, actor, {
      action: "erasure.create",
      subjectType: "job",
      subjectId: jobId,
      after: figures,
    });
  });
  return warnings;
}

async function erase(context: JobContext, file: IdFile): Promise<ErasureResult> {
  const { stores, jobId } = context;
  const where = { jobId };
  // An earlier attempt may have got as far as the commit, and then its upload is gone.
  const isHidden = (await stores.db.erasure.count({ where })) > 0;
  const hide = (): Promise<Notice[]> => withRun(context, (run) => hideUsers(context, run, file));
  const ofFile = isHidden ? [] : await holdingTracking(context, hide);
  const ofFeatures = await eraseFeatures(stores, context.signal);
  const { rebuilt, warnings } = await rebuildAffected({
    ...context,
    progress: (fraction, step) => context.progress(0.5 + fraction / 2, step),
  });
  const { entries, erased } = await stores.db.erasure.findUniqueOrThrow({ where });
  return context.finish(async (transaction) => {
    const { jobId: purgeJobId } = await enqueuePurge(transaction);
    return {
      entries: Number(entries),
      erased: Number(erased),
      rebuilt,
      purgeJobId,
      warnings: [...ofFile, ...ofFeatures, ...warnings],
    };
  });
}

export const eraseJob = defineJob({
  kind: "erase",
  lane: "erasure",
  scope: "privacy:write",
  input: idFileSchema,
  run: erase,
});

export async function startErasure(
  stores: Stores,
  actor: Actor,
  source: IdSource,
): Promise<{ jobId: string }> {
  const file = await toIdFile(stores, source);
  await openIdFile(stores, await stores.catalog.read(), file, USER_ID_TYPE);
  // A file is often named after the person who asked.
  return startJob(stores, actor, eraseJob, file, "Users");
}
