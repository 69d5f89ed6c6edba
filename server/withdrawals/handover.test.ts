// A tag that a consent rule reads, loaded by two sources and by files that disagree.
import { afterAll, beforeAll, expect, test } from "vitest";
import { startOriginWarehouse } from "../testing/origin";
import { packageLines } from "../testing/packages";
import { startTestServer } from "../testing/server";
import { importCsv, resultOf } from "../testing/stores";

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
