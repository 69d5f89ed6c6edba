// A source's text is read as a file's is.
import { afterAll, beforeAll, expect, test } from "vitest";
import { startEngine } from "#platform/warehouse/embedded/supervisor";
import { useDirectories } from "#testing/directory";
import { importsOf } from "#testing/imports";
import { startTestServer } from "#testing/server";
import { createTable, registerAndLoad } from "#testing/warehouse-tables";

const newDirectory = useDirectories();
let engine;
let server;

beforeAll(async () => {
  engine = await startEngine({ directory: newDirectory() });
  server = await startTestServer({ clickhouseUrl: engine.url });
});
afterAll(async () => {
  await server.close();
  await engine.stop();
});

const { valuesOf, holdersOf } = importsOf(() => server);

test("stray marks, placeholders, versions, unset dates and printed lists in a table", async () => {
  const names = ["id", "city", "version", "born", "labels", "mail"];
  const rows = [
    ["\u200Bs1", "New York", "1.1", "1990-04-12", '["vip","golf"]', "Al <al@example.com>"],
    ["'7102", "New\u00A0York", "1.10", "0000-00-00", "{vip}", "bo@example.com\u200B"],
    ["undefined", "Oslo", "1.2", "", "", ""],
    ["undefined", "Lima", "1.3", "", "", ""],
  ].map((cells) => Object.fromEntries(names.map((name, index) => [name, cells[index]])));
  const columns = names.map((name) => `${name} String`).join();
  const { stores } = server;
  await createTable(stores.warehouse.home, "dw.odd", `(${columns}) ENGINE = Memory`, rows);
  const tags = names.slice(1, 5).map((name) => ({
    type: "column",
    column: name,
    tag: name,
    ...(name === "labels" && { separator: "|" }),
  }));
  const kinds = [{ tag: "born", kind: "date" }];
  const identifiers = [{ type: "email", column: "mail" }];

  expect(await registerAndLoad(stores, "dw.odd", { tags, identifiers, kinds })).toMatchObject({
    users: 2,
    rejected: 2,
  });
  expect(await holdersOf("city")).toEqual(["7102", "s1"]);
  expect(await holdersOf("city", { idType: "email" })).toEqual([
    "al@example.com",
    "bo@example.com",
  ]);
  expect(Object.values(await valuesOf("city"))).toEqual([2]);
  expect(await valuesOf("version")).toEqual({ "1.1": 1, "1.10": 1 });
  expect(await valuesOf("born")).toEqual({ "1990-04-12": 1 });
  expect(await valuesOf("labels")).toEqual({ vip: 2, golf: 1 });
});

test("a table is matched by its addresses, however they are written", async () => {
  const { stores } = server;
  const rows = [
    { mail: " AL@example.com", plan: "pro" },
    { mail: "who@example.com", plan: "free" },
    { mail: "", plan: "free" },
  ];
  await createTable(
    stores.warehouse.home,
    "dw.plans",
    "(mail String, plan String) ENGINE = Memory",
    rows,
  );
  const mapping = {
    id: "mail",
    match: { type: "email" },
    tags: [{ type: "column", column: "plan" }],
  };
  const figures = { rows: 3, matched: 1, unmatched: 2, ambiguous: 0, users: 1, rejected: 0 };
  expect(await registerAndLoad(stores, "dw.plans", mapping)).toMatchObject(figures);
  expect(await holdersOf("plan")).toEqual(["s1"]);
});
