// Keeps each copy equal to its metric's result. It goes by state and not by what has happened,
// so that a failure, a crash, an erasure and a removal are all made good in the same way.
import { randomUUID } from "node:crypto";
import { readAccess } from "#ingest/connectors/read";
import { withRedis } from "#ingest/connectors/redis";
import type { CatalogWorkspace } from "#kernel/catalog/catalog";
import type { Stores } from "#kernel/stores";
import type { Prisma } from "#platform/db/generated/client";
import { toJson } from "#platform/db/json";
import { databaseNow, databaseTimeIn, Lease } from "#platform/db/lease";
import { log } from "#platform/runtime/log";
import { type Poller, startPolling } from "#platform/runtime/poll";
import { linesOf } from "#platform/warehouse/lines";
import { sql } from "#platform/warehouse/sql";
import { CorralError, isCorralError } from "#shared/errors";
import { notice } from "#shared/notices";
import { isServed } from "./look-up";
import { predatesUndo } from "./parted";
import { definitionOf, resultOf, resultTable } from "./record";
import { type CopiedRow, removeKeys, Staging } from "./redis-keys";

const RENEWAL_MS = 3000;
const LEASE = new Lease(30_000, RENEWAL_MS);
/** A writer that gets nowhere for this long gives up, well before anyone may take its place. */
const STALL_MS = 20_000;
const RETRY_MS = 15_000;

const WITH_OWNERS = { metric: true, connection: true } as const;
type RedisCopy = Prisma.RedisCopyGetPayload<{ include: typeof WITH_OWNERS }>;

/** Names what Redis should hold. Null while there is nothing to write, and nothing of an earlier metric to remove. */
function wantedStamp(
  { metric, connection, stamp }: RedisCopy,
  workspace: CatalogWorkspace,
): string | null {
  if (!metric) return "removed";
  const result = resultOf(metric);
  if (!result) return stamp === null ? null : "empty";
  const { perUser } = definitionOf(metric);
  const erased = perUser ? workspace.erasures : 0;
  const parted = perUser && predatesUndo(workspace, result) ? [workspace.grouping?.mirror] : [];
  return [result.version, erased, connection.updatedAt.getTime(), ...parted].join(".");
}

export async function listStaleRedisCopies({ db, catalog }: Stores): Promise<RedisCopy[]> {
  const copies = await db.redisCopy.findMany({ include: WITH_OWNERS });
  if (copies.length === 0) return [];
  const { workspace } = await catalog.read();
  return copies.filter((copy) => ![null, copy.stamp].includes(wantedStamp(copy, workspace)));
}

async function* parsed(lines: AsyncIterable<string>): AsyncIterable<CopiedRow> {
  for await (const line of lines) yield JSON.parse(line);
}

/** `keepLease` throws if another writer has taken over. */
async function write(
  stores: Stores,
  { metric, connectionId, prefix, writer }: RedisCopy,
  signal: AbortSignal,
  keepLease: (isLast?: boolean) => Promise<void>,
): Promise<void> {
  const access = await readAccess(stores, connectionId, ["redis"]);
  const result = metric && resultOf(metric);
  if (!metric || !result) return withRedis(access, signal, (redis) => removeKeys(redis, prefix));
  const { perUser } = definitionOf(metric);
  const isShown = perUser ? await isServed(stores, result) : sql`1`;
  await withRedis(access, signal, async (redis) => {
    const staging = new Staging(redis, prefix, writer ?? "", !perUser);
    try {
      await stores.warehouse.home.read(
        sql`SELECT key, rank, value FROM ${resultTable(result.version)} WHERE ${isShown} FORMAT JSONCompactEachRow`,
        (bytes) => staging.fill(parsed(linesOf(bytes)), keepLease),
        { signal },
      );
      await keepLease(true);
      await staging.publish(result);
    } catch (error) {
      await staging.discard().catch(() => {});
      throw error;
    }
  });
}

/** Returns false if another writer has it, or it is too soon after a failure and nobody `insists`. */
export async function syncRedisCopy(
  stores: Stores,
  id: string,
  stopping: AbortSignal,
  insists = false,
): Promise<boolean> {
  const { db } = stores;
  const { redisCopy } = db;
  const writer = randomUUID();
  const own = { id, writer };

  const isFree = [
    { leaseUntil: null },
    { leaseUntil: { lt: await databaseNow(db) } },
    ...(insists ? [{ writer: null }] : []),
  ];
  await redisCopy.updateMany({
    where: { id, isHeld: false, OR: isFree },
    data: { writer, leaseUntil: await LEASE.end(db) },
  });
  // Read before the rows are, so that the stamp never claims an erasure or an undo that the copy has missed.
  const { workspace } = await stores.catalog.read();
  const copy = await redisCopy.findFirst({ where: own, include: WITH_OWNERS });
  if (!copy) return false;
  const result = copy.metric && resultOf(copy.metric);

  const stall = new AbortController();
  const reason = `No answer for ${STALL_MS / 1000} seconds`;
  const timer = setTimeout(
    () => stall.abort(new CorralError("connection.failed", { name: copy.connection.name, reason })),
    STALL_MS,
  );
  // The lease is renewed as rows are written, not by a timer, so that a writer which hangs loses it.
  let renewedAt = 0;
  async function keepLease(isLast = false): Promise<void> {
    timer.refresh();
    if (!isLast && Date.now() < renewedAt + RENEWAL_MS) return;
    renewedAt = Date.now();
    const data = { leaseUntil: await LEASE.end(db), allocation: result?.version };
    if ((await redisCopy.updateMany({ where: own, data })).count === 0)
      throw new CorralError("job.interrupted");
  }

  const released = { writer: null, allocation: null, leaseUntil: null };
  try {
    await keepLease();
    await write(stores, copy, AbortSignal.any([stopping, stall.signal]), keepLease);
    // A metric may have taken it over meanwhile, and then it stays.
    if (!copy.metric) await redisCopy.deleteMany({ where: { ...own, metricId: null } });
    const stamp = copy.metric && wantedStamp(copy, workspace);
    await redisCopy.updateMany({
      where: own,
      data: { ...released, stamp, asOf: result?.asOf ?? null, problem: toJson(null) },
    });
  } catch (error) {
    if (!isCorralError(error) && !stopping.aborted)
      log.error({ err: error }, "A Redis copy failed");
    const problem = toJson(isCorralError(error) ? error.notice : notice("internal"));
    const failed = stopping.aborted
      ? {}
      : { problem, leaseUntil: await databaseTimeIn(db, RETRY_MS) };
    await redisCopy.updateMany({ where: own, data: { ...released, ...failed } });
  } finally {
    clearTimeout(timer);
  }
  return true;
}

/** Each copy is written on its own, so that a large one or a Redis that hangs holds up no other. */
export function startRedisCopier(stores: Stores): Poller {
  const running = new Map<string, Promise<unknown>>();
  const poller = startPolling(1000, "Redis copies were not looked at", async (signal) => {
    for (const { id, isHeld, leaseUntil } of await listStaleRedisCopies(stores)) {
      if (isHeld || running.has(id) || (leaseUntil && leaseUntil > (await databaseNow(stores.db))))
        continue;
      const syncing = syncRedisCopy(stores, id, signal)
        .catch((error: unknown) => log.warn({ err: error }, "A Redis copy was not updated"))
        .finally(() => running.delete(id));
      running.set(id, syncing);
    }
  });
  return {
    async stop() {
      await poller.stop();
      await Promise.all(running.values());
    },
  };
}
