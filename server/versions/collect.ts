import { cleanBatches } from "../events/batches";
import { removeLooseFiles } from "../files/loose";
import { findHeld } from "../imports/rollback/undo";
import { log } from "../log";
import { applyRetention } from "../packages/retention";
import { purgeIfDue } from "../privacy/erasure/purge";
import type { Stores } from "../stores";
import { dropLeftViews } from "../typed-sql/views";
import { discardOldUploads } from "../uploads/retention";
import { forgetOldCalls } from "../webhooks/send";
import { GRACE_MS } from "./draft";
import { dropField, dropUnfinishedTables, sweep } from "./sweep";

const INTERVAL_MS = 5 * 60_000;

/** Frees what nothing points to any more and no reader can still hold. */
export async function collect(stores: Stores, now = new Date()): Promise<void> {
  const { db, warehouse } = stores;
  // A running job may hold a catalog as old as its start.
  const oldestJob = await db.job.findFirst({
    where: { state: "running" },
    orderBy: { startedAt: "asc" },
  });
  const horizon = oldestJob?.startedAt ?? now;
  const retired = { retiredAt: { lt: new Date(horizon.getTime() - GRACE_MS) } };

  // Asked first: what a later import keeps for a rollback is retired too late to be freed below.
  const held = await findHeld(db, new Date(now.getTime() - GRACE_MS));

  await applyRetention(stores, now);
  await db.version.deleteMany({
    where: {
      id: { notIn: held.versions },
      OR: [
        { keepUntil: { lt: horizon } },
        { keepUntil: { lt: now }, publishedAt: null },
        {
          purpose: "lines",
          keepUntil: null,
          packages: { none: {} },
          holdings: { none: {} },
          changeSet: null,
        },
        {
          purpose: "segment",
          publishedAt: retired.retiredAt,
          // `every` alone would let a live layer through, because its null compares as unknown.
          tagLayers: { none: { retiredAt: null }, every: retired },
          identifierLayers: { none: { retiredAt: null }, every: retired },
        },
      ],
    },
  });
  await sweep(stores);
  await dropUnfinishedTables(warehouse, now);
  await dropLeftViews(warehouse, now);

  const layers = [
    ...(await db.tagLayer.findMany({ where: retired })),
    ...(await db.identifierLayer.findMany({ where: retired })),
  ];
  for (const { versionId, field } of layers) {
    if (held.hasLayer(versionId, field)) continue;
    await dropField(warehouse, versionId, field);
    await db.tagLayer.deleteMany({ where: { versionId, field } });
    await db.identifierLayer.deleteMany({ where: { versionId, field } });
  }
  await discardOldUploads(stores, now);
  await removeLooseFiles(stores, now);
  await forgetOldCalls(stores, now);
  await cleanBatches(stores, now);
  await purgeIfDue(stores, now);
}

export function startCollector(stores: Stores): { stop(): Promise<void> } {
  let running: Promise<void> | undefined;
  const run = (): void => {
    running ??= collect(stores)
      .catch((error: unknown) => log.warn({ err: error }, "Old data was not collected"))
      .finally(() => {
        running = undefined;
      });
  };
  const timer = setInterval(run, INTERVAL_MS);
  run();
  return {
    async stop() {
      clearInterval(timer);
      await running;
    },
  };
}
