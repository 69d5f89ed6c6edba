// What an admin can do with a held load, and what ends one that nobody attends to.

import { type Actor, requireScope } from "#kernel/actor/actor";
import { recordAudit } from "#kernel/audit/record";
import { requeueing } from "#kernel/jobs/control";
import { commitJobs } from "#kernel/jobs/enqueue";
import type { Stores } from "#kernel/stores";
import type { QualityHold } from "#platform/db/generated/client";
import { toJson } from "#platform/db/json";
import type { Transaction } from "#platform/db/types";
import { CorralError } from "#shared/errors";
import { failuresSchema, type Hold, type ShownHold } from "#shared/quality";
import type { Scope } from "#shared/scopes";
import { isLoading } from "../source-records/read";
import { retryHeldStreams } from "../source-records/record";
import { removeHolds } from "./gate";
import { findHolds } from "./read";
import { ALERT_PREFIX, dropOutdatedSamples, endAlerts } from "./record";
import { BUILT_IN_SUBJECTS, loadTargets, type Target } from "./subjects";

async function requireHold(
  stores: Stores,
  actor: Actor,
  id: string,
): Promise<Hold & { row: QualityHold }> {
  const hold = (await findHolds(stores, actor)).find((own) => own.id === id || own.jobId === id);
  if (!hold) throw new CorralError("quality.holdNotFound");
  return hold;
}

function audit(
  transaction: Transaction,
  actor: Actor,
  action: string,
  hold: Hold & { row: QualityHold },
): Promise<void> {
  const { jobId, name, results, row } = hold;
  return recordAudit(transaction, actor, {
    action,
    subjectType: jobId === null ? "source" : "job",
    subjectId: jobId ?? row.key.slice("source:".length),
    after: { name, failures: results.map(({ reason }) => reason.message) },
  });
}

async function runAgain(transaction: Transaction, actor: Actor, jobId: string): Promise<void> {
  const { scope } = await transaction.job.findUniqueOrThrow({ where: { id: jobId } });
  requireScope(actor, scope as Scope);
  const { count } = await transaction.job.updateMany({
    where: { id: jobId, state: { in: ["failed", "cancelled"] } },
    data: requeueing(actor),
  });
  if (count === 0) throw new CorralError("quality.stillRunning");
  // What waits for the task goes on once the job has succeeded.
  await transaction.taskRun.updateMany({
    where: { jobId, state: "failed" },
    data: {
      state: "running",
      isSettled: false,
      finishedAt: null,
      reason: toJson(null),
      failure: toJson(null),
    },
  });
}

/** Runs the load again, with the failures that were shown let through. Any other holds it anew. */
export async function overrideHold(
  stores: Stores,
  actor: Actor,
  id: string,
  shown?: ShownHold,
): Promise<{ jobId: string | null }> {
  const hold = await requireHold(stores, actor, id);
  const { row } = hold;
  const { jobId, failures } = shown ?? hold.shown;
  if (jobId !== hold.jobId) throw new CorralError("quality.holdReplaced", { name: hold.name });
  const target = (await loadTargets(stores)).get(row.subjects[0] ?? "");
  const source = target?.tag ? undefined : target?.source;
  await commitJobs(stores, async (transaction) => {
    if (source && (await isLoading(transaction, source)))
      throw new CorralError("quality.stillRunning");
    const { count } = await transaction.qualityHold.updateMany({
      where: { id: hold.id, jobId },
      data: { isReleased: true, waivers: [...failuresSchema.parse(row.waivers), ...failures] },
    });
    if (count === 0) throw new CorralError("quality.holdNotFound");
    await audit(transaction, actor, "quality.override", hold);
    if (jobId !== null) return runAgain(transaction, actor, jobId);
    await retryHeldStreams(transaction);
  });
  return { jobId };
}

export async function discardHold(
  stores: Stores,
  actor: Actor,
  id: string,
): Promise<{ id: string }> {
  const hold = await requireHold(stores, actor, id);
  if (hold.jobId === null) throw new CorralError("quality.streamHeld");
  if (hold.state === "publishing") throw new CorralError("quality.stillRunning");
  await stores.db.$transaction(async (transaction) => {
    await removeHolds(transaction, [hold.id]);
    // What waits for the task goes on with the earlier data.
    await transaction.taskRun.updateMany({
      where: { jobId: hold.jobId, state: { in: ["running", "failed"] } },
      data: { state: "cancelled", isSettled: true, finishedAt: new Date() },
    });
    await audit(transaction, actor, "quality.discard", hold);
  });
  return { id: hold.id };
}

async function isMoot(
  db: Transaction,
  targets: ReadonlyMap<string, Target>,
  { subjects, jobId }: QualityHold,
): Promise<boolean> {
  if (!subjects.every((subject) => targets.has(subject))) return true;
  if (jobId === null) return false;
  const job = await db.job.findUnique({ where: { id: jobId }, select: { input: true } });
  const { uploadId } = (job?.input ?? {}) as { uploadId?: string };
  return (
    !job || (uploadId !== undefined && (await db.upload.count({ where: { id: uploadId } })) === 0)
  );
}

/** Removes what is left of tags, sources and uploads that have gone. */
export async function tidyQuality(stores: Stores): Promise<void> {
  const { db } = stores;
  // Read before the targets, so that nothing newer than those can look orphaned.
  const holds = await db.qualityHold.findMany();
  const ruled = await db.qualityRule.groupBy({ by: "subject" });
  const judged = await db.qualityResult.groupBy({ by: "subject" });
  const targets = await loadTargets(stores);
  const subject = {
    in: [...ruled, ...judged]
      .map((row) => row.subject)
      .filter((id) => !targets.has(id) && !BUILT_IN_SUBJECTS.some((own) => own.id === id)),
  };
  const moot: string[] = [];
  for (const hold of holds) if (await isMoot(db, targets, hold)) moot.push(hold.id);

  await db.$transaction(async (transaction) => {
    await removeHolds(transaction, moot);
    await dropOutdatedSamples(transaction);
    if (subject.in.length === 0) return;
    await transaction.qualityRule.deleteMany({ where: { subject } });
    await transaction.qualityResult.deleteMany({ where: { subject } });
    await endAlerts(transaction, { subject, openKey: { startsWith: ALERT_PREFIX } });
  });
}
