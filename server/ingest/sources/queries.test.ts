import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { describeAllTasks } from "#admin/scheduler/read";
import { advanceTasks } from "#admin/scheduler/tick";
import { watchForIncidents } from "#admin/scheduler/watch";
import { copyOf, rowsAt, selectTyped } from "#platform/warehouse/copy-table";
import { raw } from "#platform/warehouse/sql";
import { startOriginWarehouse } from "#testing/origin";
import { startTestServer } from "#testing/server";
import { resultOf } from "#testing/stores";

const DAY_MS = 86_400_000;
let server;
let stores;
let api;
let origin;

const today = Math.floor(Date.now() / DAY_MS);
const day = (offset) => new Date((today + offset) * DAY_MS).toISOString().slice(0, 10);
const at = (offset, minutes = 0) => new Date((today + offset) * DAY_MS + minutes * 60_000);
const count = async (root) =>
  (await api.estimates.count.query({ rule: { version: 1, root } })).count;
const is = (tag, ...values) => ({ type: "tag", tag, in: values });
const load = async (source) => resultOf(stores, await api.sources.load.mutate({ source }));
const create = (name, query, mapping, { cron, ...rest } = {}) =>
  api.sources.create.mutate({
    name,
    cron,
    origin: { type: "query", connection: "dw", query, ...rest },
    mapping,
  });
const columns = (...names) => names.map((column) => ({ type: "column", column }));
const task = async (id) => (await api.tasks.list.query()).tasks.find((each) => each.id === id);
const openAlerts = async () =>
  (await api.tasks.alerts.query()).alerts.filter(({ resolvedAt }) => !resolvedAt);

/** Lets the scheduler do all that it can at that time. Returns how many jobs that took. */
async function settle(now) {
  for (let jobs = 0; ; ) {
    const started = await advanceTasks(stores, now);
    if (started.length === 0) return jobs;
    jobs += started.length;
    await Promise.allSettled(started.map((jobId) => resultOf(stores, { jobId })));
  }
}

beforeAll(async () => {
  [server, origin] = await Promise.all([startTestServer(), startOriginWarehouse()]);
  ({ stores } = server);
  api = server.trpc;
  await api.workspace.update.mutate({ timeZone: "UTC" });
  await api.connections.create.mutate(origin.connection);
});
afterAll(() => Promise.all([server?.close(), origin?.stop()]));

test("a password is stored encrypted, is never shown, and is not sent to a new address", async () => {
  const { name, settings, password } = origin.connection;
  const everything = JSON.stringify([
    await api.connections.list.query(),
    await stores.db.connection.findMany(),
    (await stores.db.auditEntry.findMany()).map(({ before, after }) => [before, after]),
  ]);
  expect(everything).not.toContain(password);
  await api.connections.update.mutate({ connection: name, name, settings });
  await expect(
    api.connections.update.mutate({
      connection: name,
      name,
      settings: { ...settings, database: "default" },
    }),
  ).rejects.toThrow("give the password again");
  await expect(
    api.connections.create.mutate({ name: "bad", settings, password: "wrong" }),
  ).rejects.toThrow("“bad” failed");
});

test("a query's users get typed and computed tags, and lose them when they leave it", async () => {
  await origin.run(
    "CREATE TABLE people (id UInt64, plan String, born Date, likes Array(String), email String, secret String) ORDER BY id",
    `INSERT INTO people VALUES (18446744073709551615, 'pro', '1990-05-01', ['a', 'b|c'], 'Ann@Example.com', 'hush'),
      (2, 'free', '2001-01-01', [], 'bo@example.org', 'hush'), (3, 'pro', '1985-12-31', ['a'], '', 'hush')`,
  );
  const computed = [
    {
      name: "domain",
      expression: "lower(splitByChar('@', ifNull(email, ''))[2]) -- of the address",
    },
  ];
  const mapping = {
    type: "users",
    id: "id",
    tags: columns("plan", "born", "likes", "domain"),
    identifiers: [{ type: "email", column: "email" }],
  };
  const saved = await create("People", "SELECT * FROM people;", mapping, { computed });
  expect(saved.origin.columns.map(({ name }) => name)).not.toContain("secret");
  expect(await load("People")).toMatchObject({ rows: 3, users: 3, newUsers: 3, rejected: 0 });
  expect(await count(is("likes", "b|c"))).toBe(1);
  expect(await count(is("domain", "example.com"))).toBe(1);
  expect(await count({ type: "range", tag: "born", lt: "1991-01-01" })).toBe(2);
  expect((await server.rest("GET", "/users/18446744073709551615")).status).toBe(200);

  await origin.run("DELETE FROM people WHERE id = 3");
  await load("People");
  expect(await count(is("plan", "pro"))).toBe(1);
  await expect(api.connections.delete.mutate({ connection: "dw" })).rejects.toThrow(
    "“People” still uses",
  );
});

test("a changed schema and an empty result fail the load, and the last one keeps serving", async () => {
  await origin.run("ALTER TABLE people RENAME COLUMN plan TO tier");
  await expect(load("People")).rejects.toMatchObject({ code: "source.columnGone" });
  await watchForIncidents(stores);
  await watchForIncidents(stores);
  expect(await openAlerts()).toMatchObject([{ name: "People", severity: "broken" }]);
  await origin.run(
    "ALTER TABLE people RENAME COLUMN tier TO plan",
    "CREATE TABLE nobody AS people",
    "EXCHANGE TABLES nobody AND people",
  );
  await expect(load("People")).rejects.toMatchObject({ code: "source.empty" });
  expect(await count(is("plan", "pro"))).toBe(1);
  await origin.run("EXCHANGE TABLES nobody AND people");
  await load("People");
  await watchForIncidents(stores);
  expect(await openAlerts()).toEqual([]);
});

test.each([
  ["file('nothing.txt')", "file()"],
  ["arrayMap(file, ['nothing.txt'])", "file()"],
  ["(SELECT count() FROM file('nothing.csv'))", "file()"],
  ["(SELECT * APPLY toString FROM numbers(1))", "APPLY"],
  ["(SELECT 1 SETTINGS max_threads = 9)", "SETTINGS"],
  ["(SELECT any(id) FROM corral.dictionary)", "Not enough privileges"],
  ["(SELECT count() FROM `system` . tables)", "system.tables"],
  ["arrayJoin([1, 2])", "one value for each row"],
  ["missing + 1", "missing"],
])("the computed column %s is refused", async (expression, words) => {
  const previewed = {
    type: "query",
    connection: "dw",
    query: "SELECT id, 'unnamed' FROM people",
    computed: [{ name: "x", expression }],
  };
  await expect(api.sources.previewOrigin.mutate({ origin: previewed })).rejects.toThrow(words);
});

test("a lookup table is typed, and refuses a key that repeats", async () => {
  await origin.run(
    "CREATE TABLE articles (id String, `the topic` String, words UInt32) ORDER BY id",
    "INSERT INTO articles VALUES ('a1', 'sport', 300), ('a2', 'food', 20)",
  );
  const { id } = await create("Articles", "SELECT * FROM articles", {
    type: "lookup",
    table: "articles",
    key: "id",
  });
  await load(id);
  await origin.run("INSERT INTO articles VALUES ('A1', 'cars', 1)");
  await expect(load(id)).rejects.toMatchObject({ code: "source.repeatedKey" });
  const copy = copyOf(await stores.db.source.findUnique({ where: { id } }));
  expect(
    await stores.warehouse.home.rows(
      selectTyped(rowsAt(copy, copy.published), copy.columns, "UTC"),
    ),
  ).toEqual([
    { id: "a1", "the topic": "sport", words: 300 },
    { id: "a2", "the topic": "food", words: 20 },
  ]);
  await api.sources.delete.mutate({ source: id });
});

test("a windowed query is backfilled, waits for its ready check, and holds up what is built on it", async () => {
  const order = (user, offset, total) => `('${user}', '${day(offset)} 12:00:00', ${total})`;
  await origin.run(
    "CREATE TABLE orders (user String, at DateTime('UTC'), total Decimal(9, 2)) ORDER BY at",
    "CREATE TABLE done (day Date) ORDER BY day",
    `INSERT INTO orders VALUES ${[order("a", -3, 10), order("a", -2, 10), order("b", -2, 7.5), order("b", -2, 7.5), order("c", 0, 1)]}`,
    `INSERT INTO done VALUES ('${day(-3)}'), ('${day(-2)}'), ('${day(-1)}')`,
  );
  const source = await create(
    "Orders",
    "SELECT * FROM orders WHERE at >= {{start}} AND at < {{end}}",
    { type: "events", id: "user", time: "at", eventName: "order" },
    {
      cron: "0 0 * * *",
      ready: {
        type: "query",
        connection: "dw",
        query: "SELECT count() FROM done WHERE day = '{{day}}'",
      },
    },
  );
  const id = `source:${source.id}`;
  const spent = (gte) => ({ type: "event", event: "order", measure: { sum: "total" }, gte });
  expect(await api.tasks.backfill.mutate({ task: id, from: day(-3), to: day(-2) })).toEqual({
    runs: 2,
  });
  expect(await settle(new Date())).toBe(2);
  expect([await count(spent(15)), await count(spent(16)), await count(spent(21))]).toEqual([
    2, 1, 0,
  ]);

  // A window that is run again takes the place of its earlier rows.
  await origin.run("DELETE FROM orders WHERE user = 'b'");
  await api.tasks.backfill.mutate({ task: id, from: day(-2), to: day(-2) });
  await settle(new Date());
  expect([await count(spent(1)), await count(spent(20)), await count(spent(21))]).toEqual([
    1, 1, 0,
  ]);

  await resultOf(
    stores,
    await api.behaviours.create.mutate({
      key: "orders",
      cron: "0 0 * * *",
      definition: { event: "order", aggregate: "count" },
    }),
  );
  const buyers = await api.audiences.save.mutate({
    name: "Buyers",
    rule: { version: 1, root: { type: "range", tag: "orders", gte: 1 } },
  });
  await api.snapshots.setSchedule.mutate({
    audience: "Buyers",
    cron: "0 0 * * *",
    onChange: false,
  });
  const tag = (await api.tasks.list.query()).tasks.find(({ kind }) => kind === "tag").id;
  expect(await settle(at(1, 1))).toBe(0);
  expect(await advanceTasks(stores, at(1, 6))).toEqual([]);
  expect(await task(id)).toMatchObject({ state: "waiting", reason: { code: "source.notReady" } });
  expect(await task(tag)).toMatchObject({
    state: "waiting",
    reason: { params: { name: "Orders" } },
  });
  await watchForIncidents(stores, at(1, 61));
  expect((await openAlerts()).map(({ name, reason }) => `${name} ${reason.code}`).sort()).toEqual([
    "Buyers alert.late",
    "Orders alert.late",
    "orders alert.late",
  ]);

  // Ready, but broken: it is tried again, and the graph shows what that affects.
  await origin.run(`INSERT INTO done VALUES ('${day(0)}')`, "RENAME TABLE orders TO moved");
  expect(await settle(at(1, 62))).toBe(1);
  await watchForIncidents(stores, at(1, 62));
  const { nodes } = await api.tasks.lineage.query();
  expect(nodes.find((node) => node.id === id).health).toBe("broken");
  expect(nodes.filter(({ affectedBy }) => affectedBy.includes(id)).map((node) => node.id)).toEqual([
    "event:order",
    tag,
    `audience:${buyers.id}`,
  ]);
  await origin.run("RENAME TABLE moved TO orders");
  expect(await settle(at(1, 62))).toBe(0);
  // The source, the behaviour tag, and the audience.
  expect(await settle(at(1, 64))).toBe(3);
  expect(await count({ type: "audience", audience: "Buyers" })).toBe(2);
  await watchForIncidents(stores, at(1, 65));
  expect(await openAlerts()).toEqual([]);
  expect((await api.tasks.runs.query({ task: id })).runs[0]).toMatchObject({
    state: "succeeded",
    attempts: 2,
    start: at(0).toISOString(),
  });
});

test("a window that is read again, or under another schedule, counts each event once", async () => {
  await origin.run(
    "CREATE TABLE beats (who String, at DateTime('UTC')) ENGINE = Memory",
    `INSERT INTO beats VALUES ('b', '${day(-3)} 03:00:00'), ('b', '${day(-3)} 12:00:00'), ('b', '${day(-3)} 21:00:00')`,
  );
  const backfill = async ({ id }) => {
    await api.tasks.backfill.mutate({ task: `source:${id}`, from: day(-3), to: day(-3) });
    await settle(new Date());
  };
  for (const [eventName, where] of [
    ["by moment", "at >= {{start}} AND at < {{end}}"],
    ["by day", "toDate(at) = {{day}}"],
  ]) {
    const mapping = { type: "events", id: "who", time: "at", eventName };
    const source = await create(eventName, `SELECT * FROM beats WHERE ${where}`, mapping);
    const exactlyThree = () => count({ type: "event", event: eventName, gte: 3, lte: 3 });
    await backfill(source);
    await api.sources.update.mutate({
      source: source.id,
      name: eventName,
      origin: source.origin,
      mapping,
      cron: "0 6,18 * * *",
    });
    await backfill(source);
    expect(await exactlyThree(), eventName).toBe(1);

    await api.sources.delete.mutate({ source: source.id });
    const { imports } = await (await server.rest("GET", "/imports/events")).json();
    expect(imports[0]).toMatchObject({ fileName: eventName, events: 3 });
    await server.rest("DELETE", `/imports/events/${imports[0].id}`);
    expect(await exactlyThree(), eventName).toBe(0);
  }
});

test("a user has the rows of their last window, and loses those that leave it", async () => {
  await origin.run(
    "CREATE TABLE hobbies (who String, tag String, value String, day Date) ENGINE = Memory",
    `INSERT INTO hobbies VALUES ('h', 'hobby', 'darts', '${day(-2)}'), ('h', 'pet', 'cat', '${day(-2)}'),
      ('h', 'hobby', 'golf', '${day(-1)}'), ('h', 'hobby', 'chess', '${day(-1)}')`,
  );
  const tags = [{ type: "long", column: "tag", valueColumn: "value" }];
  const mapping = { type: "users", id: "who", tags, kinds: [{ tag: "hobby", kind: "multiple" }] };
  const { id } = await create("hobbies", "SELECT * FROM hobbies WHERE day = {{day}}", mapping);
  const held = () =>
    Promise.all(
      [is("hobby", "darts"), is("hobby", "golf"), is("hobby", "chess"), is("pet", "cat")].map(
        count,
      ),
    );
  await api.tasks.backfill.mutate({ task: `source:${id}`, from: day(-2), to: day(-1) });
  await settle(new Date());
  expect(await held()).toEqual([0, 1, 1, 1]);
  await origin.run(`ALTER TABLE hobbies DELETE WHERE day = '${day(-1)}'`);
  await load(id);
  expect(await held()).toEqual([1, 0, 0, 1]);
  await api.sources.delete.mutate({ source: id });
});

test("scheduled work makes way for the canvas, but not for ever", async () => {
  stores.memory.editedAt = Number.POSITIVE_INFINITY;
  await origin.run(`INSERT INTO done VALUES ('${day(1)}')`);
  expect(await settle(at(2, 1))).toBe(0);
  expect(
    (await api.tasks.list.query()).tasks.find(({ name }) => name === "Orders").reason.code,
  ).toBe("task.engineBusy");
  expect(await settle(at(2, 7))).toBe(1);
  stores.memory.editedAt = 0;
});

test("a window that never gets ready does not hold up a whole table for ever", async () => {
  const ready = { type: "query", connection: "dw", query: `SELECT {{day}} > '${day(0)}'` };
  const mapping = { type: "users", id: "id", tags: columns("stuck") };
  const { id } = await create("stuck", "SELECT 's' AS id, 'no' AS stuck", mapping, {
    cron: "0 0 * * *",
    ready,
  });
  await settle(at(1, 1));
  expect(await task(`source:${id}`)).toMatchObject({ reason: { code: "source.notReady" } });
  await settle(at(2, 1));
  expect(await count(is("stuck", "no"))).toBe(1);
  await api.sources.delete.mutate({ source: id });
});

test("an erased user's rows leave the copy, and do not come back", async () => {
  const stored = async () => {
    const copy = copyOf(await stores.db.source.findUnique({ where: { foldedName: "people" } }));
    return JSON.stringify(
      await stores.warehouse.home.rows(raw(`SELECT * FROM copy_${copy.version}`)),
    );
  };
  expect(await stored()).toContain("bo@example.org");
  await resultOf(stores, await api.privacy.erase.mutate({ ids: ["2"] }));
  await resultOf(stores, {
    jobId: (await stores.db.job.findFirst({ where: { kind: "purge" } })).id,
  });
  expect(await stored()).not.toContain("bo@example.org");
  await load("People");
  expect(await stored()).not.toContain("bo@example.org");
  expect(await count(is("plan", "free"))).toBe(0);
});

const remove = (...sources) =>
  Promise.all(sources.map(({ id }) => api.sources.delete.mutate({ source: id })));
const edit = ({ id, name, origin, mapping, cron }, change) =>
  api.sources.update.mutate({ source: id, name, origin, mapping, cron, ...change });

test("a windowed query keeps its earlier windows when its key or a column's name changes", async () => {
  await origin.run(
    "CREATE TABLE ranks (who String, rank String, other String, day Date) ORDER BY who",
    `INSERT INTO ranks VALUES ('k1', 'low', '', '${day(-3)}'), ('k1', 'high', '', '${day(-2)}'), ('k2', 'high', '', '${day(-1)}')`,
  );
  const mapping = { type: "users", id: "who", tags: columns("rank") };
  let source = await create("ranks", "SELECT * FROM ranks WHERE day = {{day}}", mapping);
  await api.tasks.backfill.mutate({ task: `source:${source.id}`, from: day(-3), to: day(-1) });
  await settle(new Date());
  const keyedBy = (...key) => edit(source, { origin: { ...source.origin, key } });

  source = await keyedBy("who");
  await load(source.id);
  expect(await count(is("rank", "high"))).toBe(2);
  for (const key of [[], ["who", "other"]]) {
    await expect(keyedBy(...key)).rejects.toThrow("one window would stand for the whole source");
  }

  await origin.run("ALTER TABLE ranks RENAME COLUMN rank TO grade");
  await edit(source, {
    origin: { ...source.origin, columns: [] },
    mapping: { ...mapping, tags: [{ type: "column", column: "grade", tag: "rank" }] },
  });
  await load(source.id);
  expect(await count(is("rank", "high"))).toBe(2);
  await remove(source);
});

test("an edit that began before someone else's is refused, and so is removing what a rule uses", async () => {
  const connection = await api.connections.create.mutate({ ...origin.connection, name: "spare" });
  const mapping = { type: "users", id: "id", tags: columns("edited") };
  const source = await create("edited", "SELECT 's' AS id, 'x' AS edited", mapping);
  const test = { type: "consistent", connection: "spare", query: "SELECT 1" };
  const rule = await api.quality.create.mutate({ source: source.id, test, enabled: false });
  const saves = [
    () => edit(source, { name: "renamed", expectedUpdatedAt: source.updatedAt }),
    () => api.quality.update.mutate({ id: rule.id, test, expectedUpdatedAt: rule.updatedAt }),
    () =>
      api.connections.update.mutate({
        ...origin.connection,
        name: "spare",
        connection: connection.id,
        expectedUpdatedAt: connection.updatedAt,
      }),
  ];
  for (const save of saves) {
    await save();
    await expect(save()).rejects.toThrow("Someone else changed this");
  }

  const removal = () => api.connections.delete.mutate({ connection: "spare" });
  await expect(removal()).rejects.toThrow("A quality rule still uses");
  await api.quality.delete.mutate({ id: rule.id });
  await removal();
  await remove(source);
});

test("a restricted tag that was deleted is restricted when a source loads it again", async () => {
  const mapping = { type: "users", id: "id", tags: columns("salary") };
  const source = await create("pay", "SELECT 's' AS id, 9 AS salary", mapping);
  await load(source.id);
  await api.tags.update.mutate({ key: "salary", restricted: true });
  await api.tags.delete.mutate({ key: "salary" });
  await load(source.id);
  expect(await api.tags.get.query({ key: "salary" })).toMatchObject({ restricted: true });
  await remove(source);
});

describe("a run waits for its inputs", () => {
  const cron = "0 0 * * *";
  const mapping = (tag) => ({ type: "users", id: "id", tags: columns(tag) });
  const scheduled = async (tag) => {
    await api.audiences.save.mutate({
      name: tag,
      rule: { version: 1, root: { type: "has", tag } },
    });
    await api.snapshots.setSchedule.mutate({ audience: tag, cron, onChange: false });
  };
  const waitOf = async (name, now) =>
    (await describeAllTasks(stores, now)).find((each) => each.name === name).reason;

  test("up to the newest moment after an outage", async () => {
    const query = `SELECT 's' AS id, {{day}} AS seen`;
    const ready = { type: "query", connection: "dw", query: `SELECT {{day}} < '${day(2)}'` };
    const source = await create("Daily", query, mapping("seen"), { cron, ready });
    await load(source.id);
    await scheduled("seen");
    await settle(at(3, 1));
    expect(await waitOf("seen", at(3, 1))).toMatchObject({ params: { name: "Daily" } });
    await edit(source, { origin: { ...source.origin, ready: undefined } });
    await settle(at(3, 2));
    expect(await waitOf("seen", at(3, 2))).toBeNull();
    await remove(source);
  });

  test("from each source of a tag, however often one has failed", async () => {
    await origin.run("CREATE TABLE frail ENGINE = Memory AS SELECT 's' AS id, 'a' AS shared");
    const frail = await create("Frail", "SELECT * FROM frail", mapping("shared"), { cron });
    const other = await create("Other", "SELECT 't' AS id, 'b' AS shared", mapping("shared"));
    await load(frail.id);
    await load(other.id);
    await scheduled("shared");
    await origin.run("DROP TABLE frail");
    for (const offset of [1, 2]) {
      for (const minutes of [1, 3, 9, 40, 161]) await settle(at(offset, minutes));
      expect(await waitOf("shared", at(offset, 162))).toMatchObject({
        code: "task.inputFailed",
        params: { name: "Frail" },
      });
    }
    await remove(frail, other);
  });
});

test("a rejected or held row clears nothing, and its withdrawal of consent counts", async () => {
  const refill = (rows) =>
    origin.run("TRUNCATE TABLE members", `INSERT INTO members VALUES ${rows}`);
  await origin.run("CREATE TABLE members (id String, agrees String, points String) ORDER BY id");
  await refill("('m1', 'yes', '1'), ('m2', 'yes', '2'), ('m3', 'no', '3'), ('m4', 'yes', '4')");
  const source = await create("Members", "SELECT * FROM members", {
    type: "users",
    id: "id",
    tags: columns("agrees", "points"),
    kinds: [{ tag: "points", kind: "number" }],
    replace: true,
  });
  await load(source.id);
  const rule = { version: 1, root: is("agrees", "yes") };
  await api.presets.setConsent.mutate({ key: "meta", rule });
  const state = () => Promise.all([rule.root, is("points", 1, 2, 3, 4)].map(count));

  await refill("('m1', 'no', 'x'), ('m2', 'yes', 'x'), ('m3', 'yes', 'x'), ('m4', 'yes', '4')");
  expect(await load(source.id)).toMatchObject({ rejected: 3 });
  expect(await state()).toEqual([2, 4]);

  const test = { type: "range", column: "points", max: 10 };
  await api.quality.create.mutate({ source: source.id, test, action: "block" });
  await refill("('m1', 'yes', '99'), ('m2', 'no', '99'), ('m3', 'yes', '99'), ('m4', '', '99')");
  await expect(load(source.id)).rejects.toMatchObject({ code: "quality.blocked" });
  expect(await state()).toEqual([1, 4]);
  expect(await api.quality.holds.query()).toMatchObject({ holds: [{ name: "Members" }] });
});

test("a row that changes brings back no consent that was withdrawn through tracking", async () => {
  const writeKey = await server.keyWith(["events:write"]);
  const body = JSON.stringify({ writeKey, userId: "m4", traits: { agrees: "no" } });
  await fetch(`${server.url}/v1/identify`, { method: "POST", body });
  await origin.run("TRUNCATE TABLE members", "INSERT INTO members VALUES ('m4', 'yes', '5')");
  await load("Members");
  expect(await Promise.all([is("agrees", "yes"), is("points", 5)].map(count))).toEqual([0, 1]);
  const { rejections } = await (await server.rest("GET", "/sources/Members/rejections")).json();
  expect(rejections[0]).toMatchObject({ count: 1, reason: { code: "import.withdrawalsKept" } });
});

test("a change of time zone loads the sources that have times again", async () => {
  const query = "SELECT 's' AS id, toDateTime('2024-03-05 20:00:00', 'UTC') AS joined";
  const { id } = await create("Joined", query, {
    type: "users",
    id: "id",
    tags: columns("joined"),
  });
  await load(id);
  await api.workspace.update.mutate({ timeZone: "Asia/Tokyo" });
  await expect.poll(() => count(is("joined", "2024-03-06"))).toBe(1);
});
