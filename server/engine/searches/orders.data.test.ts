// Everyday audiences on real orders, each against a plain calculation on the file's rows.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { stringify } from "csv-stringify/sync";
import { groupBy, sumBy } from "es-toolkit";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { countRule } from "#engine/counts/count-rules";
import { packageLines } from "#testing/packages";
import { startTestServer } from "#testing/server";
import { importCsv, importEventsCsv, resultOf } from "#testing/stores";

const DAY_MS = 86_400_000;
const textOf = (name) => readFileSync(join(process.env.CORRAL_TEST_DATA, name), "utf8");
const cents = (amount) => Math.round(Number(amount) * 100);
const ruleOf = (root) => ({ version: 1, root });

function useWorkspace(load) {
  let server;
  beforeAll(async () => {
    server = await startTestServer();
    await load(server);
  });
  afterAll(() => server.close());
  return {
    given: () => server,
    async membersOf(root) {
      await server.trpc.audiences.save.mutate({ name: "found", rule: ruleOf(root) });
      return (await packageLines(server.stores, { audience: "found" })).lines.sort();
    },
  };
}

/** The keys of the entries that pass. There must be some, and not all. */
function keysWhere(entries, passes) {
  const keys = Object.keys(entries).filter((key) => passes(entries[key], key));
  expect(keys.length).toBeGreaterThan(0);
  expect(keys.length).toBeLessThan(Object.keys(entries).length);
  return keys.sort();
}

describe("the Complete Journey", () => {
  const file = textOf("completejourney/transactions_sample.csv");
  const rows = parse(file, { columns: true }).map((row) => ({
    ...row,
    time: Date.parse(row.transaction_timestamp),
  }));
  const bought = groupBy(rows, (row) => row.household_id);
  const people = textOf("completejourney/demographics.csv");
  const known = Object.fromEntries(
    parse(people, { columns: true }).map((row) => [row.household_id, row]),
  );
  const redeemed = parse(textOf("completejourney/coupon_redemptions.csv"), { columns: true });
  const spend = (id) => sumBy(bought[id] ?? [], (row) => cents(row.sales_value));
  const at = (extreme, own) =>
    own.filter(({ time }) => time === extreme(...own.map((row) => row.time)));
  const purchase = { type: "event", event: "purchase" };

  const { given, membersOf } = useWorkspace(async ({ stores, trpc }) => {
    const id = "household_id";
    await importCsv(stores, people, { id });
    const fromFile = { id, event: undefined };
    await importEventsCsv(stores, file, {
      ...fromFile,
      time: "transaction_timestamp",
      eventName: "purchase",
    });
    await importEventsCsv(stores, textOf("completejourney/coupon_redemptions.csv"), {
      ...fromFile,
      time: "redemption_date",
      eventName: "redeem",
    });
    const firsts = Object.entries(bought).map(([key, own]) => [
      key,
      at(Math.min, own)[0].transaction_timestamp.slice(0, 10),
    ]);
    await importCsv(stores, stringify([["id", "since"], ...firsts]));
    const definition = { event: "purchase", aggregate: "sum", property: "sales_value" };
    await resultOf(stores, await trpc.behaviours.create.mutate({ key: "spend", definition }));
  });

  test.each([
    [
      "the first purchase was over 10",
      { ...purchase, occurrence: "first", where: [{ property: "sales_value", gt: 10 }] },
      (own) => at(Math.min, own).some((row) => cents(row.sales_value) > 1000),
    ],
    [
      "the last purchase used a coupon",
      { ...purchase, occurrence: "last", where: [{ property: "coupon_disc", gt: 0 }] },
      (own) => at(Math.max, own).some((row) => cents(row.coupon_disc) > 0),
    ],
    [
      "the average is over 5",
      { ...purchase, measure: { average: "sales_value" }, gt: 5 },
      (own, id) => spend(id) > 500 * own.length,
    ],
    [
      "bought outside two stores",
      { ...purchase, where: [{ property: "store_id", notIn: [367, 406] }] },
      (own) => own.some((row) => !["367", "406"].includes(row.store_id)),
    ],
    [
      "redeemed a coupon and bought nothing within a week",
      {
        type: "sequence",
        steps: [{ event: "redeem" }],
        unless: { event: "purchase" },
        within: "7d",
      },
      (own, id) =>
        redeemed.some(({ household_id, redemption_date }) => {
          const start = Date.parse(redemption_date);
          return (
            household_id === id &&
            !own.some(({ time }) => time > start && time <= start + 7 * DAY_MS)
          );
        }),
    ],
  ])("%s", async (_, node, passes) => {
    expect(await membersOf({ type: "and", children: [purchase, node] })).toEqual(
      keysWhere(bought, passes),
    );
  });

  test("bought last month but not this one, and first bought about this time of year", async () => {
    vi.useFakeTimers({ toFake: ["Date"], now: new Date("2017-12-31T23:59:00Z") });
    const inMonth = (offset) => ({
      ...purchase,
      from: { startOf: "month", offset },
      to: { startOf: "month", offset: offset + 1 },
    });
    const counts = [];
    for (const root of [
      { type: "except", include: inMonth(-1), exclude: inMonth(0) },
      { type: "anniversary", tag: "since", withinDays: 14 },
      { type: "range", tag: "since", gte: { daysAhead: -60 }, lte: { daysAhead: 0 } },
    ])
      counts.push((await countRule(given().stores, ruleOf(root))).count);
    vi.useRealTimers();
    const did = (own, month) => own.some((row) => row.transaction_timestamp.startsWith(month));
    const since = (own) => at(Math.min, own)[0].transaction_timestamp.slice(0, 10);
    expect(counts).toEqual([
      keysWhere(bought, (own) => did(own, "2017-11") && !did(own, "2017-12")).length,
      keysWhere(bought, (own) => /-12-31|-01-(0.|1[0-4])/.test(since(own))).length,
      keysWhere(bought, (own) => since(own) >= "2017-11-01" && since(own) <= "2017-12-31").length,
    ]);
  });

  test("the top tenth by spend, the best five of each income, and those who share with them", async () => {
    const ranked = Object.keys(bought).sort((left, right) => spend(right) - spend(left));
    const top = { type: "top", of: { type: "all" }, by: "spend" };
    expect(await membersOf({ ...top, percent: 10 })).toEqual(ranked.slice(0, 238).sort());
    const byIncome = groupBy(
      ranked.filter((id) => known[id]),
      (id) => known[id].income,
    );
    const of = { type: "has", tag: "income" };
    expect(await membersOf({ ...top, of, count: 5, per: "income" })).toEqual(
      Object.values(byIncome)
        .flatMap((ids) => ids.slice(0, 5))
        .sort(),
    );
    const incomes = ranked
      .filter((id) => known[id])
      .slice(0, 3)
      .map((id) => known[id].income);
    expect(
      await membersOf({ type: "sharing", tag: "income", with: { ...top, of, count: 3 } }),
    ).toEqual(keysWhere(known, ({ income }) => incomes.includes(income)));
    expect(await membersOf({ type: "text", tag: "household_comp", endsWith: "no kids" })).toEqual(
      keysWhere(known, (row) => row.household_comp.endsWith("No Kids")),
    );
  });

  test("each household is in one of five campaigns at most", async () => {
    const campaigns = groupBy(
      parse(textOf("completejourney/campaigns.csv"), { columns: true }),
      (row) => row.campaign_id,
    );
    const names = ["18", "13", "8", "27", "22"];
    const { trpc, stores } = given();
    const lines = names.flatMap((name) => campaigns[name].map((row) => [row.household_id, name]));
    const cells = Object.entries(groupBy(lines, ([id]) => id)).map(([id, own]) => [
      id,
      own.map(([, name]) => `c${name}`).join("|"),
    ]);
    await importCsv(stores, stringify([["id", "campaigns"], ...cells]), { multi: ["campaigns"] });
    for (const name of names)
      await trpc.audiences.save.mutate({
        name,
        rule: ruleOf({ type: "tag", tag: "campaigns", in: [`c${name}`] }),
      });
    const caps = [500, 300, null, 10, null];
    const { places } = await trpc.priorities.create.mutate({
      name: "Year",
      places: names.map((audience, index) => ({ audience, cap: caps[index] })),
    });
    const taken = new Set();
    for (const { audience, cap, place } of places) {
      const left = campaigns[audience.name]
        .map((row) => row.household_id)
        .filter((id) => !taken.has(id));
      const { lines: members } = await packageLines(stores, { audience: place.id });
      expect(members).toHaveLength(Math.min(left.length, cap ?? left.length));
      expect(left).toEqual(expect.arrayContaining(members));
      for (const id of members) taken.add(id);
    }
  });
});

describe("Online Retail", () => {
  const file = textOf("online-retail-2010-12-01.csv");
  const rows = parse(file, { columns: true }).filter((row) => row.CustomerID);
  const bought = groupBy(rows, (row) => row.CustomerID.replace(".0", ""));
  const line = (test) => ({ type: "event", event: "line", where: [test] });
  const { membersOf } = useWorkspace(({ stores }) =>
    importEventsCsv(stores, stringify(rows, { header: true }), {
      id: "CustomerID",
      time: "InvoiceDate",
      event: undefined,
      eventName: "line",
    }),
  );

  test.each([
    [
      "a description contains “heart”",
      line({ property: "Description", contains: "heart" }),
      (own) => own.some((row) => row.Description.includes("HEART")),
    ],
    [
      "an invoice was cancelled",
      line({ property: "InvoiceNo", startsWith: "c" }),
      (own) => own.some((row) => row.InvoiceNo[0] === "C"),
    ],
    [
      "ordered from abroad",
      line({ property: "Country", notIn: ["united kingdom"] }),
      (own) => own.some((row) => row.Country !== "United Kingdom"),
    ],
    [
      "the dearest item is under 5",
      { type: "event", event: "line", measure: { max: "UnitPrice" }, lt: 5 },
      (own) => own.every((row) => cents(row.UnitPrice) < 500),
    ],
    [
      "the average price is over 4",
      { type: "event", event: "line", measure: { average: "UnitPrice" }, gt: 4 },
      (own) => sumBy(own, (row) => cents(row.UnitPrice)) > 400 * own.length,
    ],
  ])("%s", async (_, node, passes) => {
    expect(await membersOf(node)).toEqual(keysWhere(bought, passes));
  });
});
