import { afterAll, beforeAll, expect, test } from "vitest";
import { startTestServer } from "#testing/server";
import { importCsv, importEventsCsv, resultOf } from "#testing/stores";

const HOLDERS = { Silver: 50, None: 40, Gold: 30, Bronze: 20, Au: 12 };

let server;
let api;

beforeAll(async () => {
  server = await startTestServer();
  api = server.trpc;
  const tiers = Object.entries(HOLDERS).flatMap(([tier, users]) => Array(users).fill(tier));
  const users = tiers.map((tier, id) => `u${id},${tier},${id % 2}`);
  await importCsv(server.stores, ["id,tier,side", ...users].join("\n"));
  const events = tiers.map((_, id) => `u${id},2024-03-05,buy`);
  await importEventsCsv(server.stores, ["id,time,event", ...events].join("\n"));
  await api.audiences.save.mutate({ name: "All", rule: { version: 1, root: { type: "all" } } });
});
afterAll(() => server.close());

const named = (rows) => rows.map(({ value }) => value);
const listed = async () => named((await api.tags.values.query({ key: "tier" })).values);

test("pickers, reports and breakdowns follow a tag's order, and list the other values after it", async () => {
  await api.tags.update.mutate({ key: "tier", order: ["bronze", "Platinum", "SILVER", "Gold"] });
  const expected = ["Bronze", "Silver", "Gold", "None", "Au"];
  expect(await listed()).toEqual(expected);
  const audiences = ["All"];
  expect(named((await api.reports.tgi.query({ audiences, tags: ["tier"] })).rows)).toEqual(
    expected,
  );
  const cross = ["tier", "side"];
  expect(named((await api.reports.crossTab.query({ audiences, cross })).down)).toEqual(expected);
  const funnel = { steps: [{ event: "buy" }], within: "1d", breakdown: { tag: "tier" } };
  expect(named((await api.analyses.funnel.query(funnel)).series)).toEqual([...expected, null]);

  const report = await api.reports.create.mutate({ name: "Tiers", audiences });
  await resultOf(server.stores, report);
  const commonest = await api.reports.savedTgi.query({ id: report.id, tags: ["tier"], top: 3 });
  expect(named(commonest.rows)).toEqual(["Silver", "Gold", "None"]);
});

test("merged values keep a place, and an empty order brings back the commonest first", async () => {
  await api.tags.editValues.mutate({ key: "tier", merge: [{ into: "Au", values: ["Gold"] }] });
  expect(await listed()).toEqual(["Bronze", "Silver", "Au", "None"]);
  await api.tags.update.mutate({ key: "tier", order: [] });
  expect(await listed()).toEqual(["Silver", "Au", "None", "Bronze"]);
});

test("an order is refused for a number, and if it repeats a value", async () => {
  await expect(api.tags.update.mutate({ key: "side", order: ["1"] })).rejects.toThrow(
    "not a choice",
  );
  await expect(api.tags.update.mutate({ key: "tier", order: ["a", "A"] })).rejects.toThrow("twice");
});
