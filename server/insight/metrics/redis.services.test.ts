// On two shards.
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { restoreBackup } from "#admin/operations/backup/restore";
import { watchForIncidents } from "#admin/scheduler/watch";
import { openStores } from "#admin/workspace/open-stores";
import { compactCopy } from "#ingest/sources/copies/upkeep";
import { startFollowing } from "#ingest/sources/streams/supervisor";
import { systemActor } from "#kernel/actor/actor";
import { withAllocation } from "#kernel/allocations/draft";
import { readSettings } from "#platform/config/settings";
import { rowsAt } from "#platform/warehouse/copy-table";
import { sql } from "#platform/warehouse/sql";
import { saveBackup } from "#testing/backups";
import { mergesOf } from "#testing/merges";
import { testTemplates } from "#testing/metric-templates";
import { startOriginPostgres } from "#testing/origin-databases";
import { define, EVENT, fromTemplate, loadReading, PROPERTY, reads, track } from "#testing/reading";
import { advanceWhenFree } from "#testing/scheduler";
import { startTestServer } from "#testing/server";
import { startCluster } from "#testing/services/clickhouse";
import { startRedis } from "#testing/services/redis";
import { resultOf } from "#testing/stores";
import { readMetric } from "./read";
import { startRedisCopier, syncRedisCopy } from "./redis-copy";
import { saveMetric } from "./save";

const PATIENCE = { timeout: 60_000 };
let cluster;
let service;
let redis;
let server;
let api;
let copier;

const copyTo = (prefix) => ({ redis: { connection: "cache", prefix } });
const keysOf = async (prefix) => (await redis.keys(`${prefix}:*`)).sort();
const read = (metric) => api.metrics.get.query({ metric });
const refresh = async (metric) =>
  resultOf(server.stores, await api.metrics.refresh.mutate({ metric }));

async function awaitRedisCopy(metric) {
  const { asOf } = (await read(metric)).result;
  await expect
    .poll(async () => (await read(metric)).copy, PATIENCE)
    .toEqual({ asOf, problem: null });
}

async function openAlerts() {
  await watchForIncidents(server.stores);
  return (await api.tasks.alerts.query()).alerts.filter(({ resolvedAt }) => !resolvedAt);
}

beforeAll(async () => {
  [cluster, service] = await Promise.all([startCluster(2), startRedis()]);
  server = await startTestServer({ bucketShift: 5, env: cluster.env });
  api = server.trpc;
  redis = await service.connect();
  copier = startRedisCopier(server.stores);
  await api.connections.create.mutate(service.connection);
  await loadReading(server);
});
afterAll(async () => {
  await copier?.stop();
  redis?.destroy();
  await server?.close();
  await Promise.all([cluster?.stop(), service?.stop()]);
});

testTemplates(() => server);

test("a synced lookup table moves counts on both shards, and a metric waits while it lags", async () => {
  const { stores } = server;
  const origin = await startOriginPostgres();
  const following = startFollowing(stores);
  onTestFinished(() => following.stop().then(origin.stop));
  await origin.run(`CREATE TABLE shelves (id text PRIMARY KEY, shelf text);
    INSERT INTO shelves VALUES ('a4', 'front'), ('a2', 'back')`);
  await api.connections.create.mutate(origin.connection);
  const { id: source } = await api.sources.create.mutate({
    name: "Shelves",
    origin: { type: "table", connection: "postgres", table: "shelves" },
    mapping: { type: "lookup", table: "shelves", key: "id" },
  });
  await resultOf(stores, await api.sources.load.mutate({ source }));
  const where = [
    { property: PROPERTY, lookup: { table: "shelves", column: "shelf" }, in: ["front"] },
  ];
  const rule = { version: 1, root: { type: "event", event: EVENT, where } };
  const expectFront = (item) =>
    expect
      .poll(async () => (await api.estimates.count.query({ rule })).count, PATIENCE)
      .toBe(new Set(reads.flatMap((own) => (own.item === item ? own.user : []))).size);
  await expectFront("a4");
  await origin.run("DELETE FROM shelves WHERE id = 'a4'; UPDATE shelves SET shelf = 'front'");
  await expectFront("a2");

  const { copy } = (await stores.catalog.read()).workspace.lookups.get("shelves");
  await withAllocation(stores, "copy", async (allocation) => {
    const compacted = await compactCopy(stores, copy, allocation, new AbortController().signal);
    const select = sql`SELECT key FROM ${rowsAt(compacted, compacted.published)}`;
    expect(await stores.warehouse.rowsOfEveryShard(select)).toEqual([{ key: "a2" }, { key: "a2" }]);
  });

  const { id } = await define(server, {
    name: "Shelved",
    query: "SELECT * FROM shelves",
    key: "id",
    cron: "* * * * *",
  });
  await api.sources.pause.mutate({ source });
  expect(await advanceWhenFree(stores, new Date(Date.now() + 60_000))).toEqual([]);
  const { watermark } = await api.sources.get.query({ source });
  const lag = (Date.now() - Date.parse(watermark)) / 1000;
  const { reason, delays } = await read(id);
  expect(reason).toMatchObject({ code: "task.waitsForSource", params: { name: "Shelves" } });
  expect(delays.writeSeconds).toBeGreaterThanOrEqual(lag);
  await expect(api.sources.delete.mutate({ source })).rejects.toThrow("“Shelved”");
  await api.metrics.delete.mutate({ metric: id });
  await api.sources.delete.mutate({ source });
});

test("a ranking reaches Redis", async () => {
  await fromTemplate(server, "Hot", { type: "hot" }, copyTo("hot"));
  const readers = Array.from({ length: 400 }, (_, number) => `new${number}`);
  await track(
    server,
    readers.map((userId) => ({ userId, event: EVENT, properties: { [PROPERTY]: "news" } })),
  );
  await refresh("Hot");
  await awaitRedisCopy("Hot");

  const { result, rows } = await api.metrics.top.query({ metric: "Hot" });
  expect(rows[0]).toMatchObject({ key: "news", values: { users: 400 } });
  expect(await redis.zRange("hot:ranking", 0, -1)).toEqual(rows.map(({ key }) => key));
  for (const { key, values } of rows)
    expect(JSON.parse(await redis.hGet("hot:rows", key))).toEqual(values);
  expect(JSON.parse(await redis.get("hot:meta"))).toEqual({ asOf: result.asOf, rows: 6 });
  expect(await keysOf("hot")).toEqual(["hot:meta", "hot:ranking", "hot:rows"]);
  expect([await redis.ttl("hot:rows"), await redis.ttl("hot:ranking")]).toEqual([-1, -1]);
  await expect(api.connections.delete.mutate({ connection: "cache" })).rejects.toThrow("“Hot”");
  await expect(fromTemplate(server, "Rival", { type: "hot" }, copyTo("hot"))).rejects.toThrow(
    "already writes",
  );
});

test("readers of Redis and of the API never see a gap or a mix of two results", async () => {
  const definitionFor = (size) => ({
    name: "Large",
    key: "number",
    cron: null,
    ...copyTo("large"),
    query: `SELECT number, ${size} AS size FROM numbers(${size})`,
  });
  await define(server, definitionFor(20_000));
  await awaitRedisCopy("Large");
  const [inRedis, inApi] = [new Set(), new Set()];
  let isOver = false;
  async function watch(seen, look) {
    while (!isOver) seen.add((await look()).join());
    seen.add((await look()).join());
  }
  const watching = Promise.all([
    watch(inRedis, async () => {
      const [rows, ranked, values, meta] = await redis
        .multi()
        .hLen("large:rows")
        .zCard("large:ranking")
        .hmGet("large:rows", ["0", "9999"])
        .get("large:meta")
        .exec();
      return [
        rows,
        ranked,
        ...values.map((value) => JSON.parse(value)?.size),
        JSON.parse(meta)?.rows,
      ];
    }),
    watch(inApi, async () => {
      const { rows } = await api.metrics.rows.query({ metric: "Large", keys: ["0", "9999"] });
      return rows.map((row) => row?.values.size);
    }),
  ]);
  for (const size of [30_000, 10_000]) {
    await resultOf(
      server.stores,
      await api.metrics.update.mutate({ metric: "Large", ...definitionFor(size) }),
    );
    await awaitRedisCopy("Large");
  }
  isOver = true;
  await watching;
  const wholes = (times) => [20_000, 30_000, 10_000].map((size) => Array(times).fill(size).join());
  expect([...inRedis]).toEqual(wholes(5));
  expect([...inApi]).toEqual(wholes(2));

  const moved = { ...definitionFor(0), ...copyTo("moved") };
  await resultOf(server.stores, await api.metrics.update.mutate({ metric: "Large", ...moved }));
  await awaitRedisCopy("Large");
  expect(await keysOf("moved")).toEqual(["moved:meta"]);
  await api.metrics.delete.mutate({ metric: "Large" });
  await expect
    .poll(async () => [...(await keysOf("large")), ...(await keysOf("moved"))], PATIENCE)
    .toEqual([]);
});

test("features that were worked out for several IDs leave Redis when one is split off", async () => {
  const { finish, merge, undo } = mergesOf(server);
  const merges = [await merge("u5>u4", "u6>u5"), await merge("u8>u7")];
  await fromTemplate(server, "Joined", { type: "features" }, copyTo("joined"));
  await awaitRedisCopy("Joined");
  const held = async () => (await redis.hmGet("joined:rows", ["u3", "u4", "u7"])).map(Boolean);
  expect(await held()).toEqual([true, true, true]);
  await finish(api.identity.split.mutate({ id: "u6" }));
  await expect.poll(held, PATIENCE).toEqual([true, false, true]);
  for (const merged of merges) await undo(merged);
  await refresh("Joined");
  await awaitRedisCopy("Joined");
  expect(await held()).toEqual([true, true, true]);
  await api.metrics.delete.mutate({ metric: "Joined" });
});

test("an erasure reaches Redis, and a Redis that fails raises an alert and loses nothing", async () => {
  await fromTemplate(server, "Recent", { type: "features" }, copyTo("recent"));
  await awaitRedisCopy("Recent");
  const erase = async (id) =>
    resultOf(server.stores, await api.privacy.erase.mutate({ ids: [id] }));
  const held = async () => (await redis.hmGet("recent:rows", ["u1", "u2", "u3"])).map(Boolean);
  expect(await held()).toEqual([true, true, true]);
  expect(await keysOf("recent")).toEqual(["recent:meta", "recent:rows"]);
  expect((await erase("u1")).warnings).toEqual([]);
  expect(await held()).toEqual([false, true, true]);

  // It then refuses every write.
  await redis.configSet("min-replicas-to-write", "1");
  expect((await erase("u2")).warnings).toMatchObject([{ code: "metric.notErasedInRedis" }]);
  await refresh("Recent");
  const { rows } = await api.metrics.users.query({ metric: "Recent", ids: ["u1", "u2", "u3"] });
  expect(rows.map(Boolean)).toEqual([false, false, true]);
  expect(await held()).toEqual([false, true, true]);
  expect(await openAlerts()).toMatchObject([
    { name: "Recent", reason: { message: expect.stringContaining("NOREPLICAS") } },
  ]);

  await redis.configSet("min-replicas-to-write", "0");
  // Spares the test the pause before the next try.
  await server.stores.db.redisCopy.updateMany({
    where: { writer: null },
    data: { leaseUntil: null },
  });
  await awaitRedisCopy("Recent");
  expect(await held()).toEqual([false, false, true]);
  expect(await openAlerts()).toEqual([]);
});

test("a restored workspace leaves Redis alone until the metric is saved again", async () => {
  const original = await startTestServer();
  const directory = await mkdtemp(join(tmpdir(), "corral-test-"));
  onTestFinished(() => original.close().then(() => rm(directory, { recursive: true })));
  await original.trpc.connections.create.mutate(service.connection);
  const { id, definition } = await define(original, {
    name: "One",
    query: "SELECT 1 AS id",
    key: "id",
    ...copyTo("restored"),
  });
  const [file, dataDirectory] = [join(directory, "backup.tar"), join(directory, "data")];
  await saveBackup(original, file);
  const { warnings } = await restoreBackup(file, { directory: dataDirectory, env: {} });
  expect(warnings).toMatchObject([{ code: "metric.restored" }]);

  const stores = await openStores(readSettings({ dataDirectory }, {}));
  try {
    const copy = await stores.db.redisCopy.findFirstOrThrow();
    const sync = () => syncRedisCopy(stores, copy.id, new AbortController().signal, true);
    await sync();
    expect(await keysOf("restored")).toEqual([]);
    await saveMetric(stores, systemActor, definition, id);
    await sync();
    expect(await redis.hGet("restored:rows", "1")).toBe("{}");
    expect((await readMetric(stores, systemActor, id)).copy.problem).toBeNull();
  } finally {
    await stores.close();
  }
});
