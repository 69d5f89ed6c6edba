import { hash } from "node:crypto";
import { gzipSync } from "node:zlib";
import { Analytics } from "@segment/analytics-node";
import { afterAll, beforeAll, expect, test } from "vitest";
import { holdingTracking } from "#engine/event-store/batches";
import { raw, sql } from "#platform/warehouse/sql";
import { EVENT_LIMITS } from "#shared/events";
import { packageLines } from "#testing/packages";
import { startTestServer } from "#testing/server";
import { importCsv, resultOf } from "#testing/stores";

let server;
let api;
let writeKey;

beforeAll(async () => {
  server = await startTestServer({ bucketShift: 4 });
  api = server.trpc;
  writeKey = await server.keyWith(["events:write"]);
  await importCsv(server.stores, "id,plan,city\nann,free,Oslo\nbob,free,Lima");
});
afterAll(() => server.close());

/** Makes the calls with Segment's own library, and waits until it has delivered them. */
async function send(calls) {
  const analytics = new Analytics({ writeKey, host: server.url, maxRetries: 0 });
  const errors = [];
  analytics.on("error", (error) => errors.push(error));
  calls(analytics);
  await analytics.closeAndFlush();
  expect(errors).toEqual([]);
}

const post = (call, body, headers) =>
  fetch(`${server.url}/v1/${call}`, { method: "POST", body: JSON.stringify(body), headers });
const estimate = (root) => api.estimates.count.query({ rule: { version: 1, root } });
const count = async (root) => (await estimate(root)).count;
const did = (event, bounds) => ({ type: "event", event, ...bounds });
const eventsOf = async (id) =>
  (await (await server.rest("GET", `/users/${id}/events`)).json()).events;
const namesOf = async (id) => (await eventsOf(id)).map(({ event }) => event);
const at = (day) => new Date(Date.UTC(2024, 2, day));

test("track, page and screen are stored with their times and properties", async () => {
  await send((analytics) => {
    const properties = { revenue: 19.9, item: { name: " 茶 " }, gift: true, note: null };
    analytics.track({ userId: "ann", event: "Order Completed", properties, timestamp: at(1) });
    analytics.page({ userId: "ann", name: "Home", properties: { path: "/" }, timestamp: at(2) });
    analytics.screen({ userId: "ann", name: "Cart", timestamp: at(3) });
  });
  expect(await eventsOf("ann")).toEqual([
    { event: "screen", time: at(3).toISOString(), properties: { name: "Cart" } },
    { event: "page", time: at(2).toISOString(), properties: { name: "Home", path: "/" } },
    {
      event: "Order Completed",
      time: at(1).toISOString(),
      properties: { revenue: "19.9", "item.name": "茶", gift: "true" },
    },
  ]);
});

test("a sender's wrong clock is corrected", async () => {
  const before = Date.now();
  const times = { timestamp: "2001-01-01T00:00:00Z", sentAt: "2001-01-01T01:00:00Z" };
  await post("track", { writeKey, userId: "skewed", event: "tick", ...times });
  const sentAt = Date.parse((await eventsOf("skewed"))[0].time) + 3_600_000;
  expect(sentAt).toBeGreaterThanOrEqual(before);
  expect(sentAt).toBeLessThanOrEqual(Date.now());
});

test("warm caches hide neither an event nor a trait", async () => {
  const children = [
    { ...did("ping", { gte: 2 }), id: "twice" },
    { type: "tag", tag: "plan", in: ["pro"], id: "pro" },
  ];
  const root = { type: "and", children, id: "both" };
  const { id } = await api.audiences.save.mutate({ name: "Keen", rule: { version: 1, root } });
  const look = async () => [
    (await estimate(root)).nodes,
    (await (await server.rest("GET", "/memberships?id=bob")).json()).audiences.length,
    (await api.audiences.get.query({ audience: id })).count,
    (await eventsOf("bob")).length,
  ];
  const ping = (analytics) => analytics.track({ userId: "bob", event: "ping" });

  await send(ping);
  expect(await look()).toEqual([{ twice: 0, pro: 0, both: 0 }, 0, 0, 1]);
  await send(ping);
  expect(await look()).toEqual([{ twice: 1, pro: 0, both: 0 }, 0, 0, 2]);
  await send((analytics) => analytics.identify({ userId: "bob", traits: { plan: "Pro" } }));
  expect(await look()).toEqual([{ twice: 1, pro: 1, both: 1 }, 1, 1, 2]);
});

test("identify sets tags and identifiers, and leaves the rest", async () => {
  const idfa = "6D92078A-8246-4BA4-AE5B-76104861E7DC";
  await send((analytics) => {
    const traits = { email: "Ann@Example.com", seats: 3, likes: ["tea", "jazz"], plan: null };
    const context = { device: { type: "ios", advertisingId: idfa } };
    analytics.identify({ userId: "ann", traits, context });
    analytics.identify({ userId: "cy", traits: { phone: "+1 202-555-0143", seats: 12 } });
  });
  await send((analytics) =>
    analytics.identify({ userId: "ann", traits: { email: "ann@example.org" } }),
  );
  expect(await count({ type: "range", tag: "seats", gt: 5 })).toBe(1);
  expect(await count({ type: "tag", tag: "likes", in: ["jazz"] })).toBe(1);
  expect(await count({ type: "has", tag: "plan" })).toBe(1);
  expect(await count({ type: "has", tag: "city" })).toBe(2);

  await api.audiences.save.mutate({ name: "All", rule: { version: 1, root: { type: "all" } } });
  const exported = async (idType, options) =>
    (await packageLines(server.stores, { audience: "All", idType, ...options })).lines;
  expect(await exported("email")).toEqual(["ann@example.org"]);
  expect(await exported("idfa")).toEqual([idfa]);
  expect(await exported("phone", { hash: "sha256" })).toEqual([hash("sha256", "+12025550143")]);
});

test("an anonymous ID is nobody until its first link, which brings its events once", async () => {
  const { everyone } = await estimate({ type: "all" });
  // The same text as a user's ID, which must not matter.
  const anonymousId = "bob";
  await send((analytics) => analytics.track({ anonymousId, event: "early", timestamp: at(2) }));
  expect(await estimate(did("early"))).toMatchObject({ count: 0, everyone });
  expect((await api.events.catalogue.query()).anonymous).toBe(1);

  await send((analytics) => {
    analytics.identify({ anonymousId, userId: "first" });
    analytics.identify({ anonymousId, userId: "second" });
  });
  await send((analytics) => {
    analytics.alias({ previousId: anonymousId, userId: "second" });
    analytics.identify({ anonymousId, userId: "first" });
    analytics.track({ anonymousId, event: "late", timestamp: at(1) });
  });
  expect(await namesOf("first")).toEqual(["early", "late"]);
  expect(await namesOf("second")).toEqual([]);
  expect(await estimate(did("early"))).toMatchObject({ count: 1, everyone: everyone + 2 });
  expect((await api.events.catalogue.query()).anonymous).toBe(0);
});

test("a retry with the same messageId counts once, however the key is given", async () => {
  const message = { type: "track", userId: "retrier", event: "pay", messageId: "m-1" };
  const answers = await Promise.all([
    post("batch", { writeKey, batch: [message, message] }),
    post("track", message, { authorization: `Basic ${btoa(`${writeKey}:`)}` }),
  ]);
  answers.push(await post("track", message, { authorization: `Bearer ${writeKey}` }));
  expect(answers.map(({ status }) => status)).toEqual([200, 200, 200]);
  expect(await namesOf("retrier")).toEqual(["pay"]);
});

test("what is discarded is listed with its reason, and the rest of the batch is kept", async () => {
  const good = { type: "track", userId: "dee", event: "kept" };
  const faults = {
    "tracking.noId": { userId: "undefined" },
    "tracking.badEvent": { event: " " },
    "tracking.badTime": { timestamp: "yesterday" },
    "tracking.unknownType": { type: "group" },
    "tracking.tooLarge": { properties: { text: "x".repeat(EVENT_LIMITS.messageBytes) } },
    "tracking.traitMisfit": { type: "identify", traits: { seats: "many", city: "Kyiv" } },
    "tracking.anonymousTraits": {
      type: "identify",
      userId: null,
      anonymousId: "x",
      traits: { a: 1 },
    },
  };
  const batch = Object.entries(faults).map(([messageId, fault]) => ({
    ...good,
    messageId,
    ...fault,
  }));
  expect((await post("batch", { writeKey, batch: [...batch, good] })).status).toBe(200);

  const { latest } = await (await server.rest("GET", "/tracking/discards")).json();
  expect(
    Object.fromEntries(latest.map(({ messageId, reason }) => [messageId, reason.code])),
  ).toEqual(Object.fromEntries(Object.keys(faults).map((code) => [code, code])));
  expect(await namesOf("dee")).toEqual(["kept"]);
  expect(await count({ type: "tag", tag: "city", in: ["Kyiv"] })).toBe(1);
});

test("what other libraries send is understood, and no message fails its batch", async () => {
  const postRaw = (path, body, headers) =>
    fetch(`${server.url}/v1/${path}`, { method: "POST", body, headers });
  const packed = (body) => postRaw("import/", gzipSync(body), { "content-encoding": "gzip" });
  const traits = { city: "Riga", renewed: "0001-01-01T00:00:00Z" };
  const batch = [
    {
      type: "screen",
      name: "Cart",
      properties: { name: null },
      timestamp: "2024-03-05T14:07+02:00",
    },
    { type: "identify", traits, context: { device: "phone" } },
    { type: "track", event: "nested", properties: { list: "DEEP" } },
  ].map((message) => ({ ...message, userId: "mobile" }));
  const deep = "[".repeat(15_000) + "]".repeat(15_000);
  const answers = await Promise.all([
    packed(JSON.stringify({ writeKey, batch }).replace('"DEEP"', deep)),
    packed(" ".repeat(EVENT_LIMITS.batchBytes + 1)),
    postRaw("batch", "{}", { "content-encoding": "gzip" }),
  ]);
  expect(await Promise.all(answers.map((answer) => answer.json()))).toMatchObject([
    { success: true },
    { code: "tracking.badBatch" },
    { code: "request.notJson" },
  ]);
  expect(await eventsOf("mobile")).toEqual([
    { event: "screen", time: "2024-03-05T12:07:00.000Z", properties: { name: "Cart" } },
  ]);
  const { tags } = await (await server.rest("GET", "/users/mobile")).json();
  expect(tags).toMatchObject([{ key: "city", values: [{ value: "Riga" }] }]);
});

test("a request without a write key, or out of shape, is refused", async () => {
  const message = { userId: "refused", event: "x" };
  const answers = await Promise.all([
    post("track", message),
    post("track", { ...message, writeKey: "wrong" }),
    post("track", { ...message, writeKey: await server.keyWith(["tags:read"]) }),
    post("batch", { writeKey, batch: Array(EVENT_LIMITS.batchMessages + 1).fill(message) }),
    post("batch", [message]),
  ]);
  expect(answers.map(({ status }) => status)).toEqual([401, 401, 403, 400, 400]);
});

test("a write key can do nothing else", async () => {
  const { paths } = await (await server.rest("GET", "/openapi.json")).json();
  const allowed = [];
  for (const [path, operations] of Object.entries(paths)) {
    for (const method of Object.keys(operations)) {
      const [verb, address] = [method.toUpperCase(), path.replace(/\{\w+\}/g, "1")];
      const answer = await server.rest(verb, address, verb === "GET" ? undefined : {}, {
        key: writeKey,
      });
      if (answer.status !== 403) allowed.push(`${verb} ${path} ${answer.status}`);
    }
  }
  expect(Object.keys(paths).length).toBeGreaterThan(50);
  expect(allowed).toEqual([]);
});

test("overload gets 429, and what was accepted meanwhile is all stored", async () => {
  const size = EVENT_LIMITS.batchMessages;
  const fitting = EVENT_LIMITS.waitingMessages / size;
  const batch = Array(size).fill({ type: "track", userId: "flood", event: "drop" });
  let answers;
  // While tracking is held up nothing is answered but the one request too many.
  const { signal } = new AbortController();
  const refusal = await holdingTracking({ stores: server.stores, signal }, () => {
    answers = Array.from({ length: fitting + 1 }, () => post("batch", { writeKey, batch }));
    return Promise.race(answers);
  });
  expect([refusal.status, refusal.headers.get("retry-after")]).toEqual([429, "1"]);
  expect((await Promise.all(answers)).filter(({ ok }) => ok)).toHaveLength(fitting);
  expect(await count(did("drop", { gte: fitting * size, lte: fitting * size }))).toBe(1);
});

test("an erasure hides a user's events at once, refuses more, and its purge deletes them", async () => {
  const traces = async () => {
    const tables = { events: "event", anonymous_events: "event", anonymous_links: "anonymous" };
    const found = Object.entries(tables).map(([table, column]) =>
      server.stores.warehouse.home.row(
        sql`SELECT count() AS rows FROM ${raw(table)} WHERE ${raw(column)} IN ('early', 'late', 'bob')`,
      ),
    );
    return (await Promise.all(found)).map(({ rows }) => rows);
  };
  expect(await traces()).toEqual([2, 1, 1]);
  expect(await count({ ...did("early"), id: "cached" })).toBe(1);

  const { purgeJobId } = await resultOf(
    server.stores,
    await api.privacy.erase.mutate({ ids: ["first"] }),
  );
  await send((analytics) => analytics.track({ userId: "first", event: "early" }));
  expect(await count({ ...did("early"), id: "cached" })).toBe(0);
  expect((await api.events.catalogue.query()).events.map(({ name }) => name)).not.toContain(
    "early",
  );
  expect((await server.rest("GET", "/users/first/events")).status).toBe(404);
  expect((await api.events.discards.query({ reason: "tracking.erased" })).latest).toHaveLength(1);

  await resultOf(server.stores, { jobId: purgeJobId });
  expect(await traces()).toEqual([0, 0, 0]);
  expect(await namesOf("ann")).toHaveLength(3);
});
