// Alerts for slow writes and failed Redis copies. The scheduler itself alerts when a run is late or has failed.

import { readTrackingDelay } from "#ingest/events/tracking/delay";
import type { Stores } from "#kernel/stores";
import type { Incident } from "#kernel/webhooks/incidents";
import { type Notice, notice } from "#shared/notices";
import { nodeId } from "#shared/tasks";
import { readsEvents } from "./inputs";
import { definitionOf } from "./record";

export async function findMetricIncidents({ db }: Stores, now: Date): Promise<Incident[]> {
  const incidents: Incident[] = [];
  const seconds = (await readTrackingDelay(db, now)) ?? 0;
  for (const metric of await db.metric.findMany()) {
    const definition = definitionOf(metric);
    const subject = nodeId("metric", metric.id);
    if (!readsEvents(definition) || seconds <= definition.lateAfterSeconds) continue;
    const reason = notice("metric.slowWrites", { seconds: Math.round(seconds) });
    incidents.push({
      key: `write ${subject}`,
      subject,
      name: metric.name,
      severity: "warning",
      reason,
    });
  }
  for (const { id, metric, prefix, problem } of await db.redisCopy.findMany({
    include: { metric: true },
  })) {
    if (!problem) continue;
    const params = { prefix, reason: (problem as Notice).message };
    incidents.push({
      key: `redis ${id}`,
      subject: nodeId("metric", metric?.id ?? id),
      name: metric?.name ?? prefix,
      severity: "warning",
      reason: notice(metric ? "metric.copyFailed" : "metric.removalFailed", params),
    });
  }
  return incidents;
}
