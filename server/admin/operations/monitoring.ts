import { sumBy } from "es-toolkit";
import { collectDefaultMetrics, Gauge, Registry } from "prom-client";
import { readFailures } from "#activation/syncs/state/failures";
import { WITH_PARTS } from "#activation/syncs/state/record";
import { delayReader } from "#insight/metrics/delays";
import type { Stores } from "#kernel/stores";
import { ofProcess } from "#platform/runtime/timings";
import { jobStateSchema } from "#shared/jobs";
import { measureEngine } from "./storage";

export const MONITORING_TYPE = Registry.PROMETHEUS_CONTENT_TYPE;

type NewGauge = (name: string, help: string, ...labelNames: string[]) => Gauge;

async function measureSources(db: Stores["db"], gauge: NewGauge): Promise<void> {
  const watermark = gauge(
    "source_watermark_timestamp_seconds",
    "All that the source had by then is published",
    "source",
  );
  const changes = gauge("source_changes", "Rows and changes read so far", "source");
  const rejected = gauge("source_rejected", "Messages and rows left out so far", "source");
  for (const row of await db.source.findMany()) {
    const labels = { source: row.name };
    if (row.watermark) watermark.set(labels, row.watermark.getTime() / 1000);
    changes.set(labels, Number(row.changes));
    rejected.set(labels, Number(row.rejected));
  }
  gauge("open_alerts", "Incidents that are not over").set(
    await db.alert.count({ where: { resolvedAt: null } }),
  );
}

async function measureMetrics(stores: Stores, gauge: NewGauge): Promise<void> {
  const own = (name: string, help: string): Gauge =>
    gauge(`metric_${name}_seconds`, help, "metric");
  const gauges = [
    ["writeSeconds", own("write_delay", "How long its inputs take to be stored")],
    ["computeSeconds", own("compute_delay", "From a run's due moment to serving its result")],
    ["ageSeconds", own("age", "How old the data in its result is")],
  ] as const;
  const delaysOf = await delayReader(stores, new Date());
  for (const metric of await stores.db.metric.findMany()) {
    const delays = delaysOf(metric);
    for (const [field, each] of gauges) {
      if (delays[field] !== null) each.set({ metric: metric.name }, delays[field]);
    }
  }
}

async function measureSyncs(db: Stores["db"], gauge: NewGauge): Promise<void> {
  const own = (name: string, help: string): Gauge =>
    gauge(`sync_${name}`, help, "destination", "sync");
  const members = own("members", "Rows that the destination has accepted");
  const rejected = own("rejected", "Rows that it has turned down");
  const failures = own("failures", "Runs that have failed in a row, up to five");
  const succeeded = own("last_success_timestamp_seconds", "When a run last succeeded, or 0");
  for (const sync of await db.sync.findMany({ include: WITH_PARTS })) {
    const labels = { destination: sync.destination.name, sync: sync.id };
    const { _max } = await db.job.aggregate({
      where: { state: "succeeded", syncRun: { syncId: sync.id } },
      _max: { finishedAt: true },
    });
    members.set(labels, sync.members);
    rejected.set(labels, sync.rejected);
    failures.set(labels, (await readFailures(db, sync)).count);
    succeeded.set(labels, (_max.finishedAt?.getTime() ?? 0) / 1000);
  }
}

/** Answers while ClickHouse is down too, since that is when it is needed. */
export async function renderMonitoring(stores: Stores): Promise<string> {
  // The default metrics start timers, which a server that nobody scrapes can do without.
  if (!ofProcess.getSingleMetric("process_cpu_seconds_total")) {
    collectDefaultMetrics({ register: ofProcess });
  }
  const ofStores = new Registry();
  const gauge: NewGauge = (name, help, ...labelNames) =>
    new Gauge({ name: `corral_${name}`, help, labelNames, registers: [ofStores] });
  const { db } = stores;

  const workspace = await db.workspace.findFirstOrThrow();
  gauge("users", "Users in published data").set(Number(workspace.everyoneCount));

  const { usedBytes, budgetBytes } = stores.memory.residence.usage;
  gauge("tag_memory_bytes", "What this instance's tags in memory take").set(usedBytes);
  gauge("tag_memory_budget_bytes", "What they may take").set(budgetBytes);

  const jobs = gauge("jobs", "Jobs of all instances", "state");
  const counts = await db.job.groupBy({ by: "state", _count: true });
  for (const state of jobStateSchema.options) {
    jobs.set({ state }, counts.find((row) => row.state === state)?._count ?? 0);
  }

  const backup = await db.job.aggregate({
    where: { kind: "backup", state: "succeeded" },
    _max: { finishedAt: true },
  });
  gauge("last_backup_timestamp_seconds", "When a backup last succeeded, or 0").set(
    (backup._max.finishedAt?.getTime() ?? 0) / 1000,
  );

  await measureSources(db, gauge);
  await measureMetrics(stores, gauge);
  await measureSyncs(db, gauge);

  const signal = AbortSignal.timeout(5000);
  const up = gauge("engine_up", "Whether the ClickHouse shard answers", "shard");
  const stored = gauge("engine_stored_bytes", "The size of Corral's tables", "shard");
  const free = gauge("engine_free_bytes", "Free space on the shard's disk", "shard");
  await Promise.all(
    stores.warehouse.shards.map(async (connection, index) => {
      const shard = index + 1;
      const usage = await measureEngine(connection, signal).catch(() => undefined);
      up.set({ shard }, usage ? 1 : 0);
      if (!usage) return;
      const bytes = sumBy(usage.tables, (table) => table.bytes);
      stored.set({ shard }, bytes);
      free.set({ shard }, usage.freeBytes);
    }),
  );
  return Registry.merge([ofStores, ofProcess]).metrics();
}
