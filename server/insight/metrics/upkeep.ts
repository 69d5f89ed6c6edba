import { GRACE_MS } from "#kernel/allocations/draft";
import { sweep } from "#kernel/allocations/sweep";
import type { Stores } from "#kernel/stores";
import { databaseNow } from "#platform/db/lease";

/** A look-up that has read the old pointer is long done by then. */
const READERS_MS = 30_000;

/** The collector's grace would keep a quarter of an hour's results of a metric that runs every minute. */
export async function dropReplacedResults(stores: Stores, at?: Date): Promise<void> {
  const { db } = stores;
  const now = at ?? (await databaseNow(db));
  // A backup starts again if an allocation is freed while it runs.
  if ((await db.job.count({ where: { kind: "backup", state: "running" } })) > 0) return;
  const copying = await db.redisCopy.findMany({
    where: { writer: { not: null }, leaseUntil: { gt: now } },
  });
  const replaced = await db.allocation.findMany({
    where: {
      id: { notIn: copying.flatMap(({ allocation }) => allocation ?? []) },
      purpose: { in: ["metric", "features"] },
      publishedAt: { not: null },
      keepUntil: { lt: new Date(now.getTime() + GRACE_MS - READERS_MS) },
    },
  });
  for (const { id } of replaced) {
    await db.allocation.deleteMany({ where: { id } });
    await sweep(stores, [id]);
  }
}
