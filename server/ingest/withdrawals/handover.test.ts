// A tag that a consent rule reads, loaded by two sources and by files that disagree.
import { afterAll, beforeAll, expect, test } from "vitest";
import { startOriginWarehouse } from "#testing/origin";
import { packageLines } from "#testing/packages";
import { startTestServer } from "#testing/server";
import { importCsv, resultOf } from "#testing/stores";

let server;
let origin;

const ruleOf = (root) => ({ version: 1, root });
const sent = async () => (await packageLines(server.stores, { audience: "All" })).lines.sort();

/** Refills the source's table and loads it. */
async function load(source, answers, points = 1) {
  const rows = Object.entries(answers).map(([id, answer]) => `('${id}', '${answer}', ${points})`);
  await origin.run(`TRUNCATE TABLE ${source}`, `INSERT INTO ${source} VALUES ${rows.join()}`);
  await resultOf(server.stores, await server.trpc.sources.load.mutate({ source }));
}

beforeAll(async () => {
  [server, origin] = await Promise.all([startTestServer(), startOriginWarehouse()]);
  const api = server.trpc;
  await api.connections.create.mutate(origin.connection);
  for (const name of ["shop", "mailer"]) {
    await origin.run(`CREATE TABLE ${name} (id String, agrees String, points Int32) ORDER BY id`);
    await api.sources.create.mutate({
      name,
      origin: { type: "query", connection: "dw", query: `SELECT * FROM ${name}` },
      mapping: {
        type: "users",
        id: "id",
        tags: ["agrees", "points"].map((column) => ({ type: "column", column })),
        kinds: [{ tag: "points", kind: "number" }],
      },
    });
  }
  await load("mailer", { a: "yes", b: "no", c: "yes" });
  await api.audiences.save.mutate({ name: "All", rule: ruleOf({ type: "all" }) });
  const rule = ruleOf({ type: "tag", tag: "agrees", in: ["yes"] });
  await api.presets.setConsent.mutate({ key: "text", rule });
});
afterAll(() => Promise.all([server?.close(), origin?.stop()]));

const everyoneAgrees = { a: "yes", b: "yes", c: "yes" };

test("one source's no stands against another's yes, load after load", async () => {
  await load("mailer", { a: "no", b: "no", c: "yes" });
  for (const points of [2, 3]) {
    await load("shop", everyoneAgrees, points);
    expect(await sent()).toEqual(["c"]);
  }
  const rule = ruleOf({ type: "tag", tag: "points", in: [3] });
  expect(await server.trpc.estimates.count.query({ rule })).toMatchObject({ count: 3 });
  const { rejections } = await (await server.rest("GET", "/sources/shop/rejections")).json();
  expect(rejections[0]).toMatchObject({ count: 2, reason: { code: "import.withdrawalsKept" } });
});

test("a source that has said no can say yes, and a later no stands again", async () => {
  await load("shop", { a: "no", b: "yes", c: "yes" });
  await load("shop", everyoneAgrees);
  expect(await sent()).toEqual(["a", "c"]);
  await load("mailer", everyoneAgrees);
  expect(await sent()).toEqual(["a", "b", "c"]);

  await load("mailer", { a: "no", b: "yes", c: "yes" });
  await load("shop", everyoneAgrees, 4);
  expect(await sent()).toEqual(["b", "c"]);
});

test("a file's no stands against sources, and any later file can take it back", async () => {
  await importCsv(server.stores, "id,agrees\nb,no");
  await load("shop", everyoneAgrees, 5);
  expect(await sent()).toEqual(["c"]);
  await importCsv(server.stores, "id,agrees\na,yes\nb,yes", { fileName: "another.csv" });
  expect(await sent()).toEqual(["b", "c"]);
});

test("a file's no that outlasts its rollback is still the file's", async () => {
  await load("shop", everyoneAgrees, 8);
  const { jobId } = await importCsv(server.stores, "id,agrees\nc,no");
  await resultOf(server.stores, await server.trpc.imports.rollBack.mutate({ jobId }));
  await load("shop", everyoneAgrees, 9);
  expect(await sent()).toEqual(["b"]);
  await importCsv(server.stores, "id,agrees\nc,yes");
  expect(await sent()).toEqual(["b", "c"]);
});

test("a consent that is cleared stays so, and another spelling of no locks nobody out", async () => {
  await load("mailer", { a: "no", b: "", c: "yes" }, 2);
  await load("shop", { a: "unknown", b: "yes", c: "yes" }, 2);
  expect(await sent()).toEqual(["c"]);
  await load("mailer", everyoneAgrees, 3);
  expect(await sent()).toEqual(["a", "b", "c"]);
});

test("a file that carried a tracked withdrawal stays free of it through other loads", async () => {
  const writeKey = await server.keyWith(["events:write"]);
  const body = JSON.stringify({ writeKey, userId: "a", traits: { agrees: "no" } });
  await fetch(`${server.url}/v1/identify`, { method: "POST", body });
  await importCsv(server.stores, "id,agrees\na,no");
  await importCsv(server.stores, "id,agrees\nc,yes", { fileName: "another.csv" });
  await load("shop", everyoneAgrees, 3);
  expect(await sent()).toEqual(["b", "c"]);
  await importCsv(server.stores, "id,agrees\na,yes");
  expect(await sent()).toEqual(["a", "b", "c"]);
});

test("the no of a held load stands too", async () => {
  await load("shop", everyoneAgrees, 6);
  const check = { type: "range", column: "points", max: 10 };
  await server.trpc.quality.create.mutate({ source: "mailer", test: check, action: "block" });
  await expect(load("mailer", { a: "no", b: "yes", c: "no" }, 99)).rejects.toMatchObject({
    code: "quality.blocked",
  });
  await load("shop", everyoneAgrees, 7);
  expect(await sent()).toEqual(["b"]);
});

test("a date of consent that has lapsed is no refusal", async () => {
  await importCsv(server.stores, "id,since\na,2020-01-01\nb,2020-01-01");
  const rule = ruleOf({ type: "range", tag: "since", gte: "2024-01-01" });
  await server.trpc.presets.setConsent.mutate({ key: "text", rule });
  const query = "SELECT 'a' AS id, toDate('2025-01-01') AS since";
  const { id: source } = await server.trpc.sources.create.mutate({
    name: "renewals",
    origin: { type: "query", connection: "dw", query },
    mapping: { type: "users", id: "id", tags: [{ type: "column", column: "since" }] },
  });
  await resultOf(server.stores, await server.trpc.sources.load.mutate({ source }));
  expect(await sent()).toEqual(["a"]);
});
