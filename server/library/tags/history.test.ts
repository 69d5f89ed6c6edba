import { afterAll, beforeAll, expect, test } from "vitest";
import { backdateHistory } from "#engine/layers/history/backdate";
import { tendHistoryIfDue } from "#engine/layers/history/upkeep";
import { collect } from "#main/boot/collect";
import { sql } from "#platform/warehouse/sql";
import { importsOf } from "#testing/imports";
import { startTestServer } from "#testing/server";
import { importCsv, importEventsCsv, resultOf } from "#testing/stores";
import { stampOfAudience } from "../audiences/state";

const TIERS = ["Bronze", "Silver", "Gold"];
const numbers = Array.from({ length: 60 }, (_, number) => number);
const earlier = (number) => (number < 50 ? TIERS[number % 3] : null);
const later = (number) => (number % 4 === 0 ? TIERS[(number + 2) % 3] : earlier(number));
const countOf = (keep) => numbers.filter(keep).length;

let server;
let api;
const { call, run, count, everyone, holdersOf } = importsOf(() => server);

const load = (key, valueFor, options) =>
  importCsv(
    server.stores,
    [
      `id,${key}`,
      ...numbers.flatMap((n) => (valueFor(n) === null ? [] : `u${n},${valueFor(n)}`)),
    ].join("\n"),
    options,
  );
const keep = (key, days) => call("PUT", `/tags/${key}/history`, { days });
const pass = (key, days) => backdateHistory(server.stores, key, days);
const rule = (root) => ({ version: 1, root });
const is = (tag, ...values) => ({ type: "tag", tag, in: values });
const was = (daysAgo, tag, ...values) => ({ ...is(tag, ...values), asOf: { daysAgo } });
const refusal = (promise) =>
  promise.then(
    () => "accepted",
    ({ code }) => code,
  );

async function tend() {
  await resultOf(server.stores, await tendHistoryIfDue(server.stores));
  expect(await tendHistoryIfDue(server.stores)).toBeUndefined();
  await collect(server.stores, new Date(Date.now() + 3_600_000));
}

beforeAll(async () => {
  server = await startTestServer({ bucketShift: 4 });
  api = server.trpc;
  await call("PATCH", "/workspace", { timeZone: "Etc/GMT+12" });
  await load("tier", earlier);
  await call("PATCH", "/tags/tier", { order: TIERS });
});
afterAll(() => server.close());

test("a day closes by the workspace's clock, and one that is not known is refused at its node", async () => {
  expect(await refusal(count(was(0, "tier", "Gold")))).toBe("history.off");
  const { history } = await keep("tier", 40);
  const onFirstDay = { ...is("tier", "Gold"), asOf: history.from };
  await expect(count({ ...was(1, "tier", "Gold"), id: "gold" })).rejects.toThrow(
    /goes back to.*node gold/,
  );
  expect(await refusal(count(was(-1, "tier", "Gold")))).toBe("history.future");

  // There it is always a later day.
  await call("PATCH", "/workspace", { timeZone: "Pacific/Kiritimati" });
  await load("tier", later, { replace: true });
  expect(await count(onFirstDay)).toBe(countOf((n) => earlier(n) === "Gold"));
  const { values } = await call("GET", `/tags/tier/values?asOf=${history.from}`);
  expect(values).toEqual(
    TIERS.map((value) => ({ value, count: countOf((n) => earlier(n) === value) })),
  );
  expect(await count(was(0, "tier", "Gold"))).toBe(countOf((n) => later(n) === "Gold"));
  await pass("tier", 29);
  await tend();
});

test("each flow of the movement has the users who went that way, as has its rule", async () => {
  const { values, flows } = await call("POST", "/movement", { tag: "tier", from: { daysAgo: 30 } });
  expect(values.map(({ value }) => value)).toEqual([...TIERS, null]);
  const expected = [...TIERS, null].flatMap((from) =>
    TIERS.flatMap((to) => {
      const users = countOf((n) => earlier(n) === from && later(n) === to);
      return users > 0 ? [[from, to, users]] : [];
    }),
  );
  expect(flows.map(({ from, to, users }) => [values[from].value, values[to].value, users])).toEqual(
    expected,
  );
  for (const flow of flows) expect(await count(flow.rule.root)).toBe(flow.users);
});

test("a saved rule follows the day, and keeps the history that it reads", async () => {
  const root = { type: "and", children: [was(30, "tier", "Gold"), is("tier", "Silver")] };
  const { count: size } = await call("POST", "/audiences", { name: "Fell", rule: rule(root) });
  expect(size).toBe(countOf((n) => earlier(n) === "Gold" && later(n) === "Silver"));
  const catalog = await server.stores.catalog.read();
  const stampIn = (days) =>
    stampOfAudience(
      catalog,
      catalog.requireAudience("Fell"),
      new Date(Date.now() + days * 86_400_000),
    );
  expect(stampIn(1)).not.toBe(stampIn(0));
  for (const days of [null, 29]) await expect(keep("tier", days)).rejects.toThrow("“Fell”");
  await call("DELETE", "/audiences/Fell");

  await call("PUT", "/presets/text/consent", { rule: rule(was(30, "tier", "Gold")) });
  expect(await holdersOf("tier")).toEqual(
    numbers.flatMap((n) => (earlier(n) === "Gold" ? `u${n}` : [])).sort(),
  );
  expect(await refusal(keep("tier", null))).toBe("consent.needs");
  await call("PUT", "/presets/text/consent", { rule: null });
  const asNumbers = { replace: true, kinds: [{ column: "tier", kind: "number" }] };
  expect(await refusal(load("tier", (n) => n, asNumbers))).toBe("history.wouldBeLost");
});

test("a derived tag has the history of the tags that it reads, behaviour tags too", async () => {
  const buy = (ids) =>
    importEventsCsv(
      server.stores,
      ["id,time,event", ...ids.map((id) => `${id},2024-03-05,buy`)].join("\n"),
      { append: true },
    );
  await buy(["u1", "u1", "u2", "u3"]);
  await run("/behaviour-tags", { key: "orders", definition: { event: "buy", aggregate: "count" } });
  const define = (key, root) =>
    call("POST", "/tags", {
      key,
      name: key,
      definition: { match: "first", values: [{ value: "Yes", rule: rule(root) }] },
    });
  await define("regular", { type: "range", tag: "orders", gte: 2 });
  await define("buyer", { type: "event", event: "buy" });
  expect(await refusal(keep("buyer", 10))).toBe("history.notOfTags");
  await keep("regular", 10);
  const byWindow = { event: "buy", aggregate: "count", windows: ["7d", "30d"] };
  await run("/behaviour-tags", { key: "visits", definition: { event: "buy", aggregate: "count" } });
  await keep("visits", 10);
  const redefining = call("PATCH", "/behaviour-tags/visits", { definition: byWindow });
  expect(await refusal(redefining)).toBe("history.wouldBeLost");
  await pass("orders", 2);
  await buy(["u2", "u3"]);
  await run("/behaviour-tags/orders/refresh");
  const { values, flows } = await call("POST", "/movement", {
    tag: "regular",
    from: { daysAgo: 2 },
  });
  expect(flows.map(({ from, to, users }) => [values[from].value, values[to].value, users])).toEqual(
    [
      ["Yes", "Yes", 1],
      [null, "Yes", 2],
    ],
  );
  await define("risen", {
    type: "except",
    include: is("regular", "Yes"),
    exclude: was(1, "regular", "Yes"),
  });
  expect(await count(is("risen", "Yes"))).toBe(2);
  const onEvents = [{ value: "Yes", rule: rule({ type: "event", event: "buy" }) }];
  const edit = { definition: { match: "first", values: onEvents }, confirm: true };
  expect(await refusal(call("PUT", "/tags/regular/definition", edit))).toBe("history.inUse");
});

test("starting or lengthening a derived tag's history shortens that of no tag that it reads", async () => {
  await load("plan", earlier);
  await load("region", later);
  await keep("plan", 500);
  await pass("plan", 400);
  const root = { type: "and", children: [is("plan", "Gold"), is("region", "Gold")] };
  await call("POST", "/tags", {
    key: "both",
    name: "both",
    definition: { match: "first", values: [{ value: "Yes", rule: rule(root) }] },
  });
  const keptAfter = async (days) => {
    await keep("both", days);
    const read = (key) => call("GET", `/tags/${key}`);
    const tags = await Promise.all(["both", "plan", "region"].map(read));
    return tags.map(({ history }) => history?.days);
  };
  expect(await keptAfter(30)).toEqual([30, 500, 30]);
  expect(await keptAfter(90)).toEqual([90, 500, 90]);
  expect(await count(was(400, "plan", "Gold"))).toBe(countOf((n) => earlier(n) === "Gold"));
  expect(await keptAfter(60)).toEqual([60, 60, 60]);
  expect(await keptAfter(null)).toEqual([undefined, undefined, undefined]);
});

test("past values are as restricted and as personal as present ones", async () => {
  await load("contact", (n) => (n < 20 ? `user${n}@example.org` : null));
  await keep("contact", 10);
  await pass("contact", 1);
  await load("contact", (n) => (n < 20 ? "none" : null), { replace: true });
  await call("PATCH", "/tags/tier", { restricted: true });
  const analyst = server.trpcWith(
    await server.keyWith(["reports:read", "audiences:read", "tags:read"]),
  );
  const codeOf = (promise) =>
    promise.then(
      () => "accepted",
      ({ data }) => data.notice.code,
    );
  const move = (tag) => codeOf(analyst.movement.measure.query({ tag, from: { daysAgo: 1 } }));
  const estimate = (root) => codeOf(analyst.estimates.count.query({ rule: rule(root) }));
  expect(await move("contact")).toBe("personal.guarded");
  expect(
    await estimate({ type: "text", tag: "contact", startsWith: "u", asOf: { daysAgo: 1 } }),
  ).toBe("personal.guarded");
  const listing = analyst.tags.values.query({ key: "contact", asOf: { daysAgo: 1 } });
  expect(await codeOf(listing)).toBe("personal.guarded");
  expect(await move("tier")).toBe("tag.notFound");
  expect(await estimate(was(999, "tier", "Gold"))).toBe("rule.unknownTag");
});

test("a user's export has their past values, and their erasure leaves none in the engine", async () => {
  await pass("contact", 1);
  await tend();
  const { pastValues } = await call("GET", "/users/u4/export");
  expect(pastValues).toMatchObject([
    { tag: "tier", values: [earlier(4)] },
    { tag: "contact", values: ["user4@example.org"] },
  ]);
  const stored = (label) =>
    server.stores.warehouse.home.countRows(sql`tag_values WHERE label = ${label}`);
  const { purgeJobId } = await run("/erasures", { ids: ["u4"] });
  await resultOf(server.stores, { jobId: purgeJobId });
  await collect(server.stores, new Date(Date.now() + 3_600_000));
  expect([await stored("user4@example.org"), await stored("user5@example.org")]).toEqual([0, 1]);

  // What has run out is freed, and a longer keeping does not bring it back.
  await pass("contact", 9);
  await tend();
  await keep("contact", 100);
  expect(await refusal(count(was(11, "contact", "none")))).toBe("history.tooEarly");
  expect(await count(was(10, "contact", "none"))).toBe(19);
  expect(await stored("user5@example.org")).toBe(0);
});

test("a rollback on a later day leaves the days between as they were, but for its new users", async () => {
  const before = await everyone();
  const { jobId } = await importCsv(server.stores, "id,contact\nnewcomer,post\nu1,post");
  await pass("contact", 1);
  await run(`/imports/${jobId}/rollback`);
  expect([await count(is("contact", "post")), await count(was(1, "contact", "post"))]).toEqual([
    0, 1,
  ]);
  expect(await everyone()).toBe(before);

  await api.tags.delete.mutate({ key: "contact" });
  await collect(server.stores, new Date(Date.now() + 3_600_000));
  expect(await server.stores.warehouse.home.countRows(sql`tag_values WHERE label = 'post'`)).toBe(
    0,
  );
});
