import type { Stores } from "#kernel/stores";
import type { Prisma } from "#platform/db/generated/client";
import type { Transaction } from "#platform/db/types";
import { runEveryStep } from "#platform/runtime/steps";
import { MOST_EXCLUDED_DAYS } from "#shared/packages";
import { discardSnapshots } from "../snapshots/edit";
import { discardChangeSets, discardTrims, emptyPackages } from "./discard";
import { listNewestPackages } from "./latest";
import { activeLinks } from "./read-links";

/** A frequent schedule would fill the disk long before any file was old. */
const KEPT_PER_OUTPUT = 3;
const CHANGES_KEPT_DAYS = 7;
/** A replaced trim is kept this long, for a consumer that was given its addresses and has not fetched them yet. */
const TRIMS_KEPT_DAYS = 1;
/** Long enough for a monthly consumer to say that its last pull failed. */
const REPLACED_KEPT_DAYS = 35;

function olderThan(days: number, now: Date): { lt: Date } {
  return { lt: new Date(now.getTime() - days * 86_400_000) };
}

/** Each in a transaction of its own, so that one which cannot be emptied keeps no other. */
async function expirePackages(
  { db }: Stores,
  due: Prisma.PackageWhereInput,
  now: Date,
): Promise<void> {
  const where = {
    ...due,
    expiredAt: null,
    links: { none: activeLinks(now) },
    syncs: { none: {} },
    snapshot: { name: null },
  };
  const expire = (id: string): Promise<void> =>
    db.$transaction((transaction) =>
      emptyPackages(transaction, { AND: [where, { id }] }, { expiredAt: now, snapshotId: null }),
    );
  const rows = await db.package.findMany({ where, select: { id: true } });
  await runEveryStep(rows.map((row) => () => expire(row.id)));
}

async function expireOfOutput(
  stores: Stores,
  outputId: string,
  oldest: Date,
  now: Date,
): Promise<void> {
  const newest = await listNewestPackages(stores.db, outputId, KEPT_PER_OUTPUT);
  const [latest] = newest;
  if (!latest?.snapshotId) return;
  const kept = newest.filter(({ createdAt }) => createdAt >= oldest).map(({ id }) => id);
  const due = { outputId, snapshotId: { lt: latest.snapshotId }, id: { notIn: kept } };
  await expirePackages(stores, due, now);
}

/** The add and remove files, and the records of what consumers hold, that no consumer can still need. */
async function forgetConsumers(transaction: Transaction, now: Date): Promise<void> {
  const deadLink = { link: { OR: [{ revokedAt: { not: null } }, { expiresAt: { lte: now } }] } };
  await discardChangeSets(transaction, {
    OR: [deadLink, { createdAt: olderThan(CHANGES_KEPT_DAYS, now) }],
  });
  const erasure = await transaction.erasure.findFirst({ orderBy: { number: "desc" } });
  const mayHoldErased = { lines: { publishedAt: { lte: erasure?.createdAt ?? new Date(0) } } };
  await transaction.holding.deleteMany({
    where: {
      OR: [
        deadLink,
        { replacedAt: olderThan(REPLACED_KEPT_DAYS, now) },
        { replacedAt: olderThan(CHANGES_KEPT_DAYS, now), ...mayHoldErased },
      ],
    },
  });
}

async function discardOldSnapshots(transaction: Transaction, oldest: Date): Promise<void> {
  const latest = await transaction.$queryRaw<{ id: number }[]>`
    SELECT max("versionId") AS id FROM "Snapshot" WHERE series IN (SELECT id FROM "Audience") GROUP BY series`;
  await discardSnapshots(transaction, {
    name: null,
    createdAt: { lt: oldest },
    allocationId: { notIn: latest.map(({ id }) => id) },
  });
}

/** Spares what is named, what a working link serves or a sync stays at, and the latest of every output and series. */
export async function applyRetention(stores: Stores, now: Date): Promise<void> {
  const { db, catalog } = stores;
  const old = olderThan((await catalog.read()).workspace.retentionDays, now);
  const outputs = await db.output.findMany({ select: { id: true } });
  const oldTrims = { isCurrent: false, servedAt: olderThan(TRIMS_KEPT_DAYS, now) };
  await runEveryStep([
    () => expirePackages(stores, { outputId: null, builtAt: old }, now),
    ...outputs.map((output) => () => expireOfOutput(stores, output.id, old.lt, now)),
    () => db.$transaction((transaction) => forgetConsumers(transaction, now)),
    () => db.$transaction((transaction) => discardTrims(transaction, oldTrims)),
    () => db.exposure.deleteMany({ where: { createdAt: olderThan(MOST_EXCLUDED_DAYS, now) } }),
    () => db.$transaction((transaction) => discardOldSnapshots(transaction, old.lt)),
  ]);
}
