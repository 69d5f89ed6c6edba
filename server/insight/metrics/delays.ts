// How far behind a metric is: in storing what it reads, and in computing it.

import { readTrackingDelay } from "#ingest/events/tracking/delay";
import { definitionOf as definitionOfSource } from "#ingest/source-records/read";
import type { Stores } from "#kernel/stores";
import { nextMoment } from "#kernel/tasks/cron";
import { LineageGraph } from "#library/lineage/graph";
import { loadGraph } from "#library/lineage/load";
import type { Metric as MetricRow } from "#platform/db/generated/client";
import type { MetricDelays } from "#shared/metrics";
import { isStream } from "#shared/origins";
import { nodeId } from "#shared/tasks";
import { readsEvents } from "./inputs";
import { definitionOf, resultOf } from "./record";

/** The first moment of its schedule that the served result does not cover. */
export function dueMoment(metric: MetricRow, timeZone: string): Date | null {
  const { cron } = definitionOf(metric);
  const covered = Math.max(+metric.scheduledAt, +new Date(resultOf(metric)?.asOf ?? 0));
  return cron === null ? null : nextMoment(cron, timeZone, new Date(covered));
}

function worst(delays: readonly (number | undefined)[]): number | null {
  const known = delays.filter((delay) => delay !== undefined);
  return known.length === 0 ? null : Math.round(Math.max(0, ...known) * 1000) / 1000;
}

export async function delayReader(
  stores: Stores,
  now: Date,
): Promise<(metric: MetricRow) => MetricDelays> {
  const { db } = stores;
  const catalog = await stores.catalog.read();
  const since = (moment: Date | string): number =>
    (now.getTime() - new Date(moment).getTime()) / 1000;
  const tracking = await readTrackingDelay(db, now);
  const lags = new Map(
    (await db.source.findMany())
      .filter((source) => isStream(definitionOfSource(source).origin))
      .map(({ id, watermark, createdAt }) => [nodeId("source", id), since(watermark ?? createdAt)]),
  );
  const graph = lags.size > 0 ? await loadGraph(db, catalog) : new LineageGraph();

  return (metric) => {
    const result = resultOf(metric);
    const dueAt = dueMoment(metric, catalog.workspace.timeZone);
    const streams = graph.ancestorsOf(nodeId("metric", metric.id)).map(({ id }) => lags.get(id));
    return {
      writeSeconds: worst([readsEvents(definitionOf(metric)) ? tracking : undefined, ...streams]),
      // A run that never comes must show too.
      computeSeconds: worst([
        result?.computeSeconds,
        dueAt && dueAt <= now ? since(dueAt) : undefined,
      ]),
      ageSeconds: worst([result && since(result.asOf)]),
    };
  };
}
