// Every kind of quality rule on example rows, against figures that are worked out here from the same rows.
import { expect } from "vitest";
import { csvOf, qualityOf, upTo } from "./quality";
import type { TestServer } from "./server";
import { importCsv } from "./stores";

const members = upTo(400).map((n) => ({
  id: `m${n}`,
  tier: n % 10 === 0 ? "" : ["gold", "Silver", "it's"][n % 3],
  score: n % 7 === 0 ? "" : ((n * 37) % 300) / 2,
  since: `2024-0${1 + (n % 9)}-15`,
  friend: n % 4 === 0 ? `stranger${n}` : `m${(n * 7) % 400}`,
  perks: ["a", "b", "zz"].filter((_, bit) => (n >> bit) & 1).join("|"),
}));
/** The later layer overrides the first for some users, on both shards. */
const moved = members.filter((_, n) => n % 9 === 1).map((own) => ({ ...own, tier: "tin" }));
const current = members.map((own) => moved.find(({ id }) => id === own.id) ?? own);

export async function expectTagRules(server: TestServer) {
  const { stores, trpc: api } = server;
  const { add, check, rowsOf, held, count } = qualityOf(server);
  await importCsv(stores, csvOf(members), { multi: ["perks"] });
  await importCsv(stores, csvOf(moved), { multi: ["perks"] });
  // These get codes, and are never published.
  const guard = await add(
    { tag: "tier" },
    { type: "allowed", values: ["gold", "silver", "it's", "tin"] },
  );
  const strangers = upTo(400).map((n) => ({ id: `stranger${n}`, tier: "lead" }));
  const hold = await held(importCsv(stores, csvOf(strangers)));
  expect(hold.results).toMatchObject([{ ruleId: guard.id, failing: 400, outcome: "blocked" }]);
  expect(await count({ type: "tag", tag: "tier", in: ["lead"] })).toBe(0);
  await api.quality.discard.mutate({ id: hold.id });
  await api.quality.delete.mutate({ id: guard.id });

  const cases = [
    [
      "tier",
      { type: "allowed", values: ["GOLD", "it's"] },
      (own) => ["Silver", "tin"].includes(own.tier),
    ],
    [
      "tier",
      { type: "pattern", pattern: "[a-z]+" },
      (own) => ["Silver", "it's"].includes(own.tier),
    ],
    [
      "score",
      { type: "range", min: 2.5, max: 140 },
      (own) => own.score !== "" && (own.score < 2.5 || own.score > 140),
    ],
    [
      "score",
      { type: "unique" },
      (own) => own.score !== "" && current.filter(({ score }) => score === own.score).length > 1,
    ],
    ["since", { type: "range", min: "2024-02-15" }, (own) => own.since < "2024-02-15"],
    ["perks", { type: "allowed", values: ["a", "b"] }, (own) => own.perks.includes("zz")],
    ["friend", { type: "users" }, (own) => own.friend.startsWith("stranger")],
  ];
  for (const [tag, test, fails] of cases) {
    const rule = await add({ tag }, test, "warn");
    const result = await check(rule);
    const failing = current.filter(fails).map(({ id }) => id);
    expect(result, JSON.stringify(test)).toMatchObject({
      outcome: "warned",
      failing: failing.length,
    });
    const { rows } = await rowsOf(result);
    expect(rows).toHaveLength(Math.min(50, failing.length));
    expect(failing).toEqual(expect.arrayContaining(rows.map(([id]) => id)));
    await api.quality.delete.mutate({ id: rule.id });
  }

  const everyone = await count({ type: "all" });
  const total = current.reduce((sum, { score }) => sum + Number(score), 0);
  for (const [tag, test, expected] of [
    [
      "tier",
      { type: "complete" },
      { failing: everyone - current.filter(({ tier }) => tier).length },
    ],
    ["friend", { type: "unique" }, { outcome: "passed", failing: 0, total: 400 }],
    [
      "tier",
      { type: "sql", query: "SELECT value FROM candidate WHERE users < 60" },
      { failing: 1 },
    ],
    [
      "score",
      { type: "consistent", connection: "dw", query: `SELECT ${total}`, sum: "value" },
      { outcome: "passed" },
    ],
    [
      "score",
      { type: "consistent", connection: "dw", query: `SELECT ${total + 0.5}`, sum: "value" },
      { failing: 0.5 },
    ],
  ]) {
    const rule = await add({ tag }, test, "warn");
    expect(await check(rule), JSON.stringify(test)).toMatchObject(expected);
    await api.quality.delete.mutate({ id: rule.id });
  }

  // A value that is already there must not spread unnoticed, though it stays one row of the result.
  const noTin = await add(
    { tag: "tier" },
    { type: "sql", query: "SELECT * FROM candidate WHERE value = 'tin'" },
  );
  await importCsv(stores, csvOf(moved.slice(0, 1).map(({ id, tier }) => ({ id, tier }))));
  const spread = await held(importCsv(stores, csvOf([{ id: "m0", tier: "tin" }])));
  await api.quality.discard.mutate({ id: spread.id });
  await api.quality.delete.mutate({ id: noTin.id });

  // Gold becomes silver for everyone, which moves exactly gold's share.
  const drift = await add({ tag: "tier" }, { type: "distribution", shift: 20 });
  const typed = await add(
    { tag: "tier" },
    { type: "sql", query: "SELECT value FROM published EXCEPT SELECT value FROM candidate" },
  );
  const golden = current.filter(({ tier }) => tier === "gold");
  const shifted = await held(
    importCsv(stores, csvOf(golden.map(({ id }) => ({ id, tier: "silver" })))),
  );
  expect(shifted.results.map(({ ruleId }) => ruleId)).toEqual([drift.id, typed.id]);
  expect(shifted.results[0].reason.params.share).toBeCloseTo(
    golden.length / current.filter(({ tier }) => tier).length,
    10,
  );
  expect((await rowsOf(shifted.results[1])).rows).toEqual([["gold"]]);
  await api.quality.discard.mutate({ id: shifted.id });
  for (const { id } of [drift, typed]) await api.quality.delete.mutate({ id });
}

const orders = upTo(300).map((n) => ({
  id: n,
  buyer: `m${n}`,
  seller: n % 6 === 0 ? `nobody${n}` : `m${n % 50}`,
  item: n % 11 === 0 ? null : `I${n % 13}`,
  amount: (n * 13) % 97,
  day: `2024-03-${10 + (n % 20)}`,
}));

/** `run` executes a statement in the ClickHouse behind the connection `dw`. */
export async function expectTableRules(server: TestServer, run: (text: string) => Promise<void>) {
  const api = server.trpc;
  const { add, load, held, rowsOf, override, count, history } = qualityOf(server);
  await run(
    "CREATE TABLE orders (id UInt32, buyer String, seller String, item Nullable(String), amount Int32, day Date) ORDER BY id",
  );
  await run(
    `INSERT INTO orders FORMAT JSONEachRow ${orders.map((row) => JSON.stringify(row)).join("\n")}`,
  );
  const create = (name: string, query: string, key: string[], mapping: object) =>
    api.sources.create.mutate({
      name,
      origin: { type: "query", connection: "dw", query, key },
      mapping,
    });
  await create("items", "SELECT concat('i', toString(number)) AS item FROM numbers(10)", [], {
    type: "lookup",
    table: "items",
    key: "item",
  });
  await load("items");
  await create("orders", "SELECT * FROM orders", ["id"], {
    type: "events",
    id: "buyer",
    time: "day",
    eventName: "Order",
  });

  const source = { source: "orders" };
  const cases = [
    [{ type: "complete", column: "item", tolerance: 9 }, (own) => own.item === null],
    [
      { type: "range", column: "amount", min: 1, max: 90 },
      ({ amount }) => amount < 1 || amount > 90,
    ],
    [{ type: "range", column: "day", max: "2024-03-28" }, ({ day }) => day > "2024-03-28"],
    [
      { type: "allowed", column: "amount", values: upTo(95).map((n) => `${n}.0`) },
      ({ amount }) => amount >= 95,
    ],
    [
      { type: "lookup", column: "item", table: "items" },
      ({ item }) => ["I10", "I11", "I12"].includes(item),
    ],
    [{ type: "users", column: "seller" }, ({ seller }) => seller.startsWith("nobody")],
    [
      { type: "unique", columns: ["seller", "day"] },
      (own) =>
        orders.filter(({ seller, day }) => seller === own.seller && day === own.day).length > 1,
    ],
    [
      { type: "sql", query: "SELECT 'buyer', id FROM candidate WHERE amount = 0" },
      ({ amount }) => amount === 0,
    ],
  ];
  for (const [test] of cases) await add(source, test);
  // 28 of 300 are blank, which is 9.3%.
  const tolerant = await add(source, { type: "complete", column: "item", tolerance: 9.4 });
  const summed = await add(source, {
    type: "consistent",
    connection: "dw",
    query: "SELECT sum(amount) FROM orders",
    sum: "amount",
  });

  const hold = await held(load("orders"));
  expect(hold.results).toHaveLength(cases.length);
  for (const [at, [test, fails]] of cases.entries()) {
    const failing = orders.filter(fails).map(({ id }) => String(id));
    expect(hold.results[at].failing, JSON.stringify(test)).toBe(failing.length);
    const { columns, rows } = await rowsOf(hold.results[at]);
    expect(rows).toHaveLength(Math.min(50, failing.length));
    expect(failing).toEqual(expect.arrayContaining(rows.map((row) => row[columns.indexOf("id")])));
  }
  expect((await server.stores.catalog.read()).workspace.events.names.has("order")).toBe(false);

  await override(hold);
  expect(await count({ type: "event", event: "Order" })).toBe(300);
  for (const rule of [tolerant, summed])
    expect(await history(rule)).toMatchObject([{ outcome: "passed" }]);
  for (const { ruleId } of hold.results) await api.quality.delete.mutate({ id: ruleId });
  await api.quality.delete.mutate({ id: tolerant.id });

  // The built-in rule on tables.
  await run("DELETE FROM orders WHERE id >= 150");
  const halved = await held(load("orders"));
  expect(halved.results).toMatchObject([
    { ruleId: "table-rows", reason: { params: { before: 300, after: 150 } } },
  ]);
  const lost = await rowsOf(halved.results[0]);
  expect(lost.rows.filter((row) => Number(row[lost.columns.indexOf("id")]) >= 150)).toHaveLength(
    50,
  );
  expect(await count({ type: "event", event: "Order" })).toBe(300);
  await run("INSERT INTO orders (id, buyer, day) VALUES (150, 'm150', '2024-03-10')");
  await load("orders");
  expect(await count({ type: "event", event: "Order" })).toBe(151);
  expect((await api.quality.holds.query()).holds).toEqual([]);
  await api.quality.delete.mutate({ id: summed.id });
}
