import { hash } from "node:crypto";
import { gzipSync } from "node:zlib";
import { Analytics } from "@segment/analytics-node";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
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

describe("a key that may be in a page", () => {
  const is = (tag, ...values) => ({ type: "tag", tag, in: values });
  const asRule = (root) => ({ version: 1, root });
  const identify = (userId, traits) => ({ type: "identify", userId, traits });
  const track = (userId, event, properties) => ({ type: "track", userId, event, properties });
  let serverKey;

  /** The codes of what was discarded. */
  async function refusals(key, ...batch) {
    const tally = async () => (await api.events.discards.query({})).reasons;
    const before = await tally();
    expect((await post("batch", { writeKey: key, batch })).status).toBe(200);
    return Object.fromEntries(
      (await tally()).flatMap(({ code, count }) => {
        const added = count - (before.find((own) => own.code === code)?.count ?? 0);
        return added > 0 ? [[code, added]] : [];
      }),
    );
  }

  beforeAll(async () => {
    serverKey = await server.keyWith(["events:write", "events:trusted"]);
    const rows = ["p1,yes,no,1,p1@example.com", "p2,no,yes,1,p2@example.com", "p3,yes,no,1,"];
    await importCsv(server.stores, ["id,ads,barred,income,mail", ...rows].join("\n"), {
      identifiers: [{ type: "email", column: "mail" }],
    });
    await api.tags.update.mutate({ key: "income", restricted: true });
    const values = [
      { value: "out", rule: asRule(is("barred", true)) },
      { value: "in", rule: asRule(is("ads", true)) },
    ];
    await api.tags.create.mutate({ key: "standing", definition: { values } });
    await api.audiences.save.mutate({ name: "Agreed", rule: asRule(is("standing", "in")) });
    const answered = (granted) =>
      did("answer", { where: [{ property: "granted", in: [granted] }] });
    await api.presets.setConsent.mutate({
      key: "meta",
      rule: asRule({ type: "audience", audience: "Agreed" }),
    });
    await api.presets.setConsent.mutate({
      key: "google",
      rule: asRule({ type: "except", include: answered(true), exclude: answered(false) }),
    });
  });

  test("gives no consent, writes no restricted tag, and puts no address under a consent", async () => {
    expect(
      await refusals(
        writeKey,
        identify("p2", { ads: true, barred: null, income: 9, mood: "fine" }),
        identify("p2", { ads: [false, true] }),
        identify("p1", { email: "stranger@example.com" }),
        identify("p2", { email: null }),
        identify("p3", { email: "stranger@example.com" }),
        identify("p1", { ads: true, email: "p1@example.com" }),
        identify("p4", { ads: false, email: "p4@example.com" }),
        track("p2", "Answer", { Granted: "yes" }),
      ),
    ).toEqual({
      "tracking.guardedTrait": 4,
      "tracking.guardedIdentifier": 3,
      "tracking.consentEvent": 1,
    });
    const rules = [is("ads", true), is("barred", true), is("income", 9), is("mood", "fine")];
    expect(await Promise.all([...rules, did("answer")].map(count))).toEqual([2, 1, 0, 1, 0]);
    await api.audiences.save.mutate({ name: "Asked", rule: asRule({ type: "has", tag: "ads" }) });
    const { lines } = await packageLines(server.stores, { audience: "Asked", idType: "email" });
    expect(lines.sort()).toEqual(["p1@example.com", "p2@example.com", "p4@example.com"]);
  });

  test("withdraws consent for good, and a server's key gives it", async () => {
    expect(
      await refusals(
        writeKey,
        identify("p1", { ads: false }),
        identify("p1", { ads: true }),
        identify("p3", { barred: true }),
        track("p1", "answer", { granted: false }),
      ),
    ).toEqual({ "tracking.guardedTrait": 1 });
    expect(await Promise.all([is("standing", "in"), did("answer")].map(count))).toEqual([0, 1]);

    expect(
      await refusals(
        serverKey,
        identify("p1", { ads: true, income: 9, email: "new@example.com" }),
        track("p2", "answer", { granted: true }),
        { ...track(undefined, "answer", { granted: true }), anonymousId: "visitor" },
      ),
    ).toEqual({ "tracking.anonymousConsent": 1 });
    const rules = [is("standing", "in"), is("income", 9), did("answer")];
    expect(await Promise.all(rules.map(count))).toEqual([1, 1, 2]);
  });

  test("gives none through a behaviour tag, or by linking an earlier anonymous event", async () => {
    const choose = (userId, choice) => track(userId, "choose", { choice });
    await refusals(
      writeKey,
      { ...choose(undefined, "accept"), anonymousId: "early" },
      choose("p1", "accept"),
    );
    const definition = { event: "choose", aggregate: "latest", property: "choice" };
    await resultOf(server.stores, await api.behaviours.create.mutate({ key: "chose", definition }));
    await api.presets.setConsent.mutate({ key: "tiktok", rule: asRule(is("chose", "accept")) });

    const link = { type: "alias", previousId: "early", userId: "p2" };
    expect(await refusals(writeKey, choose("p2", "Accept"), choose("p1", "decline"), link)).toEqual(
      {
        "tracking.consentEvent": 1,
      },
    );
    expect(await Promise.all([did("choose"), did("choose", { gte: 2 })].map(count))).toEqual([
      1, 1,
    ]);
  });

  const consenting = async () =>
    (await packageLines(server.stores, { audience: "Agreed", idType: "user" })).lines.sort();
  /** How many withdrawals the import says that it kept. */
  async function keptBy(csv, options) {
    const { warnings } = await importCsv(server.stores, csv, options);
    return warnings.find(({ code }) => code === "import.withdrawalsKept")?.params.users ?? 0;
  }

  test("makes a withdrawal that no stale load undoes", async () => {
    const stale = "id,ads,barred\nw1,yes,no\nw2,yes,no\nw3,yes,no\nw4,yes,no";
    await keptBy(stale);
    await refusals(
      writeKey,
      identify("w1", { ads: false }),
      identify("w2", { barred: true }),
      identify("w3", { ads: null }),
    );
    // Neither leaving a user out nor a blank carries their withdrawal. This keeps those of p3 and w2.
    expect(await keptBy("id,ads,barred\nw1,,no\nw4,yes,no", { replace: true })).toBe(2);
    expect(await keptBy(stale)).toBe(3);
    expect(await consenting()).toEqual(["w4"]);

    await refusals(serverKey, identify("w3", { ads: true }));
    expect(await keptBy("id,ads\nw1,no")).toBe(0);
    // A page repeats it at the next visit, which is no new withdrawal.
    await refusals(writeKey, identify("w1", { ads: false }));
    expect(await keptBy(stale)).toBe(1);
    expect(await count(is("standing", "in"))).toBe(3);

    // A file that is rolled back has carried nothing.
    await refusals(writeKey, identify("w1", { ads: false }));
    await keptBy("id,ads\nw1,no");
    const { jobId } = (await api.imports.last.query()).import;
    await resultOf(server.stores, await api.imports.rollBack.mutate({ jobId }));
    expect(await keptBy(stale)).toBe(2);
  });

  test("withdraws under an anonymous ID, from the link on, and is erased with the user", async () => {
    const anonymously = (anonymousId, traits) => ({ type: "identify", anonymousId, traits });
    expect(
      await refusals(
        writeKey,
        anonymously("v3", { ads: false }),
        anonymously("v4", { ads: false }),
        anonymously("v1", { ads: true }),
      ),
    ).toEqual({ "tracking.anonymousTraits": 1 });
    await refusals(
      serverKey,
      { type: "alias", previousId: "v1", userId: "w1" },
      { type: "alias", previousId: "v3", userId: "w3" },
      { ...identify("w4", { ads: true }), anonymousId: "v4" },
    );
    expect(await consenting()).toEqual(["w4"]);

    const erased = await api.privacy.erase.mutate({ ids: ["w3", "w4"] });
    const stored = () =>
      server.stores.warehouse.home.row(sql`SELECT (SELECT uniqExact(code) FROM withdrawals) AS users,
        (SELECT count() FROM anonymous_withdrawals) AS waiting`);
    await resultOf(server.stores, { jobId: (await resultOf(server.stores, erased)).purgeJobId });
    // Those of p1, p3, p4, w1 and w2 are left.
    expect(await stored()).toEqual({ users: 5, waiting: 0 });
  });
});
