import { afterAll, beforeAll, expect, test } from "vitest";
import { watchForIncidents } from "#admin/scheduler/watch";
import { translateNotice } from "#shared/notices";
import { SCOPES } from "#shared/scopes";
import { startOriginWarehouse } from "#testing/origin";
import { csvOf, qualityOf, upTo } from "#testing/quality";
import { expectTableRules, expectTagRules } from "#testing/quality-rules";
import { advanceWhenFree } from "#testing/scheduler";
import { startTestServer } from "#testing/server";
import { importCsv, importEventsCsv, resultOf } from "#testing/stores";
import { tidyQuality } from "./holds";

let server;
let stores;
let api;
let origin;
let quality;

const has = (tag) => quality.count({ type: "has", tag });
const file = (tag, users, value = "x") =>
  csvOf(upTo(users).map((n) => ({ id: `u${n}`, [tag]: value })));
const replace = (tag, users, options) =>
  importCsv(stores, file(tag, users), { replace: true, ...options });
const without = async (...scopes) =>
  server.trpcWith(await server.keyWith(SCOPES.filter((scope) => !scopes.includes(scope))));
const audited = (action) =>
  stores.db.auditEntry.findMany({ where: { action }, orderBy: { id: "asc" } });
const create = (name, query, mapping, { cron, ...rest } = {}) =>
  api.sources.create.mutate({
    name,
    cron,
    origin: { type: "query", connection: "dw", query, ...rest },
    mapping,
  });
const inMinutes = (minutes) => new Date(Date.now() + minutes * 60_000);

/** How many jobs were due. A behaviour tag's refresh is not counted, since it depends on whether `now` is past midnight. */
async function settle(now) {
  for (let jobs = 0; ; ) {
    const started = await advanceWhenFree(stores, now);
    if (started.length === 0) return jobs;
    jobs += await stores.db.job.count({
      where: { id: { in: started }, kind: { not: "refresh-behaviour" } },
    });
    await Promise.allSettled(started.map((jobId) => resultOf(stores, { jobId })));
  }
}

beforeAll(async () => {
  [server, origin] = await Promise.all([
    startTestServer({ bucketShift: 7 }),
    startOriginWarehouse(),
  ]);
  ({ stores, trpc: api } = server);
  quality = qualityOf(server);
  await api.workspace.update.mutate({ timeZone: "UTC" });
  await api.connections.create.mutate(origin.connection);
});
afterAll(() => Promise.all([server?.close(), origin?.stop()]));

test("each kind of rule finds the failing users of a tag", () => expectTagRules(server));

test("each kind of rule finds the failing rows of a table", () =>
  expectTableRules(server, origin.run));

test("an import that halves a tag is held, is one incident however often it is tried, and can be overridden", async () => {
  await stores.db.webhook.create({
    data: {
      url: "http://127.0.0.1/",
      secretEncrypted: "",
      events: ["alert.opened", "alert.resolved"],
    },
  });
  const told = async () =>
    (await stores.db.webhookCall.findMany({ orderBy: { createdAt: "asc" } })).map(
      ({ type }) => type,
    );
  await replace("plan", 100);
  await replace("plan", 51);
  await replace("plan", 60);
  const first = await quality.held(replace("plan", 30));
  const hold = await quality.held(importCsv(stores, file("plan", 40, "")));
  expect(await has("plan")).toBe(60);
  expect(hold).toMatchObject({
    id: first.id,
    state: "held",
    results: [{ ruleId: "tag-coverage" }],
  });
  expect(hold.reason.message).toContain("“plan” goes from 60 to 20 users.");
  expect(translateNotice(hold.reason, "zh")).toContain("“plan”从 60 位用户变为 20 位用户。");
  expect((await quality.rowsOf(hold.results[0])).rows.flat().sort()).toEqual(
    upTo(40)
      .map((n) => `u${n}`)
      .sort(),
  );
  expect(await quality.alerts()).toMatchObject([
    { severity: "broken", subject: hold.results[0].subject.id },
  ]);

  const importer = await without("data:write");
  await expect(importer.quality.override.mutate({ id: hold.id })).rejects.toThrow("data:write");
  await expect(api.quality.override.mutate({ id: first.jobId })).rejects.toThrow("no longer held");
  await expect(api.quality.override.mutate({ id: first.id, shown: first.shown })).rejects.toThrow(
    "in place of",
  );
  await quality.held(
    resultOf(stores, await importer.jobs.retry.mutate({ id: hold.jobId }).then(() => hold)),
  );
  const { warnings } = await quality.override(hold);
  expect(warnings).toMatchObject([{ params: { before: 60, after: 20 } }]);
  expect(await has("plan")).toBe(20);
  expect([await quality.holds(), await quality.alerts()]).toEqual([[], []]);
  expect(await told()).toEqual(["alert.opened", "alert.resolved"]);
  expect((await audited("quality.override")).at(-1).after.failures).toEqual([
    "“plan” goes from 60 to 20 users.",
  ]);

  // An override is for one load, and a later import outdates a held one.
  await quality.held(replace("plan", 10));
  await replace("plan", 19);
  expect(await quality.holds()).toEqual([]);
  await replace("plan", 1);
});

test("an import can be overridden in advance, only by whoever may override", async () => {
  await replace("zone", 40);
  const { jobId } = await replace("zone", 2, { override: true });
  expect(await has("zone")).toBe(2);
  expect((await audited("quality.override")).at(-1).subjectId).toBe(jobId);
  const { input } = await stores.db.job.findUnique({ where: { id: jobId } });
  await expect((await without("data:write")).imports.users.mutate(input)).rejects.toThrow(
    "data:write",
  );
});

test("the built-in rule can be changed, or give way to a tag's own, and leaves behaviour tags and tracking alone", async () => {
  const builtIn = (test, rest) =>
    api.quality.update.mutate({
      id: "tag-coverage",
      test: { type: "volume", ...test },
      action: "block",
      ...rest,
    });
  await replace("wave", 100);
  await builtIn({ fall: 10, rise: 100 });
  await quality.held(replace("wave", 90));
  await quality.held(replace("wave", 200));
  await builtIn({ fall: 10 }, { action: "warn" });
  expect((await replace("wave", 90)).warnings).toMatchObject([{ code: "quality.found" }]);
  expect(await quality.alerts()).toMatchObject([{ severity: "warning", name: "wave" }]);
  await replace("wave", 89);
  expect(await quality.alerts()).toEqual([]);
  await builtIn({ fall: 50 });
  await expect(api.quality.delete.mutate({ id: "tag-coverage" })).rejects.toThrow("built-in");
  await quality.add({ tag: "wave" }, { type: "volume", fall: 50 }, "block", { enabled: false });
  await replace("wave", 1);

  const views = (users, page) =>
    csvOf(
      upTo(users).map((n) => ({ id: `u${n}`, time: "2024-03-05T12:00:00Z", event: "View", page })),
    );
  await importEventsCsv(stores, `${views(60, "a")}\nu1,2024-03-05T13:00:00Z,View,b`);
  const definition = (...pages) => ({
    event: "View",
    aggregate: "daysSinceLast",
    where: [{ property: "page", in: pages }],
  });
  async function define(...pages) {
    const expected = (await api.behaviours.list.query()).behaviours.find(
      ({ key }) => key === "seen",
    );
    const edit = { key: "seen", definition: definition(...pages), expected };
    await api.behaviours.update.mutate(edit);
    await expect(api.behaviours.update.mutate(edit)).rejects.toThrow("Someone else changed this");
    return resultOf(stores, await stores.db.behaviour.findFirst());
  }
  await resultOf(
    stores,
    await api.behaviours.create.mutate({ key: "seen", definition: definition("a") }),
  );
  await define("b");
  await define("a");
  await quality.add({ tag: "seen" }, { type: "volume", fall: 50 });
  const hold = await quality.held(define("b"));
  expect(await has("seen")).toBe(60);
  await quality.override(hold);
  expect(await has("seen")).toBe(1);

  const rule = await quality.add({ tag: "zone" }, { type: "allowed", values: ["x"] });
  const response = await fetch(`${server.url}/v1/identify`, {
    method: "POST",
    headers: { authorization: `Bearer ${server.adminKey}` },
    body: JSON.stringify({ userId: "u1", traits: { zone: "y" } }),
  });
  expect(response.status).toBe(200);
  expect(await quality.check(rule)).toMatchObject({ outcome: "warned", failing: 1 });
  // Nor is an update held for what was wrong before it, though a whole load is.
  await importCsv(stores, "id,zone\nu7,x");
  await quality.held(importCsv(stores, "id,zone\nu7,y", { replace: true }));
  await api.tags.delete.mutate({ key: "zone" });
  await tidyQuality(stores);
  expect([await quality.holds(), await quality.alerts()]).toEqual([[], []]);
  expect(await stores.db.qualityRule.count({ where: { id: rule.id } })).toBe(0);
});

test("a scheduled load that is held is one alert, and its override does not cover a worse load", async () => {
  await origin.run(
    "CREATE TABLE ages (id String, age Int32) ORDER BY id",
    "INSERT INTO ages SELECT concat('u', toString(number)), number FROM numbers(100)",
  );
  const mapping = { type: "users", id: "id", tags: [{ type: "column", column: "age" }] };
  const { id } = await create("ages", "SELECT * FROM ages", mapping, { cron: "0 * * * *" });
  await quality.load("ages");
  const drift = await quality.add(
    { source: "ages" },
    { type: "distribution", column: "age", shift: 60 },
  );
  await quality.add({ source: "ages" }, { type: "range", column: "age", min: 0 });
  const setAges = (below) =>
    origin.run(`ALTER TABLE ages UPDATE age = -1 WHERE age < ${below} SETTINGS mutations_sync = 1`);
  const state = async () =>
    (await api.tasks.list.query()).tasks.find((task) => task.id === `source:${id}`).state;
  const negative = () => quality.count({ type: "range", tag: "age", lt: 0 });

  await setAges(3);
  expect(await settle(inMinutes(60))).toBe(1);
  await watchForIncidents(stores);
  expect(await quality.alerts()).toMatchObject([
    { subject: `source:${id}`, reason: { code: "quality.blocked" } },
  ]);
  expect(await state()).toBe("failed");
  await setAges(30);
  const hold = await quality.held(quality.override((await quality.holds())[0]));
  expect([hold.state, hold.results[0].failing, await negative()]).toEqual(["held", 30, 0]);
  await quality.override(hold);
  await settle(inMinutes(60));
  expect([await state(), await negative(), await quality.alerts()]).toEqual(["idle", 30, []]);
  expect((await quality.history(drift))[0].reason.params.share).toBeCloseTo(0.3);

  // One that is given up no longer stands in anything's way.
  await setAges(40);
  await settle(inMinutes(120));
  await api.quality.discard.mutate({ id: (await quality.holds())[0].id });
  await watchForIncidents(stores);
  expect([await state(), await negative(), await quality.alerts()]).toEqual(["idle", 30, []]);
  await api.sources.delete.mutate({ source: id });
});

test("a window of events that is held stays out of later ones, until it is overridden", async () => {
  const day = (offset) =>
    inMinutes(offset * 1440)
      .toISOString()
      .slice(0, 10);
  await origin.run(
    "CREATE TABLE sales (id String, day Date, price Int32) ORDER BY id",
    `INSERT INTO sales VALUES ('s1', '${day(-3)}', 1), ('s2', '${day(-2)}', -1), ('s3', '${day(-2)}', 1), ('s4', '${day(-1)}', 1)`,
  );
  const mapping = { type: "events", id: "id", time: "day", eventName: "Sale" };
  const { id } = await create("sales", "SELECT * FROM sales WHERE day = {{day}}", mapping);
  await quality.add({ source: id }, { type: "range", column: "price", min: 0 });
  await quality.add(
    { source: id },
    {
      type: "consistent",
      connection: "dw",
      query: "SELECT count() FROM sales WHERE day <= {{day}}",
    },
    "warn",
    { cron: "0 0 1 1 *" },
  );
  await api.tasks.backfill.mutate({ task: `source:${id}`, from: day(-3), to: day(-1) });
  await settle(new Date());
  const sales = () => quality.count({ type: "event", event: "Sale", gte: 1, lte: 1 });
  expect(await sales()).toBe(2);
  expect((await quality.alerts()).map(({ reason }) => reason.params)).toMatchObject([
    { finding: "consistent", found: "2", expected: "4" },
    { finding: "range", failing: 1 },
  ]);
  await quality.override((await quality.holds())[0]);
  expect(await sales()).toBe(4);
  await api.sources.delete.mutate({ source: id });
  await tidyQuality(stores);
  expect(await quality.alerts()).toEqual([]);
});

test("freshness is checked on a schedule, warns once, and ends with the next load", async () => {
  await replace("daily", 3);
  const rule = await quality.add({ tag: "daily" }, { type: "fresh", minutes: 60 }, "warn");
  expect(await settle(inMinutes(5))).toBe(1);
  expect(await settle(inMinutes(10))).toBe(0);
  await stores.db.tag.updateMany({ where: { key: "daily" }, data: { loadedAt: inMinutes(-90) } });
  stores.catalog.invalidate();
  expect(await settle(inMinutes(15))).toBe(1);
  expect(await quality.alerts()).toMatchObject([{ reason: { params: { minutes: 90 } } }]);
  await replace("daily", 3);
  await settle(inMinutes(20));
  expect(await quality.alerts()).toEqual([]);
  expect((await quality.history(rule)).map(({ outcome }) => outcome)).toEqual([
    "passed",
    "warned",
    "passed",
  ]);
  await api.quality.delete.mutate({ id: rule.id });

  const day = (offset) =>
    inMinutes(offset * 1440)
      .toISOString()
      .slice(0, 10);
  await importCsv(stores, file("active", 1, day(0)));
  await quality.add({ tag: "active" }, { type: "fresh", minutes: 1500, column: "value" });
  await importCsv(stores, file("active", 1, day(-1)));
  const { id } = await quality.held(
    importCsv(stores, `${file("active", 1, day(-3))}\nu1,2999-01-01`),
  );
  await api.quality.discard.mutate({ id });
});

test("failing rows mask identifiers, follow restricted tags, and go with an erasure", async () => {
  const query =
    "SELECT concat('p', toString(number)) AS id, concat('person', toString(number), '@example') AS mail, 'poor' AS income, 'red' AS hair FROM numbers(3)";
  const tags = ["income", "hair"].map((column) => ({ type: "column", column }));
  await create("people", query, {
    type: "users",
    id: "id",
    identifiers: [{ type: "email", column: "mail" }],
    tags,
  });
  await quality.load("people");
  const source = { source: "people" };
  const rule = await quality.add(
    source,
    { type: "pattern", column: "mail", pattern: ".+@.+\\..+" },
    "warn",
    { cron: "0 0 1 1 *" },
  );
  const result = await quality.check(rule);
  expect((await quality.rowsOf(result)).rows.sort()).toEqual(
    upTo(3).map((n) => [`p${n}`, "p••••@example"]),
  );
  expect(await audited("quality.view")).toContainEqual(
    expect.objectContaining({ subjectId: rule.id }),
  );
  await expect((await without("users:read")).quality.rows.query({ id: result.id })).rejects.toThrow(
    "users:read",
  );

  const typed = await quality.add(
    source,
    { type: "sql", query: "SELECT * FROM candidate" },
    "warn",
  );
  expect((await quality.rowsOf(await quality.check(typed))).columns).toEqual(["income", "hair"]);
  await api.tags.update.mutate({ key: "income", restricted: true });
  expect((await quality.rowsOf(await quality.check(typed))).columns).toEqual(["hair"]);
  const { columns } = await (await server.rest("GET", "/quality/columns?source=people")).json();
  expect(columns.map(({ name, isLent }) => [name, isLent])).toEqual([
    ["id", false],
    ["mail", false],
    ["income", false],
    ["hair", true],
  ]);
  for (const column of ["id", "mail", "income", "key"])
    await expect(
      quality.add(source, { type: "sql", query: `SELECT ${column} FROM candidate` }),
    ).rejects.toThrow("The SQL failed");
  await expect(quality.add({ tag: "income" }, { type: "sql", query: "SELECT 1" })).rejects.toThrow(
    "restricted",
  );
  await quality.check(await quality.add({ tag: "income" }, { type: "allowed", values: ["rich"] }));
  const hold = await quality.held(
    quality.add(source, { type: "unique", columns: ["hair"] }).then(() => quality.load("people")),
  );

  const outsider = await without("tags:restricted");
  const seen = [
    outsider.quality.rules.query(),
    outsider.quality.results.query({}),
    outsider.quality.holds.query(),
    outsider.tasks.list.query(),
    outsider.tasks.alerts.query(),
  ];
  expect(JSON.stringify(await Promise.all(seen))).not.toMatch(/income|people/);
  await expect(outsider.quality.rows.query({ id: result.id })).rejects.toThrow("No failing rows");
  await expect(outsider.quality.override.mutate({ id: hold.id })).rejects.toThrow("no longer held");
  await expect(outsider.quality.delete.mutate({ id: rule.id })).rejects.toThrow("no quality rule");

  const { purgeJobId } = await resultOf(stores, await api.privacy.erase.mutate({ ids: ["p1"] }));
  await expect(quality.rowsOf(result)).rejects.toThrow("No failing rows");
  expect((await quality.rowsOf(await quality.check(rule))).rows.map(([id]) => id).sort()).toEqual([
    "p0",
    "p2",
  ]);
  expect((await quality.check(typed)).failing).toBe(2);
  await resultOf(stores, { jobId: purgeJobId });
  const kept = await stores.db.qualityResult.findMany({ select: { sample: true, reason: true } });
  expect(JSON.stringify(kept)).not.toContain('"p1"');
});

test("a rule that could not be checked is refused when it is saved, and holds a load if it breaks later", async () => {
  const source = { source: "orders" };
  for (const [target, test, message, rest] of [
    [{}, { type: "complete" }, "either a tag or a source"],
    [source, { type: "complete", column: "nothing" }, "nothing"],
    [source, { type: "range", column: "amount" }, "lower bound"],
    [source, { type: "range", column: "amount", min: 2, max: 1 }, "lower bound"],
    [source, { type: "range", column: "day", min: 2 }, "does not hold numbers"],
    [source, { type: "pattern", column: "item", pattern: "a)|(b" }, "RE2"],
    [source, { type: "pattern", column: "item", pattern: "(" }, "RE2"],
    [source, { type: "lookup", column: "item", table: "nothing" }, "no loaded lookup table"],
    [source, { type: "consistent", connection: "dw", query: "SELECT 'many' AS n" }, "no number"],
    [source, { type: "fresh", minutes: 5 }, "can only warn"],
    [source, { type: "volume" }, "a fall, a rise"],
    [source, { type: "volume", fall: 5 }, "only with a load", { cron: "0 * * * *" }],
    [source, { type: "sql", query: "SELECT buyer FROM candidate" }, "The SQL failed"],
  ])
    await expect(quality.add(target, test, "block", rest), JSON.stringify(test)).rejects.toThrow(
      message,
    );

  await quality.add(source, { type: "lookup", column: "item", table: "items", tolerance: 100 });
  await api.sources.delete.mutate({ source: "items" });
  const hold = await quality.held(quality.load("orders"));
  expect(hold.reason.message).toContain(
    "could not be checked. There is no loaded lookup table “items”.",
  );
});

test("history is bounded, and only the latest results keep their rows", async () => {
  const rule = await quality.add({ tag: "wave" }, { type: "allowed", values: ["y"] }, "warn");
  await quality.check(rule);
  const { id, ...row } = await stores.db.qualityResult.findFirst({ where: { ruleId: rule.id } });
  await stores.db.qualityResult.createMany({ data: upTo(120).map(() => row) });
  await quality.check(rule);
  expect(await stores.db.qualityResult.count({ where: { ruleId: rule.id } })).toBe(100);
  expect((await quality.history(rule)).map(({ hasRows }) => hasRows)).toEqual(
    upTo(100).map((n) => n < 5),
  );
  expect((await api.quality.dismiss.mutate({ id: rule.id })).isWarning).toBe(false);
});
