import { afterAll, beforeAll, expect, test } from "vitest";
import { collect } from "#main/boot/collect";
import { sql } from "#platform/warehouse/sql";
import { importsOf } from "#testing/imports";
import { startTestServer } from "#testing/server";
import { importCsv, importEventsCsv } from "#testing/stores";

const PRODUCTS = [
  { sku: "00123", category: "Tea", price: 1234.5, launched: "2024-03-05", organic: true },
  { sku: "123", category: "Coffee", price: 8, launched: "2024-04-03", organic: false },
  { sku: "0", category: "Tea", price: 0.25, launched: "2024-12-25", organic: false },
  { sku: "7", category: "Café au lait", price: 20, launched: "2023-01-31", organic: true },
];
const CLEAN = [Object.keys(PRODUCTS[0]), ...PRODUCTS.map(Object.values)].join("\n");
const SOLD = [...PRODUCTS.map(({ sku }) => sku), "unlisted"];
const purchases = Array.from({ length: 90 }, (_, index) => ({
  user: `u${index % 37}`,
  sku: SOLD[((index * index) % 11) % SOLD.length],
}));

let server;
const { call, run, upload, count } = importsOf(() => server);

beforeAll(async () => {
  server = await startTestServer({ bucketShift: 4 });
  const lines = purchases.map(({ user, sku }) => `${user},2024-03-05,buy,${sku}`);
  await importEventsCsv(server.stores, ["id,time,event,sku", ...lines].join("\n"));
  // Products 7 and 123 have nothing to do with these users.
  await importCsv(server.stores, "id\n7\n123\n2");
  await run("/erasures", { ids: ["7", "123", "2"] });
});
afterAll(() => server.close());

const load = async (content, options = {}) =>
  run("/imports/lookups", {
    uploadId: await upload(content),
    name: "products",
    key: "sku",
    ...options,
  });
const bought = (column, test, table = "products", event = "buy") => ({
  type: "event",
  event,
  where: [{ property: "sku", lookup: { table, column }, ...test }],
});
function buyersOf(keep) {
  const skus = PRODUCTS.filter(keep).map(({ sku }) => sku);
  return new Set(purchases.filter(({ sku }) => skus.includes(sku)).map(({ user }) => user)).size;
}
const codesOf = ({ warnings }) => warnings.map(({ code }) => code);

test.each([
  ["as a program writes it", CLEAN, {}, []],
  [
    "as a German spreadsheet saves it",
    Buffer.from(
      [
        "Artikelliste;;;;",
        " SKU ;category;price;launched;organic",
        `="00123";Tea;1.234,50;05.03.2024;yes`,
        ";;;;",
        "123.0; Coffee ;8,00;03.04.2024;no",
        "0;TEA;0,25;25.12.2024;no",
        ";Loose;1;01.01.2024;no",
        "7;Café au lait;20;31.01.2023;yes",
        "'00123;tea;1234,5;5.3.2024;Yes",
        "Total;;1.263,75;;",
      ].join("\r\n"),
      "latin1",
    ),
    { encoding: "windows-1252" },
    ["import.titleRows", "import.footer", "lookup.blankKeys", "lookup.repeatedRows"],
  ],
  [
    "without a header",
    CLEAN.replace(/.*\n/, ""),
    { columns: Object.keys(PRODUCTS[0]), dateOrder: "mdy" },
    [],
  ],
  [
    "whose dates have become a spreadsheet's numbers",
    CLEAN.replace(/\d{4}-\d\d-\d\d/g, (day) => Date.parse(day) / 86_400_000 + 25_569),
    {},
    [],
  ],
  ["as JSON", JSON.stringify(PRODUCTS), {}, []],
])("a product file %s gives the same audiences", async (_, content, options, warnings) => {
  const result = await load(content, options);
  expect(result.keys).toBe(PRODUCTS.length);
  expect(result.columns.map(({ type }) => type)).toEqual([
    "text",
    "text",
    "number",
    "date",
    "boolean",
  ]);
  expect(codesOf(result)).toEqual(warnings);
  for (const [column, test, keep] of [
    ["category", { in: ["tea"] }, ({ category }) => category === "Tea"],
    ["category", { in: ["Coffee"] }, ({ category }) => category === "Coffee"],
    ["category", { in: ["café au lait"] }, ({ sku }) => sku === "7"],
    ["price", { gt: 1234 }, ({ price }) => price > 1234],
    ["launched", { gte: "2024-04-01" }, ({ launched }) => launched >= "2024-04-01"],
    ["organic", { in: ["yes"] }, ({ organic }) => organic],
  ]) {
    expect(await count(bought(column, test)), column).toBe(buyersOf(keep));
  }
});

test.each([
  [
    "sku,category\na,Tea\nb,Tea\nA,Coffee",
    "Rows 2 and 4 both have the key “a”, but differ in “category”",
  ],
  ["sku,category\n1,Tea\n4.00638E+12,Coffee", "which a spreadsheet has rounded"],
  ["sku,category\n1,Tea\n2,Tea\n3,Tea, green\n4,Tea", "Row 4 has too many cells"],
  ["sku,category\n,Tea\nNULL,Coffee", "blank in every row"],
  ["sku,launched\n1,03/04/2024", "“launched”"],
  [`sku,text\n1,${"long ".repeat(900)}`, "“text” in row 2 is longer"],
  ["code,category\n1,Tea", "“sku”"],
  ["sku,Size,size\n1,2,3", "“size”"],
])(
  "a file that cannot be trusted is refused with its cause, and the table stays: %#",
  async (content, cause) => {
    await expect(load(content)).rejects.toThrow(cause);
    expect(await count(bought("price", { gt: 0 }))).toBe(buyersOf(() => true));
  },
);

test("keys that lost their zeros are told of, and do not replace those that have them", async () => {
  await load("sku,category\n00123,Tea\n0456,Tea", { name: "teas" });
  const stripped = "sku,category\n123,Tea\n456,Tea";
  await expect(load(stripped, { name: "teas" })).rejects.toThrow("2 keys of “teas”");
  expect(codesOf(await load(stripped, { name: "teas", force: true }))).toEqual([
    "lookup.nearMisses",
  ]);
  const rule = { version: 1, root: bought("category", { in: ["Tea"] }, "teas") };
  expect(codesOf(await call("POST", "/estimate", { rule }))).toEqual(["lookup.nearMisses"]);
  expect(codesOf(await load("sku,category\nx,Tea", { name: "teas" }))).toEqual([
    "lookup.noMatches",
  ]);
});

test("lists, stray cells and baskets of keys are looked up item by item", async () => {
  const baskets = ["g1,a|b", "g2,b|c|e", "g3,c", "g3,A"].map((row) => `${row},2024-03-05,wish`);
  await importEventsCsv(server.stores, ["id,sku,time,event", ...baskets].join("\n"), {
    multi: ["sku"],
  });
  const rows = ["a,x|y,1", "b,Y,2", "c,,3", "d,z,4", "e,z,on request"];
  const result = await load(["sku,labels,price", ...rows].join("\n"), {
    name: "gifts",
    multi: ["labels"],
  });
  expect(result.warnings).toMatchObject([{ code: "lookup.strayCells", params: { cells: 1 } }]);
  expect(await count(bought("price", { gte: 3 }, "gifts", "wish"))).toBe(2);
  const lookup = { table: "gifts", column: "labels" };
  const { series } = await call("POST", "/analyses/top-values", {
    event: "wish",
    property: "sku",
    lookup,
  });
  expect(series[0].rows).toMatchObject([
    { value: "Y", events: 3, users: 3 },
    { value: "x", events: 2, users: 2 },
    { value: "z", events: 1, users: 1 },
  ]);
});

test("a table in use follows a new file, keeps its column, and is freed once it is deleted", async () => {
  const root = bought("category", { in: ["Tea"] });
  await call("POST", "/audiences", { name: "Tea", rule: { version: 1, root } });
  await load(CLEAN.replace("Coffee", "Tea"));
  expect(await count({ type: "audience", audience: "Tea" })).toBe(
    buyersOf(({ sku }) => sku !== "7"),
  );
  await expect(load(CLEAN, { skip: ["category"] })).rejects.toThrow("no column “category”");
  await expect(call("DELETE", "/imports/lookups/products")).rejects.toThrow("“Tea”");

  await call("DELETE", "/imports/lookups/teas");
  await call("DELETE", "/imports/lookups/gifts");
  expect((await call("GET", "/imports/lookups")).lookups).toMatchObject([
    { name: "products", rows: 4 },
  ]);
  await collect(server.stores, new Date(Date.now() + 3_600_000));
  const copies = sql`system.tables WHERE database = currentDatabase() AND startsWith(name, 'copy_')`;
  expect(await server.stores.warehouse.home.countRows(copies)).toBe(1);
});
