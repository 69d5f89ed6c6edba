// Each run writes a table of its own, and publishing it changes one pointer.
import { z } from "zod";
import { countOnShards } from "#engine/counts/count";
import { isMember } from "#engine/rules/membership";
import { SetBuilder } from "#engine/rules/sets";
import { userNumber } from "#engine/user-sql/user-number";
import { keepAllocation, retireAllocation, withAllocation } from "#kernel/allocations/draft";
import type { Catalog } from "#kernel/catalog/catalog";
import type { JobContext } from "#kernel/jobs/context";
import { defineJob } from "#kernel/jobs/define";
import { Overtaken, retryIfOvertaken } from "#kernel/jobs/overtaken";
import type { Metric as MetricRow } from "#platform/db/generated/client";
import { toJson } from "#platform/db/json";
import { log } from "#platform/runtime/log";
import { DURABLE } from "#platform/warehouse/schema";
import { sql } from "#platform/warehouse/sql";
import { CorralError } from "#shared/errors";
import { notice } from "#shared/notices";
import { dueMoment } from "./delays";
import { type Staged, stageRows } from "./evaluate";
import { selectParts } from "./parted";
import { definitionOf, lockMetric, resultOf, resultTable, type StoredResult } from "./record";
import { dropReplacedResults } from "./upkeep";

/** Returns how many rows it has. Here a user's number becomes their ID, which the user SQL never sees. */
async function writeResult(
  { stores: { warehouse }, signal }: JobContext,
  catalog: Catalog,
  staged: Staged,
  allocation: number,
  perUser: boolean,
): Promise<number> {
  const { home, buckets } = warehouse;
  const table = resultTable(allocation);
  const { everyone } = new SetBuilder(catalog.workspace.everyone);
  const rows = perUser
    ? sql`SELECT id, 0, value, parts
        FROM ${warehouse.gathered(sql`SELECT id, code, ${userNumber(catalog)} AS number FROM dictionary WHERE ${isMember(everyone, buckets)}`)} AS users
        JOIN (SELECT toUInt32(key) AS number, value FROM ${staged.table}) AS found USING number
        LEFT JOIN (${selectParts(catalog.workspace)}) AS merged ON users.code = merged.person`
    : sql`SELECT key, row_number() OVER (ORDER BY ${staged.order}), value, [] FROM ${staged.table}`;
  // Small granules, since a look-up reads one for each key.
  await home.run(
    sql`CREATE TABLE ${table} (key String, rank UInt32, value String, parts Array(UInt32))
      ENGINE = MergeTree ORDER BY key SETTINGS index_granularity = 256, min_compress_block_size = 16384, ${DURABLE}`,
    { signal },
  );
  await home.run(sql`INSERT INTO ${table} ${rows}`, { signal });
  return home.countRows(table, { signal });
}

async function compute(context: JobContext, metric: MetricRow): Promise<{ rows: number }> {
  const { stores, signal, progress } = context;
  const definition = definitionOf(metric);
  const { perUser, rankBy } = definition;
  const asOf = new Date();
  const catalog = await stores.catalog.read();
  const { erasures, timeZone, grouping } = catalog.workspace;
  const { everyone } = new SetBuilder(catalog.workspace.everyone);
  // Refuses to go on if a shard has lost its data.
  await countOnShards(stores, catalog, everyone, [everyone], signal);

  return withAllocation(stores, perUser ? "features" : "metric", async (allocation) => {
    progress(0.1, notice("metric.querying"));
    const staged = await stageRows(stores.warehouse, catalog, definition, allocation, { signal });
    if (staged.refusal) throw staged.refusal;
    progress(0.7, notice("metric.storing"));
    const rows = await writeResult(context, catalog, staged, allocation, perUser);

    return context.finish(async (transaction) => {
      // The lock makes an erasure wait, so that it finds this result when it comes to clean up.
      const [latest] = await transaction.$queryRaw<
        { erasures: number }[]
      >`SELECT erasures FROM "Workspace" FOR SHARE`;
      const current = await lockMetric(transaction, metric.id);
      const holdsErased = perUser && latest?.erasures !== erasures;
      if (current?.revision !== metric.revision || holdsErased) throw new Overtaken();
      const before = resultOf(current);
      // Another instance has published later data meanwhile.
      if (before && before.version > allocation) return { rows: before.rows };

      const now = new Date();
      const dueAt = Math.min(+(dueMoment(current, timeZone) ?? asOf), +asOf);
      const result: StoredResult = {
        version: allocation,
        rows,
        key: staged.key,
        columns: staged.columns,
        rankBy,
        cleanOf: erasures,
        mirror: grouping?.mirror,
        asOf: asOf.toISOString(),
        publishedAt: now.toISOString(),
        computeSeconds: (now.getTime() - dueAt) / 1000,
      };
      await transaction.metric.update({
        where: { id: metric.id },
        data: { result: toJson(result) },
      });
      await keepAllocation(transaction, allocation, 0, erasures);
      if (before) await retireAllocation(transaction, before.version);
      return { rows };
    });
  });
}

export const computeMetricJob = defineJob({
  kind: "compute-metric",
  lane: "metrics",
  scope: "data:write",
  input: z.object({ metricId: z.string() }),
  async run(context, { metricId }): Promise<unknown> {
    const { stores } = context;
    await dropReplacedResults(stores).catch((error: unknown) =>
      log.warn({ err: error }, "Old results are left for the collector"),
    );
    return retryIfOvertaken(stores, async () => {
      const metric = await stores.db.metric.findUnique({ where: { id: metricId } });
      if (!metric) throw new CorralError("metric.gone");
      return compute(context, metric);
    });
  },
});
