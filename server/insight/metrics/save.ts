import { isDeepStrictEqual } from "node:util";
import { queryReader } from "#engine/event-store/query-reader";
import { refuseRevealingText } from "#engine/user-sql/views";
import { readAccess } from "#ingest/connectors/read";
import { type Actor, requireScope } from "#kernel/actor/actor";
import { retireAllocation } from "#kernel/allocations/draft";
import { recordAudit } from "#kernel/audit/record";
import type { Catalog } from "#kernel/catalog/catalog";
import { loadCatalogFor } from "#kernel/catalog/load";
import { commitJobs } from "#kernel/jobs/enqueue";
import type { Stores } from "#kernel/stores";
import { checkCron } from "#kernel/tasks/cron";
import { refuseIfMetricInUse } from "#library/lineage/refusals";
import { toJson } from "#platform/db/json";
import type { Transaction } from "#platform/db/types";
import { refuseTaken } from "#platform/db/unique";
import { CorralError } from "#shared/errors";
import { METRIC_LIMITS, type MetricDefinition, metricQuerySchema } from "#shared/metrics";
import { foldName } from "#shared/text";
import { checkQuery } from "./evaluate";
import { definitionOf, findMetric, lockMetric, resultOf } from "./record";
import { enqueueCompute } from "./tasks";

function computesAlike(left: MetricDefinition, right: MetricDefinition): boolean {
  return metricQuerySchema
    .keyof()
    .options.every((field) => isDeepStrictEqual(left[field], right[field]));
}

/** Checks all that needs no transaction, and names the connection by its ID. */
async function settle(
  stores: Stores,
  actor: Actor,
  catalog: Catalog,
  given: MetricDefinition,
): Promise<MetricDefinition> {
  const { cron, perUser, engagement, redis } = given;
  if (cron !== null) checkCron(cron, catalog.workspace.timeZone);
  if (perUser && engagement) throw new CorralError("metric.usersUnranked");
  if (!perUser && given.key === "user") throw new CorralError("metric.needsPerUser");
  if (engagement?.lookup) queryReader(catalog).lookupColumn(engagement.lookup);
  // The copy's keys are users' IDs.
  if (perUser && redis) requireScope(actor, "identifiers:export");
  await checkQuery(stores.warehouse, catalog, given);
  if (!redis) return given;
  const { id } = await readAccess(stores, redis.connection, ["redis"]);
  return { ...given, redis: { ...redis, connection: id } };
}

/** A copy that loses its metric has its keys removed, unless they may be another workspace's. */
async function releaseRedisCopy({ redisCopy }: Transaction, metricId: string): Promise<void> {
  await redisCopy.deleteMany({ where: { metricId, isHeld: true } });
  await redisCopy.updateMany({ where: { metricId }, data: { metricId: null } });
}

/** A copy that is still waiting to be removed is taken over. */
async function assignRedisCopy(
  transaction: Transaction,
  metricId: string,
  { redis }: MetricDefinition,
): Promise<void> {
  const place = redis && { connectionId: redis.connection, prefix: redis.prefix };
  const found =
    place && (await transaction.redisCopy.findFirst({ where: place, include: { metric: true } }));
  if (found?.metricId === metricId) {
    const resumed = { isHeld: false, stamp: null, problem: toJson(null) };
    if (found.isHeld)
      await transaction.redisCopy.update({ where: { id: found.id }, data: resumed });
    return;
  }
  if (found?.metric)
    throw new CorralError("metric.prefixTaken", { prefix: found.prefix, name: found.metric.name });
  await releaseRedisCopy(transaction, metricId);
  if (!place) return;
  await transaction.redisCopy.upsert({
    where: { connectionId_prefix: place },
    create: { ...place, metricId },
    update: { metricId, asOf: null },
  });
}

/** Creates a metric, or with a `reference` replaces that one. The old result serves until the new is there. */
export async function saveMetric(
  stores: Stores,
  actor: Actor,
  given: MetricDefinition,
  reference?: string,
): Promise<string> {
  const { db } = stores;
  const found = reference === undefined ? undefined : await findMetric(db, reference);
  if (found && definitionOf(found).perUser !== given.perUser)
    throw new CorralError("metric.kindChange");
  if (!found && (await db.metric.count()) >= METRIC_LIMITS.metrics) {
    throw new CorralError("metric.tooMany", { limit: METRIC_LIMITS.metrics });
  }
  const catalog = await stores.catalog.read();
  if (!found || !computesAlike(definitionOf(found), given))
    refuseRevealingText(stores.warehouse, catalog, given.query);
  const definition = await settle(stores, actor, catalog, given);
  const { name } = definition;

  const saving = db.$transaction(async (transaction) => {
    const current = found && (await lockMetric(transaction, found.id));
    if (current === null) throw new CorralError("metric.gone");
    const before = current && definitionOf(current);
    const isAlike = before && computesAlike(before, definition);
    const data = {
      name,
      foldedName: foldName(name),
      definition: toJson(definition),
      updatedAt: new Date(),
      ...(before?.cron !== definition.cron && { scheduledAt: new Date() }),
    };
    const row = current
      ? await transaction.metric.update({
          where: { id: current.id },
          data: { ...data, revision: { increment: isAlike ? 0 : 1 } },
        })
      : await transaction.metric.create({ data: { ...data, createdBy: actor.name } });
    await assignRedisCopy(transaction, row.id, definition);
    if (!isAlike) await enqueueCompute(transaction, actor, row);
    await recordAudit(transaction, actor, {
      action: current ? "metric.update" : "metric.create",
      subjectId: row.id,
      before,
      after: definition,
    });
    return row.id;
  });
  return saving.catch(refuseTaken("metric.nameTaken", { name })).finally(() => stores.jobs.wake());
}

export async function startCompute(
  stores: Stores,
  actor: Actor,
  reference: string,
): Promise<{ jobId: string }> {
  const metric = await findMetric(stores.db, reference);
  return commitJobs(stores, async (transaction) => {
    await recordAudit(transaction, actor, {
      action: "metric.refresh",
      subjectId: metric.id,
      after: { name: metric.name },
    });
    return enqueueCompute(transaction, actor, metric);
  });
}

export async function deleteMetric(
  { db, catalog }: Stores,
  actor: Actor,
  reference: string,
): Promise<{ id: string }> {
  const earlier = await catalog.read();
  return db.$transaction(async (transaction) => {
    const metric = await lockMetric(transaction, (await findMetric(transaction, reference)).id);
    if (!metric) throw new CorralError("metric.gone");
    await refuseIfMetricInUse(
      transaction,
      await loadCatalogFor(actor, transaction, earlier),
      metric,
    );
    const { id } = metric;
    const result = resultOf(metric);
    if (result) await retireAllocation(transaction, result.version);
    await releaseRedisCopy(transaction, id);
    await transaction.metric.delete({ where: { id } });
    await recordAudit(transaction, actor, {
      action: "metric.delete",
      subjectId: id,
      before: definitionOf(metric),
    });
    return { id };
  });
}
