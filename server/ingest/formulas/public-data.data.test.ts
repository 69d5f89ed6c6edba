// Formula tags and RFM on public data, against plain arithmetic in whole cents.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { stringify } from "csv-stringify/sync";
import { groupBy, sumBy } from "es-toolkit";
import { afterEach, beforeEach, expect, test } from "vitest";
import { importsOf } from "#testing/imports";
import { packageLines } from "#testing/packages";
import { expectedRfm, foundRfm } from "#testing/rfm";
import { startTestServer } from "#testing/server";
import { importEventsCsv, resultOf } from "#testing/stores";

const read = (name) => readFileSync(join(process.env.CORRAL_TEST_DATA, name));
const cents = (text) => Math.round(100 * Number(text));
const dayOf = (time) => Date.parse(time.slice(0, 10));
let server;
const { call, run } = importsOf(() => server);

beforeEach(async () => {
  server = await startTestServer();
});
afterEach(() => server.close());

async function membersOf(root) {
  await call("POST", "/audiences", { name: "Members", rule: { version: 1, root } });
  return (await packageLines(server.stores, { audience: "Members" })).lines.sort();
}

async function expectRfm(rfm, buyers) {
  const { jobIds } = await call("POST", "/rfm", { key: "rfm", ...rfm });
  for (const jobId of jobIds) await resultOf(server.stores, { jobId });
  expect(foundRfm(await call("GET", "/rfm/rfm"))).toEqual(expectedRfm(buyers));
  expect(foundRfm(await call("GET", "/rfm/rfm?leastMonetary=5"))).toEqual(expectedRfm(buyers, 5));
}

test("completejourney: spend halved against the quarter before, and RFM", async () => {
  const file = read("completejourney/transactions_sample.csv");
  await importEventsCsv(server.stores, file, {
    id: "household_id",
    time: "transaction_timestamp",
    eventName: "purchase",
  });
  const households = Object.entries(
    groupBy(parse(file, { columns: true }), (line: Record<string, string>) => line.household_id),
  );
  const spendOf = (lines) => sumBy(lines, ({ sales_value }) => cents(sales_value));

  const windows = ["2017-07-01..2017-09-30", "2017-10-01..2017-12-31"];
  const definition = { event: "purchase", aggregate: "sum", property: "sales_value", windows };
  await run("/behaviour-tags", { key: "spend", definition });
  const expression = `spend['${windows[1]}'] / spend['${windows[0]}'] <= 0.5`;
  await run("/formula-tags", { key: "halved", definition: { expression } });
  const halved = households.filter(([, lines]) => {
    const [before, after] = [/^2017-0[789]/, /^2017-1/].map((quarter) =>
      spendOf(lines.filter((line) => quarter.test(line.transaction_timestamp))),
    );
    return before > 0 && 2 * after <= before;
  });
  expect(halved.length).toBeGreaterThan(100);
  expect(await membersOf({ type: "tag", tag: "halved", in: [true] })).toEqual(
    halved.map(([id]) => id).sort(),
  );

  await expectRfm(
    { event: "purchase", amount: "sales_value", order: "basket_id" },
    households.map(([, lines]) => ({
      day: Math.max(...lines.map((line) => dayOf(line.transaction_timestamp))),
      orders: new Set(lines.map((line) => line.basket_id)).size,
      spend: spendOf(lines),
    })),
  );
});

test("online retail: returns over a third of what they buy, and RFM", async () => {
  // The file has no column for a line's total, so one is added. A return is a line with a negative quantity.
  const lines = (
    parse(read("online-retail-2010-12-01.csv"), { columns: true }) as Record<string, string>[]
  )
    .filter(({ CustomerID }) => CustomerID)
    .map((line) => ({
      ...line,
      Total: ((Number(line.Quantity) * cents(line.UnitPrice)) / 100).toFixed(2),
    }));
  await importEventsCsv(server.stores, stringify(lines, { header: true }), {
    id: "CustomerID",
    time: "InvoiceDate",
    eventName: "order",
  });
  const customers = Object.entries(groupBy(lines, (line) => String(Number(line.CustomerID)))).map(
    ([id, own]) => {
      const bought = own.filter(({ Quantity }) => Number(Quantity) > 0);
      const spend = sumBy(bought, ({ Total }) => cents(Total));
      return { id, bought, spend, returned: spend - sumBy(own, ({ Total }) => cents(Total)) };
    },
  );

  const totalOf = (bound) => ({
    event: "order",
    where: [{ property: "Quantity", ...bound }],
    aggregate: "sum",
    property: "Total",
  });
  await run("/behaviour-tags", { key: "bought", definition: totalOf({ gt: 0 }) });
  await run("/behaviour-tags", { key: "returned", definition: totalOf({ lt: 0 }) });
  await run("/formula-tags", { key: "share", definition: { expression: "-returned / bought" } });
  await run("/formula-tags", {
    key: "often",
    definition: { expression: "-returned > bought / 3" },
  });
  const idsOf = (test) =>
    customers
      .filter(test)
      .map(({ id }) => id)
      .sort();
  // In this one day, those who return that much have bought nothing, and so have no share.
  const often = idsOf(({ spend, returned }) => 3 * returned > spend);
  expect(often.length).toBeGreaterThan(0);
  expect(await membersOf({ type: "tag", tag: "often", in: [true] })).toEqual(often);
  const some = idsOf(({ spend, returned }) => spend > 0 && 100 * returned > spend);
  expect(some.length).toBeGreaterThan(0);
  expect(await membersOf({ type: "range", tag: "share", gt: 0.01 })).toEqual(some);

  await expectRfm(
    {
      event: "order",
      where: [{ property: "Quantity", gt: 0 }],
      amount: "Total",
      order: "InvoiceNo",
    },
    customers
      .filter(({ bought }) => bought.length > 0)
      .map(({ bought, spend }) => ({
        day: Math.max(...bought.map(({ InvoiceDate }) => dayOf(InvoiceDate))),
        orders: new Set(bought.map(({ InvoiceNo }) => InvoiceNo)).size,
        spend,
      })),
  );
});
