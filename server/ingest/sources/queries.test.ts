// Sources that query a warehouse: their connections, loads and edits.
import { afterAll, expect, test } from "vitest";
import { watchForIncidents } from "#admin/scheduler/watch";
import { copyOf, rowsAt, selectTyped } from "#platform/warehouse/copy-table";
import { raw } from "#platform/warehouse/sql";
import { columns, is, startWithWarehouse } from "#testing/query-sources";
import { resultOf } from "#testing/stores";

const { server, origin, close, count, create, edit, load, remove, openAlerts } =
  await startWithWarehouse();
const { stores, trpc: api } = server;
afterAll(close);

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
