import { type Actor, requireScope } from "#kernel/actor/actor";
import type { Catalog } from "#kernel/catalog/catalog";
import type { Stores } from "#kernel/stores";
import type { Prisma } from "#platform/db/generated/client";
import { toStorableText } from "#platform/db/json";
import type { Transaction } from "#platform/db/types";
import { linesTable } from "#platform/warehouse/schema";
import { sql } from "#platform/warehouse/sql";
import { remoteStatusSchema } from "#shared/destinations";
import { CorralError } from "#shared/errors";
import type { Notice } from "#shared/notices";
import type { Paging } from "#shared/packages";
import {
  outcomeSchema,
  type RejectedRows,
  reasonsSchema,
  type Sync,
  type SyncRun,
  syncCauseSchema,
} from "#shared/syncs";
import { isVisible, visibleDeliveries } from "../deliveries/read";
import { notHidden, requireContents } from "../snapshots/access";
import { shapeOf } from "./rows/wanted";
import { readFailures } from "./state/failures";
import { formatOf, hasUnknownMembers, remoteOf, type SyncRow, WITH_PARTS } from "./state/record";

const WITH_JOB = { job: true, plans: { select: { state: true } } } as const;
type RunRow = Prisma.SyncRunGetPayload<{ include: typeof WITH_JOB }>;

/** A run that Corral started by itself, and that found nothing to do, is left out of the log. */
const WORTH_SHOWING: Prisma.SyncRunWhereInput = {
  OR: [
    { cause: { notIn: ["optOut", "followUp"] } },
    { job: { state: { not: "succeeded" } } },
    { added: { gt: 0 } },
    { removed: { gt: 0 } },
    { changed: { gt: 0 } },
    { rejected: { gt: 0 } },
  ],
};

async function findSyncs(
  db: Transaction,
  catalog: Catalog,
  where: Prisma.SyncWhereInput,
): Promise<SyncRow[]> {
  const rows = await db.sync.findMany({
    where: { AND: [where, { output: { delivery: visibleDeliveries(catalog) } }] },
    include: WITH_PARTS,
    orderBy: [{ createdAt: "desc" }, { id: "desc" }],
  });
  return rows.filter(({ output }) => isVisible(catalog, output));
}

export async function requireSync(db: Transaction, catalog: Catalog, id: string): Promise<SyncRow> {
  const [sync] = await findSyncs(db, catalog, { id: toStorableText(id) });
  if (!sync) throw new CorralError("sync.notFound");
  return sync;
}

function toRun({ job, plans, cause, reasons, status, createdAt, ...row }: RunRow): SyncRun {
  const outcome = outcomeSchema.nullable().parse(row.outcome);
  const hasFaults = row.rejected > 0 || !!outcome?.dropped.length || !!outcome?.failures.length;
  const isProcessing = plans.some(({ state }) => state === "waiting");
  const whenSent = hasFaults ? "partial" : isProcessing ? "processing" : "succeeded";
  return {
    ...row,
    cause: syncCauseSchema.parse(cause),
    state: job.state === "succeeded" ? whenSent : (job.state as SyncRun["state"]),
    progress: job.progress,
    step: job.step as Notice | null,
    error: job.error as Notice | null,
    reasons: reasonsSchema.parse(reasons),
    outcome,
    status: remoteStatusSchema.nullable().parse(status),
    startedAt: createdAt.toISOString(),
    finishedAt: job.finishedAt?.toISOString() ?? null,
  };
}

async function findRuns(
  db: Transaction,
  syncId: string,
  { limit, offset }: Paging,
): Promise<SyncRun[]> {
  const rows = await db.syncRun.findMany({
    where: { syncId, ...WORTH_SHOWING },
    include: WITH_JOB,
    orderBy: { createdAt: "desc" },
    take: limit,
    skip: offset,
  });
  return rows.map(toRun);
}

function stateOf({ isEmptying, isApproved, isPaused }: SyncRow): Sync["state"] {
  if (isEmptying) return "emptying";
  if (!isApproved) return "awaitingApproval";
  return isPaused ? "paused" : "active";
}

async function toSync(db: Transaction, catalog: Catalog, row: SyncRow): Promise<Sync> {
  const { destination, output } = row;
  const { delivery } = output;
  const [lastRun = null] = await findRuns(db, row.id, { limit: 1, offset: 0 });
  return {
    ...row,
    destinationName: destination.name,
    type: destination.type,
    remote: remoteOf(row),
    deliveryId: delivery.id,
    deliveryName: delivery.name,
    audienceId: delivery.audienceId,
    audienceName: catalog.findAudience(delivery.audienceId)?.name ?? "",
    format: formatOf(row),
    state: stateOf(row),
    hasUnknownMembers: hasUnknownMembers(row),
    status: remoteStatusSchema.nullable().parse(row.status),
    lastRun,
    retryAt: (await readFailures(db, row)).retryAt?.toISOString() ?? null,
    createdAt: row.createdAt.toISOString(),
  };
}

export async function readSync({ db, catalog: reader }: Stores, id: string): Promise<Sync> {
  const catalog = await reader.read();
  return toSync(db, catalog, await requireSync(db, catalog, id));
}

export async function listSyncs(
  { db, catalog: reader }: Stores,
  {
    audience,
    delivery,
    destination,
  }: { audience?: string; delivery?: string; destination?: string },
): Promise<Sync[]> {
  const catalog = await reader.read();
  const rows = await findSyncs(db, catalog, {
    destinationId: destination && toStorableText(destination),
    output: {
      deliveryId: delivery && toStorableText(delivery),
      delivery: { audienceId: audience && catalog.requireAudience(audience).id },
    },
  });
  return Promise.all(rows.map((row) => toSync(db, catalog, row)));
}

export async function listRuns(
  { db, catalog }: Stores,
  query: Paging & { id: string },
): Promise<{ runs: SyncRun[]; total: number }> {
  const { id: syncId } = await requireSync(db, await catalog.read(), query.id);
  return {
    runs: await findRuns(db, syncId, query),
    total: await db.syncRun.count({ where: { syncId, ...WORTH_SHOWING } }),
  };
}

/** The IDs are as they were sent, so this takes the scopes that the output's package would. */
export async function listRejected(
  stores: Stores,
  actor: Actor,
  { id, limit, offset }: Paging & { id: string },
): Promise<RejectedRows> {
  const catalog = await stores.catalog.read();
  const sync = await requireSync(stores.db, catalog, id);
  await requireContents(stores, actor, formatOf(sync));
  if (sync.rejectionsId === null) return { rows: [], total: 0 };
  // The audience may have been built on a restricted tag when they were sent.
  const where = { id: sync.packageId ?? "", ...notHidden(catalog) };
  if ((await stores.db.package.count({ where })) === 0) requireScope(actor, "tags:restricted");
  // Until a run has followed an erasure, a rejected addition may be of an erased user.
  const isShown = sync.cleanOf < catalog.workspace.erasures ? sql`isRemoval` : sql`1`;
  const from = sql`${linesTable(sync.rejectionsId)} WHERE ${isShown}`;
  const { home } = stores.warehouse;
  return {
    rows: await home.rows(sql`SELECT ${shapeOf(sync).ids()} AS ids, isRemoval, reason FROM ${from}
      ORDER BY isRemoval DESC, reason, line LIMIT ${limit} OFFSET ${offset}`),
    total: await home.countRows(from),
  };
}
