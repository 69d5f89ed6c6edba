import { afterAll, beforeAll, expect, test } from "vitest";
import { startEngine } from "#platform/warehouse/embedded/supervisor";
import { raw } from "#platform/warehouse/sql";
import { useDirectories } from "#testing/directory";
import { startTestServer } from "#testing/server";
import { resultOf } from "#testing/stores";
import {
  createTable,
  definitionOf,
  LONG,
  longRows,
  people,
  TAGS,
  valuesOf,
  WIDE,
} from "#testing/warehouse-tables";
import { listSources } from "../source-records/read";
import { listTables } from "./browse";

const newDirectory = useDirectories();
const cityOnly = { tags: [{ type: "column", column: "city" }] };
let engine;
let server;

beforeAll(async () => {
  engine = await startEngine({ directory: newDirectory() });
  server = await startTestServer({ clickhouseUrl: engine.url });
  const { home } = server.stores.warehouse;
  await createTable(home, "dw.people", WIDE, people);
  await createTable(home, "dw.traits", LONG, longRows);
  await createTable(
    home,
    "marts.odd",
    "(user_id UInt64, email String, point Tuple(Int8, Int8), ratio Float32, traits Map(UInt8, Date)) ENGINE = Memory",
    [
      {
        user_id: 1,
        email: "a@example.com",
        point: [1, 2],
        ratio: 0.5,
        traits: { 3: "2024-01-02" },
      },
    ],
  );
  for (const table of ["stamps", "dictionary", "postings"]) {
    await createTable(home, `other_workspace.${table}`, "(id String) ENGINE = Memory");
  }
});
afterAll(async () => {
  await server.close();
  await engine.stop();
});

const call = async (...request) => (await server.rest(...request)).json();

test("tables can be listed, searched and previewed", async () => {
  expect(await call("GET", "/warehouse/tables")).toMatchObject({
    databases: ["dw", "marts"],
    tables: [
      { table: "people", rows: 700, engine: "MergeTree" },
      { table: "traits" },
      { table: "odd" },
    ],
    more: false,
  });
  expect(await call("GET", "/warehouse/tables?database=dw&limit=1")).toMatchObject({
    tables: [{ table: "people" }],
    more: true,
  });
  expect(await call("GET", "/warehouse/tables?search=W.TR")).toMatchObject({
    tables: [{ table: "traits" }],
  });
  expect(await call("GET", "/warehouse/tables/marts/odd")).toMatchObject({
    columns: [
      { name: "user_id", shape: "value", kind: "number", likelyId: true },
      { name: "email", kind: null, likelyIdentifier: "email" },
      { name: "point", shape: "unsupported" },
      { name: "ratio", canBeId: false },
      { name: "traits", shape: "map", kind: "date" },
    ],
    rows: [["1", "a@example.com", "", "0.5", "{3:'2024-01-02'}"]],
  });
  expect(await call("GET", "/warehouse/tables/marts/odd/keys?column=traits")).toEqual({
    keys: ["3"],
  });
  expect(await call("GET", "/warehouse/tables/dw/traits/keys?column=tag")).toEqual({
    keys: TAGS.toSorted(),
  });
});

test.each([
  "corral.dictionary",
  "system.users",
  "INFORMATION_SCHEMA.TABLES",
  "other_workspace.dictionary",
  "dw.missing",
])("%s can be neither read nor registered", async (table) => {
  const path = `/warehouse/tables/${table.replace(".", "/")}`;
  const refusal = { status: 404, code: "source.unknownTable" };
  expect(await call("GET", path)).toMatchObject(refusal);
  expect(await call("GET", `${path}/keys?column=id`)).toMatchObject(refusal);
  expect(await call("POST", "/sources", definitionOf(table, {}))).toMatchObject(refusal);
});

test.each([
  ["source.unknownColumn", { id: "nope" }],
  ["source.wrongType", { id: "ratio" }],
  ["source.wrongType", { tags: [{ type: "column", column: "point" }] }],
  ["source.wrongType", { tags: [{ type: "map", column: "email" }] }],
  [
    "source.duplicateTag",
    { tags: ["email", "ratio"].map((column) => ({ type: "column", column, tag: "same" })) },
  ],
  ["identifier.unknownType", { identifiers: [{ type: "fax", column: "email" }] }],
])("%s refuses the mapping %j at once", async (code, mapping) => {
  const definition = definitionOf("marts.odd", { id: "user_id", ...mapping });
  expect(await call("POST", "/sources", definition)).toMatchObject({ status: 422, code });
});

test("a source is registered, loaded with a lesser key, edited and removed, and its tag stays", async () => {
  const definition = { ...definitionOf("dw.people", cityOnly), name: "People" };
  const { id } = await call("POST", "/sources", definition);
  expect(await call("POST", "/sources", { ...definition, name: "people" })).toMatchObject({
    status: 409,
  });

  const loader = { key: await server.keyWith(["imports:write", "jobs:read"]) };
  expect(await call("GET", "/warehouse/tables", undefined, loader)).toMatchObject({ status: 403 });
  expect(await call("PUT", "/sources/People", definition, loader)).toMatchObject({ status: 403 });
  const { jobId } = await call("POST", "/sources/People/loads", {}, loader);
  await call("GET", `/jobs/${jobId}?wait=60`);
  expect(await call("GET", "/sources")).toMatchObject({
    hasWarehouse: true,
    sources: [
      { id, ...definition, loadedAt: expect.any(String), lastLoad: { result: { users: 700 } } },
    ],
  });

  expect(await call("PUT", `/sources/${id}`, { ...definition, name: "Renamed" })).toMatchObject({
    id,
    name: "Renamed",
  });
  expect(await call("DELETE", "/sources/renamed")).toEqual({ id });
  expect(await call("GET", `/sources/${id}`)).toMatchObject({ status: 404 });
  expect((await call("GET", "/tags")).tags).toMatchObject([
    {
      key: "city",
      users: people.filter(({ city }) => city).length,
      source: { type: "warehouse", name: "dw.people", id },
    },
  ]);
  const entries = await server.stores.db.auditEntry.findMany({ where: { subjectId: id } });
  expect(entries.map(({ action }) => action).sort()).toEqual([
    "source.create",
    "source.delete",
    "source.load",
    "source.update",
  ]);
});

test("the newest partition is loaded only once its ready check passes", async () => {
  const { home } = server.stores.warehouse;
  const { origin: url, username: user, password } = new URL(engine.url);
  await call("POST", "/connections", {
    name: "own",
    settings: { type: "clickhouse", url, user },
    password,
  });
  const rows = [
    { id: "r1", day: "2024-03-04", stage: "old" },
    { id: "r1", day: "2024-03-05", stage: "new" },
  ];
  await createTable(home, "dw.daily", "(id String, day Date, stage String) ENGINE = Memory", rows);
  await createTable(home, "dw.done", "(day Date) ENGINE = Memory", [{ day: "2024-03-04" }]);
  const ready = {
    type: "query",
    connection: "own",
    query: "SELECT count() FROM dw.done WHERE day = {{latest}}",
  };
  await call("POST", "/sources", {
    name: "daily",
    origin: { type: "warehouse", database: "dw", table: "daily", latest: "day", ready },
    mapping: { type: "users", id: "id", tags: [{ type: "column", column: "stage" }] },
  });
  const load = async () => resultOf(server.stores, await call("POST", "/sources/daily/loads", {}));

  await expect(load()).rejects.toMatchObject({ code: "source.notReady" });
  await home.run(raw("INSERT INTO dw.done SELECT '2024-03-05'"));
  await load();
  expect(await valuesOf(server.stores, "stage")).toEqual({ new: 1 });
});

test("a view that cannot be read says why", async () => {
  await server.stores.warehouse.home.run(
    raw("CREATE VIEW dw.broken AS SELECT id, throwIf(vip, 'not today') AS flag FROM dw.people"),
  );
  expect(await call("GET", "/warehouse/tables/dw/broken")).toMatchObject({
    code: "source.unreadable",
    detail: expect.stringContaining("not today"),
  });
});

test("without CLICKHOUSE_URL the answer says what is needed", async () => {
  const embedded = {
    ...server.stores,
    settings: { ...server.stores.settings, clickhouseUrl: undefined },
  };
  expect(await listSources(embedded)).toMatchObject({ hasWarehouse: false });
  await expect(listTables(embedded, { search: "", limit: 1 })).rejects.toThrow("CLICKHOUSE_URL");
});
