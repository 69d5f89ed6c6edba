import { refuseRevealingText } from "#engine/user-sql/views";
import { withAllocation } from "#kernel/allocations/draft";
import type { Stores } from "#kernel/stores";
import { sql } from "#platform/warehouse/sql";
import { METRIC_LIMITS, type MetricPreview, type MetricPreviewQuery } from "#shared/metrics";
import { stageRows } from "./evaluate";
import { refuseUnlistedEvents, warnOfUnknownEvents } from "./inputs";

/** A whole run that is thrown away. Users appear as their codes, which is all that the query sees of them. */
export async function previewMetric(
  stores: Stores,
  query: MetricPreviewQuery,
  signal: AbortSignal | undefined,
): Promise<MetricPreview> {
  const { warehouse } = stores;
  const catalog = await stores.catalog.read();
  refuseRevealingText(warehouse, catalog, query.query);
  refuseUnlistedEvents(catalog, query);
  return withAllocation(stores, "scratch", async (allocation) => {
    const options = { signal, seconds: METRIC_LIMITS.previewSeconds };
    const staged = await stageRows(warehouse, catalog, query, allocation, options);
    const rows = await warehouse.home.rows<{ key: string; value: string }>(
      sql`SELECT key, value FROM ${staged.table} ORDER BY ${staged.order} LIMIT ${METRIC_LIMITS.previewRows}`,
      { signal },
    );
    return {
      key: staged.key,
      columns: staged.columns,
      rows: rows.map(({ key, value }, place) => ({
        key,
        rank: query.perUser ? null : place + 1,
        values: JSON.parse(value),
      })),
      total: staged.rows,
      problem: staged.refusal?.notice ?? null,
      warnings: warnOfUnknownEvents(catalog, query),
    };
  });
}
