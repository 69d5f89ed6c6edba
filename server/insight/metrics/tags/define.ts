import { type Actor, requireScope } from "#kernel/actor/actor";
import type { Stores } from "#kernel/stores";
import { changeTags } from "#library/tags/change";
import { CorralError } from "#shared/errors";
import type { NewMetricTag } from "#shared/metric-tags";
import { findMetric, lockMetric } from "../record";
import { findColumn } from "./column";
import { metricTags } from "./refresh";

export function createMetricTag(
  stores: Stores,
  actor: Actor,
  { definition: given, ...naming }: NewMetricTag,
): Promise<{ jobId: string }> {
  // As a tag, the feature can be read by those who may not look features up.
  requireScope(actor, "features:read");
  return changeTags(stores, actor, async (transaction, catalog) => {
    const metric = await lockMetric(transaction, (await findMetric(transaction, given.metric)).id);
    if (!metric) throw new CorralError("metric.gone");
    const shape = { ...findColumn(metric, given.column).shape, origin: metric.name };
    const definition = { metric: metric.id, column: given.column };
    return metricTags.insert(transaction, actor, catalog, naming, shape, definition);
  }).finally(() => stores.jobs.wake());
}
