import { type Actor, requireScope } from "#kernel/actor/actor";
import { recordAudit } from "#kernel/audit/record";
import type { Catalog } from "#kernel/catalog/catalog";
import { changeCatalog } from "#kernel/catalog/change";
import { commitJobs } from "#kernel/jobs/enqueue";
import type { Stores } from "#kernel/stores";
import type { Prisma } from "#platform/db/generated/client";
import { toJson } from "#platform/db/json";
import type { Transaction } from "#platform/db/types";
import { CorralError } from "#shared/errors";
import { notice } from "#shared/notices";
import type { StartedSync, SyncCause } from "#shared/syncs";
import { asApproved } from "../deliveries/approved";
import { enqueueDeliveryRun } from "../deliveries/runs";
import { requireExport } from "../snapshots/access";
import { discardSync } from "./conclude";
import { listConfirmations } from "./erasures";
import { requireSync } from "./read";
import { enqueueSend } from "./start";
import { findPackageId } from "./state/goal";
import { forAudit } from "./state/log";
import { formatOf, type SyncRow, UNDER_WAY, WITH_PARTS } from "./state/record";

const NEXT_REVISION = { revision: { increment: 1 } };

/** Changing a sync takes every scope that making its output would. */
async function requireOwnSync(
  db: Transaction,
  actor: Actor,
  catalog: Catalog,
  id: string,
): Promise<SyncRow> {
  const sync = await requireSync(db, catalog, id);
  requireExport(actor, formatOf(sync));
  return sync;
}

function requireSending(
  catalog: Catalog,
  { isApproved, isEmptying, isPaused, destination, output }: SyncRow,
): void {
  if (catalog.workspace.paused) throw new CorralError("workspace.paused");
  if (isEmptying) throw new CorralError("sync.isEmptying");
  if (!isApproved)
    throw new CorralError("approval.awaited", {
      name: destination.name,
      delivery: output.delivery.name,
    });
  if (isPaused) throw new CorralError("sync.isPaused");
}

function toStarted({ id, output }: SyncRow, jobId: string | null): StartedSync {
  return { id, deliveryId: output.deliveryId, jobId, warnings: [] };
}

export async function startSyncRun(
  stores: Stores,
  actor: Actor,
  {
    id,
    runsDelivery,
    retriesRejected,
  }: { id: string; runsDelivery?: boolean; retriesRejected?: boolean },
): Promise<StartedSync> {
  const catalog = await stores.catalog.read();
  return commitJobs(stores, async (transaction) => {
    const sync = await requireOwnSync(transaction, actor, catalog, id);
    const { delivery } = sync.output;
    requireSending(catalog, sync);
    const run = runsDelivery
      ? await enqueueDeliveryRun(transaction, actor, catalog, { id: delivery.id })
      : undefined;
    if (!run && !(await findPackageId(transaction, sync))) throw new CorralError("sync.noPackage");
    const request = { cause: "request", after: run?.jobId, retriesRejected } as const;
    const { jobId } = await enqueueSend(transaction, actor, catalog, sync, request);
    const { isOutdated } = await asApproved(transaction, catalog, delivery);
    const warnings = isOutdated
      ? [notice("approval.changeAwaited", { delivery: delivery.name })]
      : [];
    return { ...toStarted(sync, jobId), warnings };
  });
}

interface Change {
  readonly action: string;
  readonly data: Prisma.SyncUpdateInput;
  /** Of the run that it starts, if there is something to send. */
  readonly cause?: SyncCause;
  check?(catalog: Catalog, sync: SyncRow): void;
}

/** Raising the revision makes a run that is under way plan again. */
async function changeSync(
  stores: Stores,
  actor: Actor,
  id: string,
  change: Change,
): Promise<StartedSync> {
  const catalog = await stores.catalog.read();
  const { action, data, cause } = change;
  return commitJobs(stores, async (transaction) => {
    const before = await requireOwnSync(transaction, actor, catalog, id);
    change.check?.(catalog, before);
    const sync = await transaction.sync.update({
      where: { id },
      data: { ...data, ...NEXT_REVISION },
      include: WITH_PARTS,
    });
    await recordAudit(transaction, actor, { action, subjectId: id, after: forAudit(sync) });
    const hasGoal = sync.isEmptying || (await findPackageId(transaction, sync)) !== undefined;
    if (!cause || !hasGoal || catalog.workspace.paused) return toStarted(sync, null);
    return toStarted(sync, (await enqueueSend(transaction, actor, catalog, sync, { cause })).jobId);
  });
}

export function setPaused(
  stores: Stores,
  actor: Actor,
  { id, paused }: { id: string; paused: boolean },
): Promise<StartedSync> {
  return changeSync(stores, actor, id, {
    action: paused ? "sync.pause" : "sync.resume",
    data: { isPaused: paused },
    ...(!paused && { cause: "request" }),
    check(_catalog, { isEmptying }) {
      if (isEmptying) throw new CorralError("sync.isEmptying");
    },
  });
}

export function resendSync(stores: Stores, actor: Actor, id: string): Promise<StartedSync> {
  return changeSync(stores, actor, id, {
    action: "sync.resend",
    data: { wantsResend: true },
    cause: "resend",
    check: requireSending,
  });
}

export function giveUpRefused(stores: Stores, actor: Actor, id: string): Promise<StartedSync> {
  return changeSync(stores, actor, id, {
    action: "sync.giveUp",
    data: { wantsToGiveUp: true },
    cause: "request",
  });
}

/** Takes a person's word that the remote holds nobody beyond the record. They may have emptied it, so all go again. */
export function vouchForRemote(stores: Stores, actor: Actor, id: string): Promise<StartedSync> {
  return changeSync(stores, actor, id, {
    action: "sync.vouch",
    data: { erasuresAtRestore: null, wantsResend: true },
    cause: "resend",
  });
}

/** With `empty`, the sync stays until a run has removed everyone that it added. */
export async function deleteSync(
  stores: Stores,
  actor: Actor,
  { id, empty }: { id: string; empty: boolean },
): Promise<StartedSync> {
  const catalog = await stores.catalog.read();
  const { packageId } = await requireOwnSync(stores.db, actor, catalog, id);
  if (empty && packageId !== null) {
    return changeSync(stores, actor, id, {
      action: "sync.empty",
      data: { isEmptying: true, isPaused: false, stamp: null },
      cause: "emptying",
    });
  }
  const { sync, jobs } = await changeCatalog(stores, async (transaction) => {
    const sync = await requireOwnSync(transaction, actor, catalog, id);
    if (empty && sync.packageId !== null) throw new CorralError("edit.outdated");
    // The original may have sent what this workspace never did.
    if (empty && sync.erasuresAtRestore !== null)
      throw new CorralError("sync.unknownMembers", { name: sync.destination.name });
    // Deleting it also gives up on the removals that it still owes.
    const [confirmed] = await listConfirmations(transaction, catalog, id);
    const owesErasure = confirmed && confirmed.cleanOf < catalog.workspace.erasures;
    const owesRemovals = sync.refusedRemovals > 0 || sync.erasuresAtRestore !== null;
    if (owesErasure || owesRemovals) requireScope(actor, "privacy:write");
    const jobs = await transaction.job.updateManyAndReturn({
      where: { ...UNDER_WAY, syncRun: { syncId: id } },
      data: { state: "cancelled", step: toJson(null), leaseUntil: null, finishedAt: new Date() },
    });
    await recordAudit(transaction, actor, {
      action: "sync.delete",
      subjectId: id,
      before: forAudit(sync),
    });
    await discardSync(transaction, actor, sync);
    return { sync, jobs };
  });
  for (const job of jobs) stores.jobs.finished(job.id);
  return toStarted(sync, null);
}
