import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from "vitest";
import { editWorkspace } from "#admin/workspace/settings";
import { systemActor } from "#kernel/actor/actor";
import { saveAudience } from "#library/audiences/save";
import { startEngine } from "#platform/warehouse/embedded/supervisor";
import { raw, render } from "#platform/warehouse/sql";
import { useDirectories } from "#testing/directory";
import { packageLines } from "#testing/packages";
import { openTestStores } from "#testing/stores";
import {
  createTable,
  definitionOf,
  expectPeople,
  insertRows,
  LONG,
  longRows,
  people,
  registerAndLoad,
  reload,
  TAGS,
  tally,
  valuesOf,
  WIDE,
} from "#testing/warehouse-tables";
import { deleteSource } from "./delete";
import { startSourceLoad } from "./job";
import { saveSource } from "./save";

const newDirectory = useDirectories();
let engine;
let stores;
let home;

beforeAll(async () => {
  engine = await startEngine({ directory: newDirectory() });
  stores = await openTestStores({ clickhouseUrl: engine.url, bucketShift: 7 });
  home = stores.warehouse.home;
  await editWorkspace(stores, systemActor, { timeZone: "Asia/Shanghai" });
});
afterEach(() => vi.restoreAllMocks());
afterAll(async () => {
  await stores.close();
  await engine.stop();
});

const column = (name, tag = name) => ({ type: "column", column: name, tag });
const long = (prefix) => ({ type: "long", column: "tag", valueColumn: "value", prefix });
const table = (name, columns, rows, engine = "MergeTree ORDER BY tuple()") =>
  createTable(home, `dw.${name}`, `(${columns}) ENGINE = ${engine}`, rows);
const load = (name, mapping, origin?) => registerAndLoad(stores, `dw.${name}`, mapping, origin);
const findTag = async (key) => (await stores.catalog.read()).findTag(key);

describe("the same people give the same tags", () => {
  test("from a wide table with an Array column", async () => {
    await createTable(home, "dw.wide", WIDE, people);
    const tags = TAGS.map((tag) => column(tag, `wide ${tag}`));

    expect(await load("wide", { tags }, { rowsPerChunk: 200 })).toMatchObject({
      users: 700,
      rejected: 0,
      warnings: [],
    });
    await expectPeople(stores, "wide ");
    const { id } = await stores.db.source.findFirstOrThrow({ where: { name: "dw.wide" } });
    expect((await findTag("wide city")).source).toEqual({ type: "warehouse", name: "dw.wide", id });
  });

  test("from a long table with repeated rows, and keys in several spellings", async () => {
    const repeats = longRows
      .slice(0, 50)
      .map((row) => ({ ...row, tag: ` ${row.tag.toUpperCase()}` }));
    await createTable(home, "dw.long", LONG, [
      ...longRows,
      ...repeats,
      { id: "p1", tag: "", value: "x" },
    ]);

    expect(await load("long", { tags: [long("long ")] }, { rowsPerChunk: 1000 })).toMatchObject({
      users: 700,
      tags: { length: 5 },
      warnings: [{ code: "source.namelessValues", params: { values: 1 } }],
    });
    await expectPeople(stores, "long ");
  });

  test("from Map columns", async () => {
    const rows = people.map(({ id, city, spend, vip, joined, likes }) => ({
      id,
      texts: { city, joined, vip: String(vip), secret: "x" },
      numbers: spend === null ? {} : { spend },
      lists: { likes },
    }));
    await table(
      "maps",
      "id String, texts Map(LowCardinality(String), Nullable(String)), numbers Map(String, Float32), lists Map(String, Array(String))",
      rows,
    );
    const tags = ["texts", "numbers", "lists"].map((name) => ({
      type: "map",
      column: name,
      prefix: "map ",
    }));

    expect(await load("maps", { tags, skip: ["Map Secret"] })).toMatchObject({
      tags: { length: 5 },
    });
    await expectPeople(stores, "map ");
  });
});

test("each type keeps its exact values, under any column name", async () => {
  await table(
    "types",
    `id UInt64, "a.b \`c\`" Enum8('x, y' = 1), source FixedString(6), item Array(Nullable(UInt8)), big Int128,
     moment DateTime64(3, 'UTC'), old Date32, ratio Float64, zip String, count String, csv String, odd Array(String)`,
    [
      {
        id: "18446744073709551615",
        "a.b `c`": "x, y",
        source: "ab",
        item: [1, null, 2],
        big: "-12345678901234567890123",
        moment: "2024-03-01 16:30:00.000",
        old: "1950-06-01",
        ratio: 1e-7,
        zip: "10",
        count: "10",
        csv: "a;b",
        odd: ["|", "a\u001fb"],
      },
      {
        id: "18446744073709551614",
        "a.b `c`": "x, y",
        source: "abcdef",
        item: [],
        big: 0,
        moment: "1960-03-01 15:30:00.000",
        old: "2200-01-01",
        ratio: "nan",
        zip: "20",
        count: "1.500",
        csv: "",
        odd: [],
      },
    ],
  );
  const expected = {
    "a.b `c`": ["choice", { "x, y": 2 }],
    source: ["choice", { ab: 1, abcdef: 1 }],
    item: ["choice", { 1: 1, 2: 1 }],
    big: ["number", { "-12345678901234567890123": 1, 0: 1 }],
    moment: ["date", { "2024-03-02": 1, "1960-03-01": 1 }],
    old: ["date", { "1950-06-01": 1, "2200-01-01": 1 }],
    ratio: ["number", { "0.0000001": 1 }],
    zip: ["choice", { 10: 1, 20: 1 }],
    count: ["number", { 10: 1, 1.5: 1 }],
    csv: ["choice", { a: 1, b: 1 }],
    odd: ["choice", { "|": 1, "a\u001fb": 1 }],
  };
  const tags = Object.keys(expected).map((name) => ({
    ...column(name),
    separator: name === "csv" ? ";" : undefined,
  }));

  expect(await load("types", { tags, kinds: [{ tag: "count", kind: "number" }] })).toMatchObject({
    newUsers: 2,
  });
  for (const [key, kindAndValues] of Object.entries(expected)) {
    expect([(await findTag(key)).kind, await valuesOf(stores, key)], key).toEqual(kindAndValues);
  }
});

test("a user's rows pool their identifiers, and rows without an ID are rejected one by one", async () => {
  await table(
    "devices",
    "id Nullable(String), os Nullable(String), gaid String, phones Array(UInt64)",
    [
      { id: "d1", os: "android", gaid: "A|1", phones: [13800000001, 13800000002] },
      { id: " d1", os: null, gaid: "A2", phones: [] },
      { id: "d2", os: "android", gaid: "", phones: [13800000003] },
      { id: null, os: "ios", gaid: "B", phones: [] },
      { id: "", os: "other", gaid: "C", phones: [] },
    ],
  );
  const identifiers = [
    { type: "gaid", column: "gaid" },
    { type: "phone", column: "phones" },
  ];

  expect(await load("devices", { tags: [column("os")], identifiers, country: "CN" })).toMatchObject(
    { users: 2, rejected: 2 },
  );
  expect(await valuesOf(stores, "os")).toEqual({ android: 2 });
  await saveAudience(stores, systemActor, {
    name: "all",
    rule: { version: 1, root: { type: "all" } },
  });
  const linesOf = async (idType) =>
    (await packageLines(stores, { audience: "all", idType })).lines.sort();
  expect(await linesOf("gaid")).toEqual(["A2", "A|1"]);
  expect(await linesOf("phone")).toEqual(["13800000001", "13800000002", "13800000003"]);
});

test("rows that disagree are refused, unless the latest or the table's own engine settles it", async () => {
  const rows = [
    { id: "h1", day: "2024-01-01 00:00:00", level: 1 },
    { id: "h2", day: "2024-01-01 00:00:00", level: 7 },
    { id: "h1", day: "2024-01-02 00:00:00", level: 2 },
  ];
  const columns = "id String, day DateTime('Europe/Oslo'), level UInt8";
  const mapping = { tags: [column("level")] };
  for (const name of ["history", "daily"]) await table(name, columns, rows);
  await table("replacing", columns, rows.slice(0, 2), "ReplacingMergeTree(day) ORDER BY id");
  await home.run(raw("SYSTEM STOP MERGES dw.replacing"));
  await insertRows(home, "dw.replacing", rows.slice(2));

  await expect(load("history", mapping)).rejects.toMatchObject({
    code: "source.severalValues",
    params: { user: "h1", tag: "level" },
  });
  expect(await findTag("level")).toBeUndefined();
  await load("daily", mapping, { latest: "day" });
  expect(await valuesOf(stores, "level")).toEqual({ 2: 1 });
  await load("replacing", mapping);
  expect(await valuesOf(stores, "level")).toEqual({ 2: 1, 7: 1 });
});

test("spellings of one value agree, and a tag that takes one value goes on doing so", async () => {
  const rows = [
    ["s1", "tier", "Gold"],
    ["s1", "tier", "gold "],
    ["s1", "years", "30"],
    ["s1", "years", "NULL"],
  ].map(([id, tag, value]) => ({ id, tag, value }));
  await createTable(home, "dw.spelt", LONG, rows);
  expect(
    await load("spelt", { tags: [long("")], kinds: [{ tag: "yaers", kind: "number" }] }),
  ).toMatchObject({ warnings: [{ code: "source.absentTag", params: { tag: "yaers" } }] });
  expect(await findTag("tier")).toMatchObject({ multiple: false, valueCount: 1 });
  expect(await findTag("years")).toMatchObject({ kind: "number", valueCount: 1 });

  await insertRows(home, "dw.spelt", [{ id: "s1", tag: "tier", value: "silver" }]);
  await expect(reload(stores, "dw.spelt")).rejects.toMatchObject({ code: "source.severalValues" });
});

test("a tiny or infinite float costs no user their row, and taking over a tag is told", async () => {
  const scores = [1.2345678901234566e-25, 1e-50, "inf", null];
  const rows = scores.map((score, index) => ({ id: `f${index}`, score }));
  for (const name of ["scores", "rival"]) {
    await table(name, "id String, score Nullable(Float64)", rows);
  }
  const mapping = { tags: [column("score")] };
  expect(await load("scores", mapping)).toMatchObject({ users: 4, rejected: 0 });
  expect(await valuesOf(stores, "score")).toEqual({
    0: 1,
    [`0.${"0".repeat(24)}12345678901234`]: 1,
  });
  expect(await load("rival", mapping)).toMatchObject({
    warnings: [{ code: "source.takesOver", params: { tag: "score", table: "dw.scores" } }],
  });
});

test.each([
  [true, { z: 1 }, {}],
  [false, { z: 1, y: 1 }, { 6: 1 }],
])("with replace %s, a reload clears what has gone from the table", async (replace, kept, gone) => {
  const name = `dw.reloaded_${replace}`;
  const rowsOf = (...rows) => rows.map(([id, tag, value]) => ({ id, tag, value }));
  await createTable(
    home,
    name,
    LONG,
    rowsOf(["r1", "kept", "x"], ["r1", "gone", "5"], ["r2", "kept", "y"], ["r2", "gone", "6"]),
  );
  await registerAndLoad(stores, name, { tags: [long(`${replace} `)], replace });

  await createTable(home, name, LONG, rowsOf(["r1", "kept", "z"]));
  await reload(stores, name);

  expect(await valuesOf(stores, `${replace} kept`)).toEqual(kept);
  expect(await valuesOf(stores, `${replace} gone`)).toEqual(gone);
});

test.each([
  ["source.empty", "SELECT 'a' AS id, 'x' AS tag, 'y' AS value WHERE 0"],
  ["source.notText", "SELECT unhex('FF') AS id, 'x' AS tag, 'y' AS value"],
  ["source.duplicateTag", "SELECT 'a' AS id, 'ID' AS tag, 'y' AS value"],
  ["source.tooManyTags", "SELECT 'a' AS id, number AS tag, 'y' AS value FROM numbers(1500)"],
  ["source.tooManyTags", "SELECT 'b' AS id, number AS tag, 'y' AS value FROM numbers(200000)"],
])("%s is the answer to %s", async (code, select) => {
  await home.run(raw(`CREATE OR REPLACE VIEW dw.refused AS ${select}`));
  await stores.db.source.deleteMany({ where: { name: "dw.refused" } });
  await expect(load("refused", { tags: [long("")] })).rejects.toMatchObject({ code });
});

describe("between chunks", () => {
  const cities = tally(people.map(({ city }) => city));
  const mapping = { tags: [column("city", "chunked")] };

  beforeAll(async () => {
    await createTable(home, "dw.chunked", WIDE, people);
    await load("chunked", mapping, { rowsPerChunk: 200 });
  });

  /** Calls `act` with a count of the chunks that the real engine has copied so far. */
  function afterEachChunk(act) {
    const run = home.run.bind(home);
    let copied = 0;
    vi.spyOn(home, "run").mockImplementation(async (statement, options) => {
      await run(statement, options);
      if (/^INSERT INTO scratch_\d+_copy/.test(render(statement).text)) await act(++copied);
    });
    return () => copied;
  }

  test("a chunk that fails is read again, alone, and its first rows are not kept", async () => {
    const copied = afterEachChunk((chunk) => {
      if (chunk === 2) throw new Error("The connection broke");
    });
    expect(await reload(stores, "dw.chunked")).toMatchObject({ users: 700 });
    expect(copied()).toBe(5);
    expect(await valuesOf(stores, "chunked")).toEqual(cities);
  });

  test("a change to the table publishes nothing, even if it keeps the number of rows", async () => {
    afterEachChunk(async (chunk) => {
      if (chunk === 2)
        await createTable(
          home,
          "dw.chunked",
          WIDE,
          people.map((person) => ({ ...person, city: "Moved" })),
        );
    });
    await expect(reload(stores, "dw.chunked")).rejects.toMatchObject({
      code: "source.tableChanged",
    });
    expect(await valuesOf(stores, "chunked")).toEqual(cities);
  });

  test("a second load is refused, and an edit or a removal keeps the first from publishing", async () => {
    const edited = definitionOf("dw.chunked", { ...mapping, replace: false });
    for (const change of [
      () => saveSource(stores, systemActor, edited, "dw.chunked"),
      () => deleteSource(stores, systemActor, "dw.chunked"),
    ]) {
      let refusal;
      afterEachChunk(async (chunk) => {
        if (chunk > 1) return;
        refusal = await startSourceLoad(stores, systemActor, "dw.chunked").catch(
          ({ code }) => code,
        );
        await change();
      });
      await expect(reload(stores, "dw.chunked")).rejects.toMatchObject({
        code: "source.superseded",
      });
      expect(refusal).toBe("source.alreadyLoading");
      expect(await valuesOf(stores, "chunked")).toEqual(cities);
      vi.restoreAllMocks();
    }
  });
});
