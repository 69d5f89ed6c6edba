import { measureAudiences } from "#engine/counts/count";
import type { Catalog, CatalogAudience } from "#kernel/catalog/catalog";
import { trackingEpoch } from "#kernel/catalog/events";
import type { Stores } from "#kernel/stores";
import type { Database } from "#platform/db/types";
import { type Poller, startPolling } from "#platform/runtime/poll";
import { takeTurns } from "#platform/runtime/turns";
import type { SizePoint } from "#shared/audiences";
import { today } from "#shared/values";
import { haveSameStamps, stamper } from "./stamp";
import { findHiddenVersions } from "./versions";

const LOOK_MS = 3000;
const RETRY_MS = 5 * 60_000;
const FULL_DETAIL_DAYS = 30;

interface LatestPoint {
  id: string;
  stamp: string;
  setKey: string | null;
  count: bigint | null;
}

export async function listSizes(stores: Stores, audience: string): Promise<SizePoint[]> {
  const catalog = await stores.catalog.read();
  const { id } = catalog.requireAudience(audience);
  const rows = await stores.db.audienceSize.findMany({
    where: { audienceId: id, version: { notIn: await findHiddenVersions(stores, catalog, id) } },
    orderBy: [{ measuredAt: "asc" }, { id: "asc" }],
  });
  return rows.map(({ measuredAt, version, cause, count }) => ({
    measuredAt: measuredAt.toISOString(),
    version,
    cause: cause as SizePoint["cause"],
    count: count === null ? null : Number(count),
  }));
}

/** Adds a point to every audience that is due for one. Returns how many are still due. */
export async function recountAudiences(stores: Stores, signal?: AbortSignal): Promise<number> {
  const { db } = stores;
  // Taken when the catalog is read, so that a version saved meanwhile comes after these points.
  const measuredAt = new Date();
  const catalog = await stores.catalog.read();
  const latest = await db.$queryRaw<LatestPoint[]>`
    SELECT audience.id, point.stamp, point."setKey", point.count
    FROM "Audience" audience, LATERAL (
      SELECT * FROM "AudienceSize" WHERE "audienceId" = audience.id ORDER BY id DESC LIMIT 1
    ) point`;
  const stamps = new Map(latest.map(({ id, stamp }) => [id, stamp]));
  const known = new Map(
    latest.flatMap(({ setKey, count }) => (setKey ? [[setKey, Number(count)] as const] : [])),
  );
  const stampOf = stamper(catalog, measuredAt);
  const due: CatalogAudience[] = [];
  const turns = takeTurns();
  for (const audience of catalog.audiences) {
    if (turns.isOver()) await turns.next();
    if (!audience.archived && stamps.get(audience.id) !== stampOf(audience)) due.push(audience);
  }

  let left = due.length;
  for await (const batch of measureAudiences(stores, catalog, due, { signal, known })) {
    const current = await stores.catalog.read();
    // This catalog's allocations may be collected by now, and the next round counts the newer data anyway.
    if (current.workspace.publishedAt !== catalog.workspace.publishedAt) break;
    const points = batch.filter(
      (measured) =>
        (measured.count !== null || measured.isBroken) &&
        current.findAudience(measured.audience.id)?.version === measured.audience.version,
    );
    await db.audienceSize.createMany({
      // Another instance may have recorded the same state.
      skipDuplicates: true,
      data: points.map((measured) => ({
        audienceId: measured.audience.id,
        version: measured.audience.version,
        cause: "changed",
        stamp: stampOf(measured.audience),
        setKey: measured.count === null ? null : measured.setKey,
        count: measured.count,
        measuredAt,
      })),
    });
    left -= points.length;
  }
  return left;
}

/** Of older points, keeps the saved versions and the last of each day. */
export async function thinSizes(db: Database, now = new Date()): Promise<void> {
  const before = new Date(now.getTime() - FULL_DETAIL_DAYS * 86_400_000);
  await db.$executeRaw`
    DELETE FROM "AudienceSize" WHERE id IN (
      SELECT id FROM (
        SELECT id, cause, row_number() OVER (
          PARTITION BY "audienceId", "measuredAt"::date ORDER BY id DESC) AS place
        FROM "AudienceSize" WHERE "measuredAt" < ${before}
      ) ranked WHERE place > 1 AND cause = 'changed')`;
}

/** Watches the cached catalog, and so costs nothing while nothing changes. */
export function startRecounter(stores: Stores): Poller {
  let seen: Catalog | undefined;
  let seenEpoch: number | undefined;
  let seenDay: number | undefined;
  let retryAt = Number.POSITIVE_INFINITY;

  async function look(signal: AbortSignal): Promise<void> {
    const catalog = await stores.catalog.read();
    const day = today(new Date(), catalog.workspace.timeZone);
    const isNewDay = day !== seenDay;
    const epoch = trackingEpoch(catalog.workspace.events, new Date());
    const isSame = seen !== undefined && haveSameStamps(seen, catalog);
    seen = catalog;
    if (isSame && epoch === seenEpoch && !isNewDay && Date.now() < retryAt) return;
    seenEpoch = epoch;
    seenDay = day;
    retryAt = Date.now() + RETRY_MS;
    if ((await recountAudiences(stores, signal)) === 0) retryAt = Number.POSITIVE_INFINITY;
    if (isNewDay) await thinSizes(stores.db);
  }

  return startPolling(LOOK_MS, "Audiences were not recounted", look);
}
