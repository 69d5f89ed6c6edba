import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { startOriginWarehouse } from "#testing/origin";
import { startOriginPostgres } from "#testing/origin-databases";
import { qualityOf } from "#testing/quality";
import { expectTableRules, expectTagRules } from "#testing/quality-rules";
import { startTestServer } from "#testing/server";
import { startCluster } from "#testing/services/clickhouse";
import { importCsv, resultOf } from "#testing/stores";
import {
  createTable,
  definitionOf,
  expectPeople,
  insertRows,
  people,
  TAGS,
  WIDE,
} from "#testing/warehouse-tables";
import { startFollowing } from "../sources/streams/supervisor";
import { TableData } from "./table-data";

let services;
let server;
let api;
let quality;
let following;

const soon = (read) => expect.poll(read, { timeout: 60_000, interval: 200 });

beforeAll(async () => {
  const [cluster, warehouse, postgres] = await Promise.all([
    startCluster(2),
    startOriginWarehouse(),
    startOriginPostgres(),
  ]);
  services = { cluster, warehouse, postgres };
  server = await startTestServer({ env: cluster.env, bucketShift: 7 });
  [api, quality] = [server.trpc, qualityOf(server)];
  await api.workspace.update.mutate({ timeZone: "UTC" });
  for (const { connection } of [warehouse, postgres])
    await api.connections.create.mutate(connection);
  following = startFollowing(server.stores);
}, 180_000);
afterAll(async () => {
  await following?.stop();
  await server?.close();
  await Promise.all(Object.values(services).map((service) => service.stop()));
});

test("each kind of rule finds the failing users of a tag on two shards", () =>
  expectTagRules(server));

test("each kind of rule finds the failing rows of a table on two shards", () =>
  expectTableRules(server, services.warehouse.run));

test("a bad load of a warehouse table is blocked, and the last good one keeps serving", async () => {
  const { shards } = server.stores.warehouse;
  for (const [position, shard] of shards.entries())
    await createTable(
      shard,
      "mart.people",
      WIDE,
      people.filter((_, index) => index % 2 === position),
    );
  const tags = TAGS.map((column) => ({ type: "column", column, tag: `w_${column}` }));
  await api.sources.create.mutate(definitionOf("mart.people", { tags }));
  const source = { source: "mart.people" };
  await quality.add(source, { type: "range", column: "spend", min: -10 });
  await quality.add(source, {
    type: "allowed",
    column: "likes",
    values: ["tea", "rock|roll", "a,b", "chess"],
  });
  await quality.add(source, {
    type: "sql",
    query: "SELECT spend FROM candidate WHERE has(likes, 'golf')",
  });
  const volume = await quality.add(source, { type: "volume", rise: 10 });
  await quality.load("mart.people");
  await expectPeople(server.stores, "w_");

  const bad = people
    .slice(0, 70)
    .map((own, n) => ({ ...own, id: `new${n}`, spend: -11, likes: n < 3 ? ["tea", "golf"] : [] }));
  await insertRows(shards[1], "mart.people", bad);
  const hold = await quality.held(quality.load("mart.people"));
  expect(hold.results.map(({ failing }) => failing)).toEqual([70, 3, 3, 70]);
  expect((await quality.rowsOf(hold.results[1])).rows.sort()).toEqual(
    [0, 1, 2].map((n) => [`new${n}`, '["tea","golf"]']),
  );
  await expectPeople(server.stores, "w_");
  await quality.override(hold);
  expect(await quality.count({ type: "range", tag: "w_spend", lt: -10 })).toBe(70);
  expect((await quality.history(volume)).map(({ outcome }) => outcome)).toEqual([
    "overridden",
    "blocked",
    "passed",
  ]);

  // The table still has the row of an erased user.
  await resultOf(server.stores, await api.privacy.erase.mutate({ ids: ["new1"] }));
  const [, listed, typed] = hold.results.map(({ ruleId }) => ({ id: ruleId }));
  expect((await quality.rowsOf(await quality.check(listed))).rows.map(([id]) => id).sort()).toEqual(
    ["new0", "new2"],
  );
  expect(await quality.check(typed)).toMatchObject({ failing: 2 });
  for (const rule of [listed, typed]) await api.quality.delete.mutate(rule);
});

test("a stream's bad changes are held until they are mended or overridden, and its good ones read no whole table", async () => {
  const { run } = services.postgres;
  await run(`CREATE TABLE accounts (id text PRIMARY KEY, balance int);
    INSERT INTO accounts SELECT 'a' || n, n FROM generate_series(1, 400) n`);
  await api.sources.create.mutate({
    name: "accounts",
    origin: { type: "table", connection: "postgres", table: "accounts" },
    mapping: { type: "users", id: "id", tags: [{ type: "column", column: "balance" }] },
  });
  await quality.load("accounts");
  const source = { source: "accounts" };
  const range = await quality.add(source, {
    type: "range",
    column: "balance",
    min: 0,
    tolerance: 1,
  });
  await quality.add(source, { type: "users", column: "id" });
  const counted = await quality.add(
    source,
    {
      type: "consistent",
      connection: "postgres",
      query: "SELECT sum(balance) FROM accounts",
      sum: "balance",
    },
    "warn",
  );
  const negative = () => quality.count({ type: "range", tag: "balance", lt: 0 });
  const setTo = (balance, ...ids) =>
    run(`UPDATE accounts SET balance = ${balance} WHERE id IN (${ids.map((id) => `'a${id}'`)})`);
  const heldFor = async (failing) => {
    await soon(async () => (await quality.holds())[0]?.results[0].failing).toBe(failing);
    await soon(async () => (await api.sources.get.query(source)).state).toBe("held");
    return (await quality.holds())[0];
  };

  // 1% of 400 is 4. Only the first failing row takes a count of the table.
  await setTo(-1, 1);
  await soon(negative).toBe(1);
  const reads = vi.spyOn(TableData.prototype, "rows");
  await setTo(-1, 2, 3, 4);
  await soon(negative).toBe(4);
  expect(reads).not.toHaveBeenCalled();
  await setTo(-1, 5);
  const first = await heldFor(5);
  await setTo(-1, 6);
  expect((await heldFor(6)).id).toBe(first.id);
  expect([await negative(), (await quality.history(range)).length]).toEqual([4, 1]);
  await expect(api.quality.discard.mutate({ id: first.id })).rejects.toThrow("cannot be given up");
  await setTo(7, 4, 5, 6);
  await soon(negative).toBe(3);
  expect([await quality.holds(), await quality.alerts()]).toEqual([[], []]);

  await setTo(-1, 11, 12, 13);
  await api.quality.override.mutate({ id: (await heldFor(6)).id });
  await soon(negative).toBe(6);
  // The rows that were let through hold nothing up, even when they change again.
  await setTo(-2, 11);
  await soon(() => quality.count({ type: "tag", tag: "balance", in: [-2] })).toBe(1);
  await setTo(1000, 20);
  expect(await quality.check(counted)).toMatchObject({ outcome: "passed" });

  await run("TRUNCATE accounts");
  expect((await heldFor(400)).results).toMatchObject([{ ruleId: "tag-coverage" }]);
  expect(await quality.count({ type: "has", tag: "balance" })).toBe(400);
}, 240_000);

test("a held stream publishes withdrawals, and files keep what they do not speak for, on every shard", async () => {
  const { run } = services.postgres;
  const { stores } = server;
  await run(`CREATE TABLE signups (id text PRIMARY KEY, agreed boolean, credit int);
    INSERT INTO signups SELECT 's' || n, true, 1 FROM generate_series(1, 400) n`);
  const tags = ["agreed", "credit"].map((column) => ({ type: "column", column }));
  await api.sources.create.mutate({
    name: "signups",
    origin: { type: "table", connection: "postgres", table: "signups" },
    mapping: { type: "users", id: "id", tags },
  });
  await quality.load("signups");
  const root = { type: "tag", tag: "agreed", in: [true] };
  await api.presets.setConsent.mutate({ key: "meta", rule: { version: 1, root } });
  await quality.add({ source: "signups" }, { type: "range", column: "credit", min: 0 });
  const state = () =>
    Promise.all([root, { type: "range", tag: "credit", gte: 1 }].map(quality.count));

  await run("UPDATE signups SET agreed = false, credit = -1 WHERE id LIKE '%0'");
  await soon(state).toEqual([360, 400]);
  await run("UPDATE signups SET agreed = true, credit = 1");
  await soon(state).toEqual([400, 400]);

  // The stream has not heard of a file's refusals, so its next changes give no consent back.
  await importCsv(stores, "id,agreed\ns1,no\ns400,no");
  await run("UPDATE signups SET credit = 0");
  await soon(state).toEqual([398, 0]);
  await run("UPDATE signups SET credit = 1");
  await soon(state).toEqual([398, 400]);
  await importCsv(stores, "id,agreed\ns1,yes\ns400,yes");
  await api.sources.delete.mutate({ source: "signups" });

  const file = (header, row) =>
    [header, ...Array.from({ length: 400 }, (_, n) => `s${n + 1},${row(n)}`)].join("\n");
  await importCsv(
    stores,
    file("id,tag,value", (n) => (n % 2 ? "credit,2" : "agreed,yes")),
  );
  expect(await state()).toEqual([400, 400]);
  const mixed = file("id,agreed,credit", (n) => (n % 10 ? "yes,3" : "no,many"));
  const { jobId } = await importCsv(stores, mixed, { replace: true });
  expect(await state()).toEqual([360, 400]);
  await resultOf(stores, await api.imports.rollBack.mutate({ jobId }));
  expect(await state()).toEqual([360, 400]);
});
