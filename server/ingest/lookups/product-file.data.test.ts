// The Complete Journey's purchases name their products only by number. The copy has no list of products, so the test
// writes one that files each product under a category by a digest of its number.
import { hash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startCorral } from "#testing/bin";
import { useDirectories } from "#testing/directory";
import { startTestServer } from "#testing/server";
import { bundleCli } from "../../launcher/bundle.mjs";

const CATEGORIES = 120;
const directories = useDirectories();
let server;

beforeAll(async () => {
  await bundleCli();
  server = await startTestServer();
});
afterAll(() => server.close());

async function corral(...args) {
  const env = { CORRAL_URL: server.url, CORRAL_API_KEY: server.adminKey };
  const { code, stdout, stderr } = await startCorral(args, env).ended;
  expect(code, stderr).toBe(0);
  return stdout;
}

const categoryOf = (product) =>
  `Aisle ${hash("md5", product, "buffer").readUInt32LE() % CATEGORIES}`;

test("households that bought from a category that only a product file knows", async () => {
  const path = join(process.env.CORRAL_TEST_DATA, "completejourney/transactions_sample.csv");
  const purchases = parse(readFileSync(path), { columns: true });
  const columns = ["--id", "household_id", "--time", "transaction_timestamp"];
  await corral("import", "events", path, ...columns, "--event-name", "purchase");

  // A row for each purchase, so that most keys repeat.
  const file = join(directories(), "products.csv");
  const lines = purchases.map(({ product_id }) => `${product_id},${categoryOf(product_id)}`);
  writeFileSync(file, ["product_id,category", ...lines].join("\n"));
  const options = ["--name", "products", "--key", "product_id", "--json"];
  expect(JSON.parse(await corral("import", "lookup", file, ...options))).toMatchObject({
    rows: 75_000,
    keys: new Set(lines).size,
  });

  const named = { property: "product_id", lookup: { table: "products", column: "category" } };
  const purchasesIn = (category) =>
    purchases.filter(({ product_id }) => categoryOf(product_id) === category);
  const buyersOf = (category) => new Set(purchasesIn(category).map((own) => own.household_id));
  const root = { type: "event", event: "purchase", where: [{ ...named, in: ["Aisle 7"] }] };
  await corral("audience", "save", "Aisle 7", JSON.stringify({ version: 1, root }));
  const exported = (await corral("export", "Aisle 7")).trimEnd().split("\n");
  expect(exported.length).toBeGreaterThan(100);
  expect(exported.sort()).toEqual([...buyersOf("Aisle 7")].sort());

  const { series } = await server.trpc.analyses.trend.query({
    event: "purchase",
    interval: "month",
    to: "2018-02-01",
    breakdown: named,
  });
  expect(series).toHaveLength(10);
  for (const { value, total } of series)
    expect(total).toMatchObject({ events: purchasesIn(value).length, users: buyersOf(value).size });
});
