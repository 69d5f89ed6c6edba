import type { Prisma } from "../db/generated/client";
import { activeLinks } from "../links/read";
import { MOST_EXCLUDED_DAYS } from "../shared/packages";
import { discardSnapshots } from "../snapshots/edit";
import type { Stores } from "../stores";
import { discardChangeSets, discardTrims, emptyPackages } from "./discard";
import { listNewestPackages } from "./latest";

/** A frequent schedule would fill the disk long before any file was old. */
const KEPT_PER_OUTPUT = 3;
const CHANGES_KEPT_DAYS = 7;
/** For a consumer that was given their addresses, and has not fetched them yet. */
const TRIMS_KEPT_DAYS = 1;
/** Long enough for a monthly consumer to say that its last pull failed. */
const REPLACED_KEPT_DAYS = 35;

/** Spares what is named, what a working link serves, and the latest of every output and series. */
export async function applyRetention({ db, catalog }: Stores, now: Date): Promise<void> {
  const olderThan = (days: number): { lt: Date } => ({
    lt: new Date(now.getTime() - days * 86_400_000),
  });
  const old = olderThan((await catalog.read()).workspace.retentionDays);
  const expire = (where: Prisma.PackageWhereInput): Promise<void> =>
    db.$transaction((transaction) =>
      emptyPackages(
        transaction,
        { ...where, expiredAt: null, links: { none: activeLinks(now) }, snapshot: { name: null } },
        { expiredAt: now, snapshotId: null },
      ),
    );

  await expire({ outputId: null, builtAt: old });
  for (const { id: outputId } of await db.output.findMany({ select: { id: true } })) {
    const newest = await listNewestPackages(db, outputId, KEPT_PER_OUTPUT);
    const [latest] = newest;
    if (!latest?.snapshotId) continue;
    const kept = newest.filter(({ createdAt }) => createdAt >= old.lt).map(({ id }) => id);
    await expire({ outputId, snapshotId: { lt: latest.snapshotId }, id: { notIn: kept } });
  }

  await db.$transaction(async (transaction) => {
    const deadLink = { link: { OR: [{ revokedAt: { not: null } }, { expiresAt: { lte: now } }] } };
    await discardChangeSets(transaction, {
      OR: [deadLink, { createdAt: olderThan(CHANGES_KEPT_DAYS) }],
    });
    await discardTrims(transaction, { isCurrent: false, servedAt: olderThan(TRIMS_KEPT_DAYS) });
    const erasure = await transaction.erasure.findFirst({ orderBy: { number: "desc" } });
    const mayHoldErased = { lines: { publishedAt: { lte: erasure?.createdAt ?? new Date(0) } } };
    await transaction.holding.deleteMany({
      where: {
        OR: [
          deadLink,
          { replacedAt: olderThan(REPLACED_KEPT_DAYS) },
          { replacedAt: olderThan(CHANGES_KEPT_DAYS), ...mayHoldErased },
        ],
      },
    });
    await transaction.exposure.deleteMany({ where: { createdAt: olderThan(MOST_EXCLUDED_DAYS) } });

    const latest = await transaction.$queryRaw<{ id: number }[]>`
      SELECT max("versionId") AS id FROM "Snapshot" WHERE series IN (SELECT id FROM "Audience") GROUP BY series`;
    await discardSnapshots(transaction, {
      name: null,
      createdAt: old,
      versionId: { notIn: latest.map(({ id }) => id) },
    });
  });
}
