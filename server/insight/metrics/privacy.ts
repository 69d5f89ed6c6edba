// Features are held under users' IDs, so an erasure and a request for a user's data have to reach them.
import { setTimeout as sleep } from "node:timers/promises";
import { testOfErasure } from "#engine/dictionary/hashes";
import type { Stores } from "#kernel/stores";
import { toJson } from "#platform/db/json";
import { raw, sql } from "#platform/warehouse/sql";
import { type Notice, notice } from "#shared/notices";
import type { UserExport } from "#shared/privacy";
import { lookUpRow } from "./look-up";
import { definitionOf, lockMetric, resultOf, resultTable } from "./record";
import { listStaleRedisCopies, syncRedisCopy } from "./redis-copy";

const WRITER_WAIT_MS = 250;

export async function deleteErasedFeatures(
  { db, warehouse }: Stores,
  signal: AbortSignal,
): Promise<void> {
  const { home } = warehouse;
  const { erasures } = await db.workspace.findFirstOrThrow();
  const isErased = await testOfErasure(db, undefined, warehouse.local(raw("erased_ids")));
  if (!isErased) return;
  // Results that have been replaced are among them.
  const where = { purpose: "features", publishedAt: { not: null }, cleanOf: { lt: erasures } };
  for (const { id: allocation } of await db.allocation.findMany({ where })) {
    const table = resultTable(allocation);
    let rows: number;
    try {
      const options = { signal, settings: { mutations_sync: 1 } };
      await home.run(sql`ALTER TABLE ${table} DELETE WHERE ${isErased(raw("key"))}`, options);
      rows = await home.countRows(table);
    } catch (error) {
      if ((await db.allocation.count({ where: { id: allocation } })) === 0) continue;
      throw error;
    }
    await db.$transaction(async (transaction) => {
      const owner = await transaction.metric.findFirst({
        where: { result: { path: ["version"], equals: allocation } },
      });
      const metric = owner && (await lockMetric(transaction, owner.id));
      const result = metric && resultOf(metric);
      if (metric && result?.version === allocation) {
        const data = { result: toJson({ ...result, rows, cleanOf: erasures }) };
        await transaction.metric.update({ where: { id: metric.id }, data });
      }
      await transaction.allocation.updateMany({
        where: { id: allocation },
        data: { cleanOf: erasures },
      });
    });
  }
}

/** Returns a warning for each Redis that could not be reached. That is tried again until it can. */
export async function eraseFeatures(stores: Stores, signal: AbortSignal): Promise<Notice[]> {
  await deleteErasedFeatures(stores, signal);
  const warnings: Notice[] = [];
  // A copy that is being written may have begun before the erasure. One without a metric may be of features.
  for (const { id, metric, connection, isHeld } of await listStaleRedisCopies(stores)) {
    if (metric && !definitionOf(metric).perUser) continue;
    const find = (): Promise<{ problem: unknown } | null> =>
      stores.db.redisCopy.findUnique({ where: { id } });
    while (!isHeld && !(await syncRedisCopy(stores, id, signal, true)) && (await find())) {
      await sleep(WRITER_WAIT_MS, undefined, { signal });
    }
    signal.throwIfAborted();
    if ((await find())?.problem)
      warnings.push(notice("metric.notErasedInRedis", { name: connection.name }));
  }
  return warnings;
}

export async function listFeatures(
  stores: Stores,
  id: string,
  signal: AbortSignal,
): Promise<UserExport["features"]> {
  const features: UserExport["features"] = [];
  for (const metric of await stores.db.metric.findMany({ orderBy: { foldedName: "asc" } })) {
    if (!definitionOf(metric).perUser || !resultOf(metric)) continue;
    const { row } = await lookUpRow(stores, metric.id, "users", id, signal);
    if (row) features.push({ metric: metric.name, values: row.values });
  }
  return features;
}
