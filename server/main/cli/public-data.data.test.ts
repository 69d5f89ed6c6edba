// The public data sets, through the command line. The figures are the ones published with the files.
import { hash } from "node:crypto";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { afterEach, beforeAll, beforeEach, expect, test } from "vitest";
import { startCorral } from "#testing/bin";
import { useDirectories } from "#testing/directory";
import { startTestServer } from "#testing/server";
import { bundleCli } from "../../launcher/bundle.mjs";

const pathOf = (name) => join(process.env.CORRAL_TEST_DATA, name);
const rowsOf = (name, delimiter) => parse(readFileSync(pathOf(name)), { columns: true, delimiter });
const rule = (root) => JSON.stringify({ version: 1, root });
const is = (tag, ...values) => ({ type: "tag", tag, in: values });
const directories = useDirectories();
let server;

beforeAll(bundleCli);
beforeEach(async () => {
  server = await startTestServer();
});
afterEach(() => server.close());

async function corral(...args) {
  const env = { CORRAL_URL: server.url, CORRAL_API_KEY: server.adminKey };
  const { code, stdout, stderr } = await startCorral([...args, "--json"], env).ended;
  expect(code, stderr).toBe(0);
  return JSON.parse(stdout);
}

const count = async (root) => (await corral("estimate", rule(root))).count;
const load = (name, ...options) => corral("import", "users", pathOf(name), ...options);

async function pull(audience) {
  const { url } = await corral("export", audience, "--link");
  return (await (await fetch(url)).text()).trimEnd().split("\n").sort();
}

test("bank-full.csv", async () => {
  expect(await load("bank-full.csv", "--row-ids")).toMatchObject({ users: 45_211, rejected: 0 });
  const savers = {
    type: "except",
    include: {
      type: "and",
      children: [is("job", "student", "retired"), { type: "range", tag: "balance", gte: 1000 }],
    },
    exclude: is("loan", "yes"),
  };
  expect(await corral("audience", "save", "Savers", rule(savers))).toMatchObject({ count: 1236 });
  const expected = rowsOf("bank-full.csv", ";").flatMap(({ job, balance, loan }, index) =>
    ["student", "retired"].includes(job) && Number(balance) >= 1000 && loan !== "yes"
      ? String(index + 1)
      : [],
  );
  expect(await pull("Savers")).toEqual(expected.sort());

  expect((await corral("audience", "save", "Yes", rule(is("y", "yes")))).count).toBe(5289);
  const { rows } = await corral("tgi", "Yes", "--tag", "job", "--tag", "poutcome");
  expect(rows.find(({ value }) => value === "student")).toMatchObject({
    count: 269,
    baselineCount: 938,
    tgi: expect.closeTo(245.1, 1),
  });
  expect(rows.find(({ value }) => value === "success")).toMatchObject({
    count: 978,
    baselineCount: 1511,
    tgi: expect.closeTo(553.3, 1),
  });

  const yes = rowsOf("bank-full.csv", ";").flatMap(({ y }, index) =>
    y === "yes" ? String(index + 1) : [],
  );
  const seed = new Set(yes.filter((id) => hash("md5", id, "buffer")[0] < 128));
  const hidden = new Set(yes.filter((id) => !seed.has(id)));
  const list = join(directories(), "seed.txt");
  writeFileSync(list, [...seed].join("\n"));
  await corral("import", "list", list, "--name", "Seed");
  const size = String(hidden.size);
  await corral("lookalike", "Seed", "--size", size, "--name", "Alike", "--exclude-tag", "y");
  const alike = await pull("Alike");
  expect(alike).toHaveLength(hidden.size);
  expect(alike.filter((id) => seed.has(id))).toEqual([]);
  const baseRate = hidden.size / (45_211 - seed.size);
  expect(alike.filter((id) => hidden.has(id)).length / hidden.size).toBeGreaterThan(5 * baseRate);
});

test("Telco-Customer-Churn.csv", async () => {
  const name = "Telco-Customer-Churn.csv";
  expect(await load(name, "--id", "customerID")).toMatchObject({ users: 7043, rejected: 0 });
  expect((await corral("tags")).tags.find(({ key }) => key === "TotalCharges")).toMatchObject({
    kind: "number",
    users: 7043 - 11,
  });
  const [churned, monthly] = [is("Churn", "Yes"), is("Contract", "Month-to-month")];
  expect([await count(churned), await count(monthly)]).toEqual([1869, 3875]);

  const both = rule({ type: "and", children: [churned, monthly] });
  expect((await corral("audience", "save", "Both", both)).count).toBe(1655);
  const expected = rowsOf(name, ",")
    .filter(({ Churn, Contract }) => Churn === "Yes" && Contract === "Month-to-month")
    .map(({ customerID }) => customerID);
  expect(await pull("Both")).toEqual(expected.sort());
});

test("marketing_campaign.csv has tabs, day-first dates and a user 0", async () => {
  const name = "marketing_campaign.csv";
  expect(await load(name, "--id", "ID")).toMatchObject({ users: 2240, rejected: 0 });
  expect(await count(is("Response", 1))).toBe(334);
  expect(await count({ type: "not", child: { type: "has", tag: "Income" } })).toBe(24);
  expect(
    await count({ type: "range", tag: "Dt_Customer", gte: "2013-03-01", lt: "2013-04-01" }),
  ).toBe(rowsOf(name, "\t").filter((row) => row.Dt_Customer.endsWith("-03-2013")).length);
});

test("marketing_campaign.xlsx gives the same tags as the CSV", async () => {
  async function everyValue() {
    const { tags } = await corral("tags");
    const valuesOf = async (key) =>
      (await server.rest("GET", `/tags/${key}/values?limit=1000`)).json();
    return Promise.all(
      tags.map(async ({ key, kind, users }) => [key, kind, users, (await valuesOf(key)).values]),
    );
  }
  await load("marketing_campaign.csv", "--id", "ID");
  const fromCsv = await everyValue();
  expect(fromCsv.filter(([, , , values]) => values.length > 0)).toHaveLength(28);
  expect(await corral("import", "rollback")).toMatchObject({ removedUsers: 2240 });

  const figures = { users: 2240, newUsers: 2240, rejected: 0 };
  expect(await load("marketing_campaign.xlsx", "--id", "ID", "--dry-run")).toMatchObject(figures);
  expect(await load("marketing_campaign.xlsx", "--id", "ID")).toMatchObject(figures);
  expect(await everyValue()).toEqual(fromCsv);
});

test("completejourney has 801 households with demographics, and their campaigns and redemptions", async () => {
  const name = "completejourney/demographics.csv";
  expect(await load(name, "--id", "household_id")).toMatchObject({ users: 801, rejected: 0 });
  expect(await count(is("marital_status", "Married"))).toBe(
    rowsOf(name, ",").filter((row) => row.marital_status === "Married").length,
  );

  const householdsIn = (file, campaign) =>
    new Set(
      rowsOf(file, ",").flatMap((row) => (row.campaign_id === campaign ? row.household_id : [])),
    ).size;
  const [sent, redeemed] = ["campaigns", "coupon_redemptions"].map(
    (file) => `completejourney/${file}.csv`,
  );
  const reached = new Set(rowsOf(sent, ",").map(({ household_id }) => household_id));
  const columns = ["--id", "household_id"];
  expect(await corral("import", "list", pathOf(sent), ...columns, "--name", "Sent")).toMatchObject({
    rows: rowsOf(sent, ",").length,
    count: rowsOf(name, ",").filter(({ household_id }) => reached.has(household_id)).length,
  });
  const asEvents = ["--time", "redemption_date", "--event-name", "redeem"];
  await corral("import", "events", pathOf(redeemed), ...columns, ...asEvents);
  const where = [{ property: "campaign_id", in: [18] }];
  expect(await count({ type: "event", event: "redeem", where })).toBe(householdsIn(redeemed, "18"));
});

test("completejourney's purchases give the published buyers, baskets and spend", async () => {
  await load("completejourney/demographics.csv", "--id", "household_id");
  const loadPurchases = () =>
    corral(
      "import",
      "events",
      pathOf("completejourney/transactions_sample.csv"),
      "--id",
      "household_id",
      "--time",
      "transaction_timestamp",
      "--event-name",
      "purchase",
    );
  expect(await loadPurchases()).toMatchObject({ rows: 75_000, events: 75_000, users: 2377 });
  expect(await loadPurchases()).toMatchObject({ events: 0 });

  const bought = (measure, gte) => ({ type: "event", event: "purchase", measure, gte });
  const spenders = bought({ sum: "sales_value" }, 250);
  expect(await count(bought())).toBe(2377);
  expect(await count(bought({ distinct: "basket_id" }, 50))).toBe(159);
  expect(await count(spenders)).toBe(195);
  expect(await count({ type: "and", children: [spenders, is("marital_status", "Married")] })).toBe(
    71,
  );
});

test("online-retail-2010-12-01.csv as events keeps every line that has a customer", async () => {
  const name = "online-retail-2010-12-01.csv";
  const columns = ["--id", "CustomerID", "--time", "InvoiceDate", "--event-name", "order"];
  expect(await corral("import", "events", pathOf(name), ...columns)).toMatchObject({
    rows: 3108,
    rejected: 1140,
    events: 3108 - 1140,
    users: 98,
  });
  const { events } = await (await server.rest("GET", "/users/17850/events?limit=1000")).json();
  const lines = rowsOf(name, ",").filter(({ CustomerID }) => CustomerID === "17850.0");
  expect(
    events
      .map(({ time, properties }) => [time, properties.Description, Number(properties.UnitPrice)])
      .sort(),
  ).toEqual(
    lines
      .map((line) => [
        new Date(`${line.InvoiceDate}Z`).toISOString(),
        line.Description.trim(),
        Number(line.UnitPrice),
      ])
      .sort(),
  );
});

test("hillstrom.csv keeps equal rows as separate users, and gives the published lift", async () => {
  expect(await load("hillstrom.csv", "--row-ids")).toMatchObject({ users: 64_000 });
  const [treatment, control] = ["Mens E-Mail", "No E-Mail"];
  for (const name of [treatment, control])
    await corral("audience", "save", name, rule(is("segment", name)));
  const lift = await corral(
    "lift",
    "--treatment",
    treatment,
    "--control",
    control,
    "--outcome",
    rule(is("conversion", 1)),
  );
  expect(lift).toMatchObject({
    treatment: { size: 21_307, converted: 267 },
    control: { size: 21_306, converted: 122 },
    difference: expect.closeTo(0.006805, 6),
    low: expect.closeTo(0.005014, 6),
    high: expect.closeTo(0.008641, 6),
  });
  expect(lift.p.toPrecision(3)).toBe("1.52e-13");
});

test("online-retail-2010-12-01.csv has IDs with a zero fraction, and rows with none", async () => {
  expect(await load("online-retail-2010-12-01.csv", "--id", "CustomerID")).toMatchObject({
    rows: 3108,
    rejected: 1140,
    users: 98,
  });
  await corral("audience", "save", "All", rule({ type: "all" }));
  expect(await pull("All")).toContain("17850");
});

test("each file of csv-spectrum gives the cells of its JSON", async () => {
  const names = readdirSync(pathOf("csv-spectrum/csvs"));
  expect(names).not.toEqual([]);
  for (const name of names) {
    const json = pathOf(`csv-spectrum/json/${name.replace(/csv$/, "json")}`);
    const records = JSON.parse(readFileSync(json, "utf8"));
    const columns = Object.keys(records[0]);
    const asText = columns.flatMap((column) => ["--kind", `${column}=choice`]);
    await load(`csv-spectrum/csvs/${name}`, "--row-ids", "--same-rows", "--replace", ...asText);
    for (const column of columns) {
      const { values } = await (await server.rest("GET", `/tags/${column}/values`)).json();
      const cells = values.flatMap(({ value, count }) => Array(count).fill(value));
      const expected = records.map((record) => record[column].trim()).filter(Boolean);
      expect(cells.sort(), `${name}: ${column}`).toEqual(expected.sort());
    }
  }
});
