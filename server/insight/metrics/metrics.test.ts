import { range, sortBy } from "es-toolkit";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { watchForIncidents } from "#admin/scheduler/watch";
import { withUserSelect } from "#engine/user-sql/views";
import { flush } from "#ingest/events/tracking/flush";
import { readMessage } from "#ingest/events/tracking/messages";
import { raw, sql } from "#platform/warehouse/sql";
import { SCOPES } from "#shared/scopes";
import { testTemplates } from "#testing/metric-templates";
import { define, EVENT, loadReading, reads, track } from "#testing/reading";
import { advanceWhenFree } from "#testing/scheduler";
import { startTestServer } from "#testing/server";
import { importCsv, resultOf } from "#testing/stores";
import { dropReplacedResults } from "./upkeep";

const MINUTE_MS = 60_000;
const COUNTS = "SELECT event, count() AS times FROM events GROUP BY event";
let server;
let stores;
let api;

const later = (minutes) => new Date(Date.now() + minutes * MINUTE_MS);
const preview = (query, rest = {}) => api.metrics.preview.query({ query, ...rest });
const refresh = async (metric) => resultOf(stores, await api.metrics.refresh.mutate({ metric }));
const timesOf = async (metric, key) =>
  (await api.metrics.row.query({ metric, key })).row?.values.times;
const tablesLike = (pattern) =>
  stores.warehouse.home.rows(
    sql`SELECT name FROM system.tables WHERE match(name, ${pattern}) AND database LIKE 'corral%'`,
  );

async function alertsAt(now) {
  await watchForIncidents(stores, now);
  const { alerts } = await api.tasks.alerts.query();
  return alerts
    .filter(({ resolvedAt }) => !resolvedAt)
    .map(({ name, reason }) => [name, reason.code]);
}

/** Returns how many runs that took. */
async function settle(now) {
  const started = await advanceWhenFree(stores, now);
  await Promise.allSettled(started.map((jobId) => resultOf(stores, { jobId })));
  await advanceWhenFree(stores, now);
  return started.length;
}

beforeAll(async () => {
  server = await startTestServer();
  ({ stores, trpc: api } = server);
  await loadReading(server);
});
afterAll(() => server?.close());

testTemplates(() => server);

test("every type of value is served as JSON, and a key may be any text", async () => {
  const key = `a/b?c'\\ 北京`;
  await define(server, {
    name: "Types",
    key: "value",
    query: String.raw`SELECT 'a/b?c\'\\ 北京' AS value, 2 AS key, 18446744073709551615 AS big, [toInt64(-3), NULL] AS score,
      toDecimal64(1.5, 2) AS money, 0 / 0 AS "no ""number", toDate('2024-03-05') AS day, true AS yes,
      toDateTime('2024-03-05 08:00:00', 'Asia/Shanghai') AS at, map('a', 1) AS pairs,
      map('id', (18446744073709551615, 'x,y')) AS ids, CAST((1, [18446744073709551615]), 'Tuple(a Int8, "b, c" Array(UInt64))') AS named; `,
  });
  const response = await server.rest(
    "GET",
    `/served-metrics/types/rows/${encodeURIComponent(key)}`,
  );
  expect((await response.json()).row).toEqual({
    key,
    rank: 1,
    values: {
      key: 2,
      big: "18446744073709551615",
      score: [-3, null],
      money: 1.5,
      'no "number': null,
      day: "2024-03-05",
      yes: true,
      at: "2024-03-05T00:00:00Z",
      pairs: { a: 1 },
      ids: { id: ["18446744073709551615", "x,y"] },
      named: { a: 1, "b, c": ["18446744073709551615"] },
    },
  });
});

test("a line break in a query's literal stays as it was typed, however long the query", async () => {
  const { rows } = await preview("SELECT hex('a\nb\rc') AS bytes");
  expect(rows.map(({ key }) => key)).toEqual(["610A620D63"]);
  const long = raw(`SELECT lengthUTF8('${"😀\n".repeat(40_000)}') AS characters`);
  expect(await stores.warehouse.home.row(long)).toEqual({ characters: 80_000 });
});

test("rows are ranked with ties by key and blanks last, or else ordered by key", async () => {
  const query = "SELECT number + 8 AS id, [2, NULL, 5, 2][number + 1] AS points FROM numbers(4)";
  const order = async (text, rest) => (await preview(text, rest)).rows.map(({ key }) => key).join();
  expect(await order(query, { rankBy: "points" })).toBe("10,11,8,9");
  expect(await order(query, { rankBy: "points", ascending: true })).toBe("11,8,10,9");
  expect(await order(query)).toBe("8,9,10,11");
  expect(await order("SELECT toDate('2024-01-31') + number AS day FROM numbers(2)")).toBe(
    "2024-02-01,2024-01-31",
  );

  await define(server, { name: "Points", query, key: "id", rankBy: "points" });
  const page = await (
    await server.rest("GET", "/served-metrics/Points/rows?limit=2&offset=1")
  ).json();
  expect(page).toMatchObject({
    result: { rows: 4 },
    rows: [
      { key: "11", rank: 2 },
      { key: "8", rank: 3 },
    ],
  });
  const { rows } = await api.metrics.rows.query({ metric: "Points", keys: ["9", "7", "10", "9"] });
  expect(rows.map((row) => row?.rank)).toEqual([4, undefined, 1, 4]);
});

test.each([
  ["SELECT id FROM corral.dictionary", {}, "Not enough privileges"],
  ["SELECT code FROM corral.events", {}, "Not enough privileges"],
  ["SELECT * FROM nowhere", {}, "nowhere"],
  ["SELECT 1 AS a", { key: "b" }, "no column “b”"],
  ["SELECT [1] AS a", {}, "A key is one text"],
  ["SELECT 'a' AS a", { rankBy: "a" }, "does not hold numbers"],
  ["SELECT 1 AS a, uniqState(2) AS b", {}, "cannot be served"],
  ["SELECT event FROM events", { perUser: true }, "has to be the “user”"],
  ["SELECT count() FROM events WHERE event = 'Other'", {}, "Write “other”"],
  ["SELECT count() FROM events WHERE event IN ('x', 'other')", { events: [EVENT] }, "not among"],
  ["SELECT 1 AS a, repeat('x', 70000) AS b", {}, "64 KiB"],
  ["SELECT number FROM numbers(1000000000)", {}, "more than 5,000,000 rows"],
  ["SELECT number, intDiv(1, number - 400000) FROM numbers(500000)", {}, "Division by zero"],
])("%s is refused", async (query, rest, message) => {
  await expect(preview(query, rest)).rejects.toThrow(message);
  expect(await tablesLike("^(scratch|lent)_")).toEqual([]);
});

test("typed SQL sees users only as numbers, and its limits hold through the views", async () => {
  const { key, columns, total } = await preview("SELECT * FROM events", { events: ["other"] });
  expect([key, ...columns].map(({ name }) => name)).toEqual([
    "user",
    "event",
    "time",
    "properties",
  ]);
  expect(total).toBe(1);
  const endless = "SELECT sum(sipHash64(number, event)) FROM numbers(1000000000000), events";
  const catalog = await stores.catalog.read();
  await expect(
    withUserSelect(stores.warehouse, catalog, endless, { seconds: 1 }, (approved) =>
      approved.rows((typed) => sql`SELECT * FROM ${typed}`),
    ),
  ).rejects.toMatchObject({ code: "sql.tooSlow" });
});

test("neither users' numbers nor the order of events shows a tag that is restricted after its load", async () => {
  const own = await startTestServer({ bucketShift: 6 });
  onTestFinished(() => own.close());
  const load = (users) =>
    importCsv(
      own.stores,
      ["id,faith,hair", ...range(users).map((id) => `${id},f${id % 2},h${id % 3}`)].join("\n"),
    );
  const outsider = own.trpcWith(
    await own.keyWith(SCOPES.filter((scope) => scope !== "tags:restricted")),
  );
  const restrict = (restricted) => own.trpc.tags.update.mutate({ key: "faith", restricted });
  const places = "SELECT user, user AS place FROM events GROUP BY user";
  const tryPreview = (client, query = places) => client.metrics.preview.query({ query });
  await load(10);
  await restrict(true);
  await expect(tryPreview(outsider)).resolves.toMatchObject({ rows: [] });
  await restrict(false);
  await load(200);
  await expect(tryPreview(outsider)).resolves.toMatchObject({ rows: [] });

  const rule = { tag: "hair", action: "warn", test: { type: "sql", query: places } };
  const metric = { name: "earlier", query: places, key: "user", perUser: true, cron: null };
  const ids = range(200).map(String);
  await track(
    own,
    ids.map((userId) => ({ userId, event: "seen" })),
  );
  const { id } = await outsider.quality.create.mutate(rule);
  await outsider.metrics.create.mutate(metric);

  await restrict(true);
  await outsider.quality.update.mutate({ id, action: "warn", test: rule.test, enabled: false });
  await outsider.metrics.update.mutate({ ...metric, metric: "earlier", description: "Renamed" });
  await resultOf(own.stores, await outsider.metrics.refresh.mutate({ metric: "earlier" }));
  const { rows } = await outsider.metrics.users.query({ metric: "earlier", ids });
  const faiths = sortBy(rows, [({ values }) => values.place]).map(({ key }) => key % 2);
  expect(new Set(rows.map(({ values }) => values.place)).size).toBe(200);
  // The codes have a handful of runs, and a shuffle about a hundred.
  expect(faiths.filter((faith, place) => faith !== faiths[place - 1]).length).toBeGreaterThan(50);

  for (const attempt of [
    () => tryPreview(outsider),
    () =>
      outsider.metrics.create.mutate({ name: "places", query: places, key: "user", perUser: true }),
    () =>
      outsider.metrics.update.mutate({ ...metric, metric: "earlier", query: `${places} LIMIT 9` }),
    () => outsider.quality.create.mutate(rule),
  ])
    await expect(attempt()).rejects.toThrow("could show a restricted tag");
  await expect(tryPreview(outsider, "SELECT 1 AS one")).resolves.toMatchObject({
    rows: [{ key: "1" }],
  });
  await expect(tryPreview(own.trpc)).resolves.toMatchObject({ total: 200 });
});

test("repeated and blank keys fail the run, and the last good result keeps serving", async () => {
  const definition = { name: "Counts", key: "event", cron: null };
  await define(server, { ...definition, query: COUNTS });
  for (const [query, code] of [
    ["SELECT event, 0 AS times FROM events", "metric.repeatedKey"],
    [
      "SELECT nullIf(event, 'other') AS event FROM (SELECT DISTINCT event FROM events)",
      "metric.blankKey",
    ],
  ]) {
    expect((await preview(query)).problem).toMatchObject({ code });
    const saved = await api.metrics.update.mutate({ metric: "Counts", ...definition, query });
    await expect(resultOf(stores, saved)).rejects.toMatchObject({ code });
    expect(await api.metrics.get.query({ metric: "Counts" })).toMatchObject({
      state: "failed",
      reason: { code },
    });
    expect(await timesOf("Counts", EVENT.toLowerCase())).toBe(reads.length);
  }
  await expect(api.metrics.create.mutate({ ...definition, query: COUNTS })).rejects.toThrow(
    "already called",
  );
  await expect(api.sources.delete.mutate({ source: "articles" })).rejects.toThrow("“hot topic”");
});

test("features need a scope of their own, are never listed, and go with their user", async () => {
  const viewer = server.trpcWith(await server.keyWith(["metrics:read"]));
  const asked = { metric: "features" };
  await expect(viewer.metrics.user.query({ ...asked, id: "u1" })).rejects.toThrow("features:read");
  await expect(viewer.metrics.row.query({ ...asked, key: "u1" })).rejects.toThrow("never listed");
  await expect(api.metrics.top.query(asked)).rejects.toThrow("never listed");
  const { row } = await api.metrics.user.query({ ...asked, id: "u1" });
  const exported = await (await server.rest("GET", "/users/u1/export")).json();
  expect(exported.features).toEqual([{ metric: "features", values: row.values }]);

  await refresh("features");
  const { rows } = (await api.metrics.get.query(asked)).result;
  const erasure = await resultOf(stores, await api.privacy.erase.mutate({ ids: ["u1"] }));
  expect((await api.metrics.user.query({ ...asked, id: "u1" })).row).toBeNull();
  expect((await api.metrics.get.query(asked)).result.rows).toBe(rows - 1);
  for (const { name } of await tablesLike("^metric_")) {
    expect(
      await stores.warehouse.home.rows(sql`SELECT key FROM ${raw(name)} WHERE key = 'u1'`),
    ).toEqual([]);
  }
  await resultOf(stores, { jobId: erasure.purgeJobId });
});

test("a metric of every minute leaves one job and one result behind", async () => {
  const { id } = await define(server, {
    name: "Live",
    query: COUNTS,
    key: "event",
    cron: "* * * * *",
  });
  for (const minute of [1, 2, 3]) {
    await track(server, [{ userId: "u2", event: "tick" }]);
    expect(await timesOf("Live", "tick")).toBe(minute - 1 || undefined);
    expect(await settle(later(minute))).toBe(1);
    expect(await timesOf("Live", "tick")).toBe(minute);
  }
  const { runs } = await api.tasks.runs.query({ task: `metric:${id}` });
  expect(runs.map(({ state }) => state)).toEqual(Array(3).fill("succeeded"));
  const { jobs } = await api.jobs.list.query({ kind: "compute-metric" });
  expect(jobs.filter(({ title }) => title === "Live").map(({ startedBy }) => startedBy)).toEqual([
    "Corral",
    "test",
  ]);

  await api.metrics.delete.mutate({ metric: "Live" });
  await dropReplacedResults(stores, later(1));
  expect(await tablesLike("^metric_")).toHaveLength(
    (await api.metrics.list.query()).metrics.length,
  );
});

test("it waits for the sources that it reads, and both delays are reported and raise an alert", async () => {
  const timed = { key: "event", cron: "* * * * *", lateAfterSeconds: 30 };
  const query = "SELECT event, count() AS times FROM events, articles GROUP BY event";
  const { id } = await define(server, { name: "Joined", query, events: ["Other"], ...timed });
  const { nodes } = await api.tasks.lineage.query();
  expect(nodes.find((node) => node.id === `metric:${id}`).inputs).toEqual([
    "event:other",
    "lookup:articles",
  ]);

  // The lookup table's origin is gone, so its load fails.
  await stores.db.source.updateMany({ data: { cron: "* * * * *", updatedAt: new Date() } });
  await settle(later(1));
  expect(await api.metrics.get.query({ metric: id })).toMatchObject({
    state: "waiting",
    reason: { code: "task.waitsForTask", params: { name: "articles" } },
  });
  expect(await alertsAt(later(2))).toContainEqual(["Joined", "alert.late"]);

  const envelope = { sender: "test", receivedAt: Date.now() - 45_000, sentAt: null, context: null };
  await flush(stores, [readMessage({ type: "track", userId: "u2", event: "Other" }, envelope)]);
  await track(server, [{ userId: "u2", event: "Other" }]);
  expect(await alertsAt(new Date())).toContainEqual(["Joined", "metric.slowWrites"]);
  const { delays, result } = await api.metrics.get.query({ metric: id });
  expect(delays.writeSeconds).toBeGreaterThanOrEqual(45);
  expect(delays.computeSeconds).toBeGreaterThanOrEqual(
    (Date.parse(result.publishedAt) - Date.parse(result.asOf)) / 1000,
  );
  const scraped = await (await server.rest("GET", "/metrics")).text();
  expect(scraped).toContain(
    `corral_metric_write_delay_seconds{metric="Joined"} ${delays.writeSeconds}`,
  );
  expect(scraped).toContain('corral_metric_compute_delay_seconds{metric="Joined"}');
  expect(await alertsAt(later(3))).not.toContainEqual(["Joined", "metric.slowWrites"]);
});

test("rows that differ only in case each open as their own users", async () => {
  const messages = ["ABC", "ABC", "abc"].map((sku, index) => {
    const message = { type: "track", userId: `case${index}`, event: "Scan", properties: { sku } };
    return readMessage(message, {
      sender: "test",
      receivedAt: Date.now(),
      sentAt: null,
      context: null,
    });
  });
  await flush(stores, messages);
  const engagement = { event: "Scan", property: "sku", days: 7 };
  for (const [name, item, test, expected] of [
    ["Apart", "properties['sku']", "1", { ABC: 2, abc: 1 }],
    ["Filtered", "properties['sku']", "lower(item) = 'abc'", { ABC: 2, abc: 1 }],
    ["Together", "upper(properties['sku'])", "1", { ABC: 3 }],
  ]) {
    const query = `SELECT ${item} AS item, uniqExact(user) AS users FROM events WHERE ${test} GROUP BY item`;
    await define(server, { name, query, events: ["Scan"], key: "item", engagement });
    for (const [key, users] of Object.entries(expected)) {
      const { rule } = await api.metrics.rule.query({ metric: name, key });
      const { count } = await (await server.rest("POST", "/estimate", { rule })).json();
      expect(count, `${name} ${key}`).toBe(users);
    }
  }
});
