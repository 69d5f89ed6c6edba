// What the property tests do not reach: ties, large sets, other kinds of tags, caching and refusals.
import { getCountries, getExampleNumber, parsePhoneNumberWithError } from "libphonenumber-js";
import examples from "libphonenumber-js/mobile/examples";
import { afterAll, afterEach, beforeAll, expect, test, vi } from "vitest";
import { lookUpMemberships } from "#library/users/memberships/look-up";
import { array, join, raw, sql } from "#platform/warehouse/sql";
import { ROLE_SCOPES } from "#shared/scopes";
import { packageLines } from "#testing/packages";
import { startTestServer } from "#testing/server";
import { importCsv, importEventsCsv, resultOf } from "#testing/stores";
import { countRule } from "../counts/count-rules";
import { isInCountries } from "../identifiers/countries";

const USERS = 120_000;
const ALL = { type: "all" };
const users = Array.from({ length: USERS }, (_, n) => ({
  id: `u${n}`,
  stars: 1 + (n % 5),
  home: n % 10 === 0 ? "" : `h${Math.floor(n / 3)}`,
  job: ["Engineer", "Sales engineer", "100%_a.b", "SW1 A", "SW10 A", "Other"][n % 6],
  born: ["2000-02-29", "1890-02-28", "1975-03-01", "2400-12-31"][n % 4],
  mail: `user${n % 50}@example.com`,
}));
const howMany = (test) => users.filter(test).length;
let server;
let api;

const ruleOf = (root) => ({ version: 1, root });
const estimate = (root, client = api) => client.estimates.count.query({ rule: ruleOf(root) });
const count = async (root, client = api) => (await estimate(root, client)).count;
const codeOf = (promise) =>
  promise.then(
    () => "accepted",
    ({ data }) => data.notice.code,
  );
const top = (fields, of = ALL) => ({ type: "top", of, by: "stars", ...fields });
const withId = (...ids) => ({ type: "tag", tag: "home", in: ids });

async function membersOf(root) {
  await api.audiences.save.mutate({ name: "found", rule: ruleOf(root) });
  const { lines } = await packageLines(server.stores, { audience: "found" });
  return lines.sort().map((id) => users[Number(id.slice(1))]);
}

beforeAll(async () => {
  server = await startTestServer({ bucketShift: 15 });
  api = server.trpc;
  const lines = [Object.keys(users[0]), ...users.map(Object.values)].map((cells) => cells.join());
  await importCsv(server.stores, lines.join("\n"));
  const events = [
    ["u1", 40, "a@example.com", '"[""Red"",""Blue""]"'],
    ["u1", 50, "b@example.com", "[]"],
    ["u2", 70, "c@example.com", "green"],
    ["u3", 10, "d@example.com", "[]"],
  ].map(([id, ...cells]) =>
    [id, "order", new Date(Date.now() - 7_200_000).toISOString(), ...cells].join(),
  );
  await importEventsCsv(
    server.stores,
    ["id,event,time,amount,contact,colours", ...events].join("\n"),
  );
});
afterEach(() => vi.useRealTimers());
afterAll(() => server.close());

test("ties are cut by a fair draw that is the same each time, so the size is exact", async () => {
  const best = await membersOf(top({ percent: 30.0001 }));
  expect(best).toHaveLength(36_001);
  expect(best.filter(({ stars }) => stars === 5)).toHaveLength(24_000);
  const tied = best.filter(({ stars }) => stars === 4);
  expect(tied).toHaveLength(12_001);
  expect(tied.filter(({ job }) => job === "Other").length / 2000).toBeCloseTo(1, 0.7);
  await server.stores.memory.clear();
  expect(await membersOf(top({ percent: 30.0001 }))).toEqual(best);
  expect(await count(top({ percent: 7 }, { type: "draw", of: ALL, count: 100 }))).toBe(7);

  const drawn = (seed) => ({ type: "draw", of: ALL, percent: 10, seed });
  expect(await count({ type: "and", children: [drawn("a"), drawn("a")] })).toBe(12_000);
  expect((await count({ type: "and", children: [drawn("a"), drawn("b")] })) / 1200).toBeCloseTo(
    1,
    0.6,
  );
});

test("one person a household is its best, and everyone who has none", async () => {
  const best = new Map();
  for (const user of users) {
    const key = user.home || user.id;
    if (user.stars > (best.get(key)?.stars ?? 0)) best.set(key, user);
  }
  expect(new Set(await membersOf(top({ count: 1, per: "home" })))).toEqual(new Set(best.values()));
});

test("a test that many thousands of values pass finds them all, by SQL and in memory", async () => {
  const homes = new Set(users.flatMap(({ stars, home }) => (stars === 2 && home) || []));
  for (const capacity of [0, 2 ** 28]) {
    await server.stores.memory.residence.reset(capacity);
    expect(await count({ type: "text", tag: "home", contains: "1" })).toBe(
      howMany(({ home }) => home.includes("1")),
    );
    expect(
      await count({ type: "sharing", tag: "home", with: { type: "tag", tag: "stars", in: [2] } }),
    ).toBe(howMany(({ home }) => homes.has(home)));
  }
});

test("a text is taken as it is written, spaces too", async () => {
  const tests = [
    { contains: "%" },
    { contains: "%_A." },
    { startsWith: "sw1 " },
    { startsWith: "sw1" },
    { endsWith: "ENGINEER " },
  ];
  expect(
    await Promise.all(tests.map((own) => count({ type: "text", tag: "job", ...own }))),
  ).toEqual([20_000, 20_000, 20_000, 40_000, 40_000]);
  expect(await estimate({ type: "text", tag: "job", contains: "s_1", id: "it" })).toMatchObject({
    count: 0,
    warnings: [{ code: "rule.noSuchText", node: "it" }],
  });
});

test("a list's items are tested, and not the JSON around them", async () => {
  const tests = [
    { notIn: ["red", "green"] },
    { contains: '"' },
    { endsWith: "ED" },
    { has: true },
    { has: false },
  ];
  const nodes = tests.map((own) => ({
    type: "event",
    event: "order",
    where: [{ property: "colours", ...own }],
  }));
  expect(await Promise.all(nodes.map((node) => count(node)))).toEqual([2, 0, 1, 2, 2]);
  expect((await estimate(nodes[1])).warnings).toMatchObject([{ code: "event.noSuchText" }]);
  expect((await estimate(nodes[2])).warnings).toEqual([]);
});

test.each([
  ["2027-02-28", 0, ["2000-02-29", "1890-02-28"]],
  ["2028-02-28", 0, ["1890-02-28"]],
  ["2028-02-29", 1, ["2000-02-29", "1975-03-01"]],
  ["2027-03-01", 0, ["1975-03-01"]],
  ["2026-12-31", 59, ["2400-12-31", "2000-02-29", "1890-02-28"]],
])("on %s, the anniversaries within %i days are %j", async (day, withinDays, dates) => {
  vi.useFakeTimers({ toFake: ["Date"], now: new Date(`${day}T10:00:00Z`) });
  const { count: found } = await countRule(
    server.stores,
    ruleOf({ type: "anniversary", tag: "born", withinDays }),
  );
  expect(found).toBe(howMany(({ born }) => dates.includes(born)));
});

test("a user enters a sequence when their time runs out, in look-ups too", async () => {
  const root = {
    type: "sequence",
    steps: [{ event: "order" }],
    within: "3h",
    unless: { event: "return" },
  };
  await api.audiences.save.mutate({ name: "kept it", rule: ruleOf(root) });
  const ask = async () =>
    (await lookUpMemberships(server.stores, { ids: ["u1"], type: "user", audiences: ["kept it"] }))
      .results[0].audiences;
  expect(await ask()).toEqual([]);
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 3_700_000 });
  expect(await ask()).toHaveLength(1);
});

test("an edit elsewhere works nothing out again, and new data does", async () => {
  const orders = { type: "event", event: "order", id: "orders" };
  const nodes = [
    top({ count: 2, id: "top" }, orders),
    { type: "sharing", tag: "home", with: orders, id: "sharing" },
  ];
  const edited = (stars) => ({
    type: "or",
    children: [...nodes, { type: "tag", tag: "stars", in: [stars], id: "own" }],
  });
  expect((await estimate(edited(1))).nodes).toMatchObject({ top: 2, sharing: 5 });
  const reads = vi.spyOn(server.stores.warehouse.home, "read");
  await estimate(edited(2));
  expect(reads).not.toHaveBeenCalled();
  reads.mockRestore();

  await importCsv(server.stores, "id,home\nu20,H0");
  users[20].home = "h0";
  expect((await estimate(edited(2))).nodes.sharing).toBe(6);
});

test("derived tags, merged values and dimensions are read as rules read them", async () => {
  const values = [
    { value: "Low band", rule: ruleOf({ type: "range", tag: "stars", lte: 2 }) },
    { value: "High band", rule: ruleOf({ type: "range", tag: "stars", lte: 4 }) },
  ];
  await api.tags.create.mutate({ key: "band", definition: { match: "first", values } });
  expect(await count({ type: "text", tag: "band", startsWith: "high" })).toBe(48_000);
  expect(
    await count({ type: "sharing", tag: "band", with: { type: "tag", tag: "stars", in: [3, 5] } }),
  ).toBe(48_000);
  expect(await count(top({ count: 10, per: "band" }))).toBe(24_020);

  const engineers = { type: "text", tag: "job", contains: "engineer" };
  await api.audiences.save.mutate({ name: "found", rule: ruleOf(engineers) });
  const merging = { key: "job", merge: [{ into: "Other", values: ["Sales engineer"] }] };
  expect(await codeOf(api.tags.editValues.mutate(merging))).toBe("tag.needsConfirmation");
  await api.tags.editValues.mutate({ ...merging, confirm: true });
  expect(await count(engineers)).toBe(20_000);
  expect(await count({ type: "text", tag: "job", contains: "other" })).toBe(40_000);
  expect(await count(top({ count: 1, per: "job" }))).toBe(5);
  expect(await count({ type: "sharing", tag: "job", with: withId("h1") })).toBe(80_000);

  const definition = {
    event: "order",
    aggregate: "sum",
    property: "amount",
    windows: ["7d", "30d"],
  };
  await resultOf(server.stores, await api.behaviours.create.mutate({ key: "spent", definition }));
  const ranked = { by: "spent", dimensions: { window: "7d" }, count: 2 };
  expect((await membersOf(top(ranked))).map(({ id }) => id)).toEqual(["u1", "u2"]);
  const lowest = top({ ...ranked, order: "asc" }, { type: "event", event: "order" });
  expect((await membersOf(lowest)).map(({ id }) => id)).toEqual(["u2", "u3"]);
});

test("whoever has no events ranks as 0 in a sum, whether or not it has dimensions", async () => {
  const ago = (days) => new Date(Date.now() - days * 86_400_000).toISOString();
  const payments = [`u1,${ago(1)},30`, `u2,${ago(1)},-5`, `u3,${ago(20)},80`];
  await importEventsCsv(server.stores, ["id,time,amount", ...payments].join("\n"), {
    eventName: "payment",
  });
  for (const [by, windows, dimensions] of [
    ["paid", ["7d"]],
    ["paid_by_window", ["7d", "30d"], { window: "7d" }],
  ]) {
    const definition = { event: "payment", aggregate: "sum", property: "amount", windows };
    await resultOf(server.stores, await api.behaviours.create.mutate({ key: by, definition }));
    const firstHomes = withId("h0", "h1");
    const idsOf = async (fields) =>
      (await membersOf(top({ by, dimensions, ...fields }, firstHomes))).map(({ id }) => id);
    expect(await idsOf({ count: 1 }), by).toEqual(["u1"]);
    expect(await idsOf({ count: 1, order: "asc" }), by).toEqual(["u2"]);
    expect(await idsOf({ count: 5, order: "asc" }), by).toEqual(["u2", "u20", "u3", "u4", "u5"]);
    expect(await count(top({ by, dimensions, percent: 10 })), by).toBe(USERS / 10);
  }
});

test.each([
  [top({}), "rule.oneSize"],
  [top({ count: 1, percent: 1 }), "rule.oneSize"],
  [top({ percent: 101 }), "rule.malformed"],
  [top({ count: 1, by: undefined }), "rule.missingField"],
  [top({ count: 1, by: "job" }), "rule.notRanked"],
  [top({ count: 1, by: "spent" }), "rule.missingDimension"],
  [top({ count: 1, per: "stars" }), "rule.notSingleChoice"],
  [top({ count: 1, per: "nothing" }), "rule.unknownTag"],
  [{ type: "sharing", tag: "spent", with: ALL }, "rule.notShared"],
  [{ type: "text", tag: "stars", contains: "1" }, "rule.notText"],
  [{ type: "text", tag: "job", contains: " " }, "rule.oneTextTest"],
  [{ type: "text", tag: "job", contains: "a", endsWith: "b" }, "rule.oneTextTest"],
  [{ type: "anniversary", tag: "job", withinDays: 1 }, "rule.notDates"],
  [{ type: "identifier", idType: "fax" }, "rule.unknownIdentifierType"],
  [{ type: "identifier", idType: "phone", domain: ["example.com"] }, "rule.onlyForType"],
  [{ type: "identifier", idType: "email", domain: ["a@example.com"] }, "rule.notADomain"],
  [{ type: "identifier", idType: "email", domain: [] }, "rule.emptyList"],
  [{ type: "identifier", idType: "phone", country: ["UK"] }, "rule.notACountry"],
  [
    { type: "event", event: "order", where: [{ property: "amount", notIn: [] }] },
    "event.emptyTest",
  ],
])("%j is refused with %s, naming the node", async (node, code) => {
  const root = { type: "sharing", tag: "home", with: { ...node, id: "wrong" } };
  await expect(estimate(root)).rejects.toMatchObject({ data: { notice: { code, node: "wrong" } } });
});

test("personal values cannot be spelt out, nor restricted ones ranked by", async () => {
  const marketer = server.trpcWith(await server.keyWith(ROLE_SCOPES.marketer));
  const onTag = { type: "text", tag: "mail", startsWith: "user1@" };
  const step = (property) => ({ event: "order", where: [{ property, startsWith: "a" }] });
  const refused = [
    estimate({ type: "not", child: onTag }, marketer),
    marketer.audiences.save.mutate({ name: "probe", rule: ruleOf(onTag) }),
    estimate({ type: "event", ...step("contact") }, marketer),
    marketer.analyses.funnel.query({ steps: [step("contact"), step("colours")], within: "1d" }),
  ];
  expect(await Promise.all(refused.map(codeOf))).toEqual(refused.map(() => "personal.guarded"));
  expect(await count({ type: "event", ...step("colours") }, marketer)).toBe(0);
  await api.audiences.save.mutate({ name: "first users", rule: ruleOf(onTag) });
  expect(await count(onTag, marketer)).toBe(2400);
  expect(await codeOf(estimate({ ...onTag, startsWith: "user2@" }, marketer))).toBe(
    "personal.guarded",
  );

  await api.audiences.save.mutate({ name: "found", rule: ruleOf(top({ count: 1, per: "home" })) });
  await api.tags.update.mutate({ key: "home", restricted: true });
  expect(await codeOf(estimate(top({ count: 1, per: "home" }), marketer))).toBe("rule.unknownTag");
  expect(await codeOf(estimate({ type: "audience", audience: "found" }, marketer))).toBe(
    "rule.unknownAudience",
  );
  expect(await codeOf(api.tags.delete.mutate({ key: "home" }))).toBe("tag.deleteInUse");
});

test("a phone number's country is the one that libphonenumber gives", async () => {
  const numbers = [
    ...getCountries().map((country) => getExampleNumber(country, examples).number),
    "+18002345678",
  ];
  const countries = getCountries();
  const tests = countries.map((country) => isInCountries(raw("phone"), [country]));
  const rows = await server.stores.warehouse.home.rows(
    sql`SELECT arrayJoin(${array("String", numbers)}) AS phone, [${join(tests)}] AS passes`,
  );
  expect(rows.map(({ passes }) => countries.filter((_, index) => passes[index]))).toEqual(
    numbers.map((number) => [parsePhoneNumberWithError(number).country]),
  );
});
