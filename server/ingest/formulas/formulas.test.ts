import { stringify } from "csv-stringify/sync";
import { countBy } from "es-toolkit";
import fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import { editWorkspace } from "#admin/workspace/settings";
import { systemActor } from "#kernel/actor/actor";
import { appRouter } from "#main/http/router";
import { SCOPES } from "#shared/scopes";
import { isoOf, TODAY, ZONE } from "#testing/behaviour";
import { type Person, randomFormulas } from "#testing/formulas";
import { sample } from "#testing/random";
import { importCsv, openTestStores, resultOf } from "#testing/stores";

const maybe = (...values: string[]) => fc.constantFrom(undefined, ...values);
const COLUMNS = {
  spend: maybe("0", "0.1", "0.3", "0.9", "100.3", "-2.5"),
  refunds: maybe("0", "0.1", "0.2", "0.3", "100.1"),
  orders: maybe("0", "1", "3"),
  tier: maybe("Gold", "gold", "Silver", "GLD"),
  born: maybe(
    "1952-02-29",
    "1969-12-31",
    "9999-12-31",
    ...[0, 1].map((days) => `1960${isoOf(TODAY + days).slice(4)}`),
  ),
  likes: maybe("Tea", "tea|Coffee", "咖啡"),
  "opt in": maybe("yes", "no"),
};
const people: Person[] = sample(fc.record(COLUMNS), 300, 1).map((person, id) => ({
  id: `u${id}`,
  ...person,
}));
let stores;
let api;
let made = 0;

async function load(some: Person[]) {
  const names = ["id", ...Object.keys(COLUMNS)];
  await importCsv(stores, stringify(some, { header: true, columns: names }), { multi: ["likes"] });
}

beforeAll(async () => {
  stores = await openTestStores({ bucketShift: 7 });
  api = appRouter.createCaller({ stores, actor: { ...systemActor, scopes: SCOPES } });
  await editWorkspace(stores, systemActor, { timeZone: ZONE });
  // The second load overrides the first for some users, and takes values from them too.
  await load(people.map((person, id) => (id % 5 ? person : { ...people[id + 1], id: person.id })));
  await load(people.filter((_, id) => id % 5 === 0));
});
afterAll(() => stores.close());

async function define(expression, kind?) {
  const key = `formula${made++}`;
  const { warnings } = await resultOf<{ warnings }>(
    stores,
    await api.formulas.create({ key, definition: { expression, kind } }),
  );
  const { values } = await api.tags.values({ key, limit: 1000 });
  const counts = Object.fromEntries(values.map(({ value, count }) => [value.toLowerCase(), count]));
  return { key, warnings, values, counts };
}

const tally = (of: (person: Person) => unknown) =>
  countBy(
    people.map(of).filter((value) => value !== null && value !== undefined),
    (value) => String(value).toLowerCase(),
  );
const refusalOf = (expression, kind?) =>
  api.formulas.preview({ definition: { expression, kind } }).then(
    () => "accepted",
    ({ cause }) => cause.notice,
  );

test("random formulas give what exact arithmetic does, and no value for a zero divisor or a missing input", async () => {
  const { number, test: isTrue } = randomFormulas(2);
  for (const { text, of } of sample(isTrue, 8, 2)) {
    const { values } = await api.formulas.preview({ definition: { expression: text } });
    const counts = Object.fromEntries(values.map(({ value, count }) => [value, count]));
    expect(counts, text).toEqual(tally(of));
  }
  for (const { text, of } of sample(number, 3, 3)) {
    const stored = (await define(text)).values.flatMap(({ value, count }) =>
      Array(count).fill(Number(value)),
    );
    const exact = people.map(of).flatMap((own) => (own ? Number(own[0]) / Number(own[1]) : []));
    expect(stored, text).toEqual(
      exact.sort((left, right) => left - right).map((own) => expect.closeTo(own, 7)),
    );
  }
});

test("a ratio at its very limit is not over it", async () => {
  const tenths = (text) => Math.round(10 * Number(text));
  const isOver = ({ spend, refunds }) =>
    spend && refunds && tenths(spend) !== 0
      ? (3 * tenths(refunds) - tenths(spend)) * tenths(spend) > 0
      : null;
  expect((await define("refunds / SPEND > 1 / 3")).counts).toEqual(tally(isOver));
  const isLeft = ({ spend, refunds }) =>
    spend && refunds ? tenths(spend) - tenths(refunds) === 2 : null;
  expect((await define("spend - refunds = 0.2")).counts).toEqual(tally(isLeft));
});

test("ages and days go by the workspace's date, before 1970 too", async () => {
  const today = isoOf(TODAY);
  const real = ({ born }) => (born < "2300" ? born : undefined);
  const age = await define("age('year', born, today())");
  expect(age.counts).toEqual(
    tally((person) => {
      const born = real(person);
      return (
        born &&
        Number(today.slice(0, 4)) -
          Number(born.slice(0, 4)) -
          Number(today.slice(5) < born.slice(5))
      );
    }),
  );
  expect(age.warnings).toMatchObject([{ code: "formula.outOfRange" }]);
  const dayOf = (person) => real(person) && Date.parse(real(person)) / 86_400_000;
  expect((await define("current_date - born")).counts).toEqual(
    tally((own) => real(own) && TODAY - dayOf(own)),
  );
  expect((await define("born + INTERVAL 1 DAY + orders")).counts).toEqual(
    tally((own) => real(own) && own.orders && isoOf(dayOf(own) + 1 + Number(own.orders))),
  );
});

test("choices are compared as a rule compares them, lists and derived tags included", async () => {
  await api.tags.editValues({
    key: "tier",
    merge: [{ into: "Gold", values: ["GLD"] }],
    confirm: true,
  });
  const isSilver = ({ tier }) => tier && tier === "Silver";
  const level = await define(
    "CASE tier WHEN 'gld' THEN 'Top' WHEN 12 THEN '' ELSE 'It''s\\\\low' END",
  );
  expect(level.counts).toEqual(tally((own) => own.tier && (isSilver(own) ? "it's\\low" : "top")));
  expect(level.warnings).toMatchObject([{ code: "formula.unknownValue", params: { value: "12" } }]);

  const root = { type: "range", tag: "orders", gte: 1 };
  await api.tags.create({
    key: "买家",
    definition: { values: [{ value: "Buyer", rule: { version: 1, root } }] },
  });
  const mixed = await define(
    `if(\`opt in\`, length(likes) + has(likes, 'TEA'), isNull(\`买家\`) + 10 * has(['top'], ${level.key}))`,
  );
  expect(mixed.counts).toEqual(
    tally((own) => {
      const likes = own.likes?.toLowerCase().split("|") ?? [];
      if (own["opt in"] !== "no")
        return own["opt in"] && likes.length + Number(likes.includes("tea"));
      return own.tier && Number(!(Number(own.orders) >= 1)) + (isSilver(own) ? 0 : 10);
    }),
  );
});

test("values that have an order are not compared by the alphabet", async () => {
  await api.tags.update({ key: "tier", order: ["Silver", "Gold"] });
  expect(await refusalOf("tier >= 'Silver'")).toMatchObject({ code: "formula.notByOrder" });
  await api.tags.update({ key: "tier", order: [] });
});

test("nullIf ignores case, a time may be before 1970, and a test among numbers is a number", async () => {
  expect(Object.keys((await define("nullIf(tier, 'SILVER')")).counts)).toEqual(["gold"]);
  expect((await define("toDateTime(born)")).counts).toHaveProperty("1952-02-29");
  expect((await define("if(orders = 0, 2, orders > 1.05)")).counts).toEqual(
    tally(({ orders }) => ({ 0: 2, 1: 0, 3: 1 })[orders]),
  );
});

test("no number wraps round, and no date stops at 1970", async () => {
  const seconds = Date.parse("1952-02-29") / 1000;
  const cases = [
    ["toUInt8(300)", "300"],
    ["toUInt32(-2.5)", "-2"],
    ["toInt8OrNull('300')", "300"],
    ["CAST(70000 AS SMALLINT)", "70000"],
    ["toFloat32(16777217)", "16777217"],
    ["substring('abc', toUInt8(0.1 * 20))", "bc"],
    ["3000000000 * 3", "9000000000"],
    ["toInt64(1e30)", undefined],
    ["10000000000 * 10000000000", undefined],
    ["toUnixTimestamp(toDate('1952-02-29'))", String(seconds)],
    [`fromUnixTimestamp(${seconds})`, "1952-02-29"],
    ["'1952-02-29'::Date", "1952-02-29"],
    ["toDateOrNull('1952-02-29')", "1952-02-29"],
    ["makeDate(1952, 2, 29)", "1952-02-29"],
    ["toDateTimeOrNull('1952-02-29 10:00:00')", "1952-02-29"],
    ["toStartOfDay(toDateTime('1952-02-29 10:00:00'))", "1952-02-29"],
    ["parseDateTimeBestEffortOrNull('29 Feb 1952')", "1952-02-29"],
    ["parseDateTimeOrNull('29/02/1952', '%d/%m/%Y')", "1952-02-29"],
    ["dateTrunc('month', toDate('1952-02-29'))", "1952-02-01"],
    ["date('1952-02-29')", "1952-02-29"],
    ["parseDateTimeBestEffort('29 Feb 1952', 'UTC')", "1952-02-29"],
    [`fromUnixTimestamp(${seconds}, '%Y')`, "1952"],
    ["(toDateTime('1952-03-01') - toDateTime('1952-02-28')) / 86400", "2"],
    ["CAST(-2.5 AS UNSIGNED)", "-2"],
    ["CAST(100.3 AS REAL)", "100.3"],
    ["toInt32('99999999999999999999')", undefined],
    ["toUInt64(bitNot(length(''))) % 10", "5"],
    ["toInt64(bitNot(length('')))", undefined],
    ["if(toUInt8(2 > 1), 'Yes', 'No')", "Yes"],
    ["if(2 > 1, toInt32(7.5), 0.5)", "7"],
    ["greatest(toInt32(7.5), 7.25)", "7.25"],
    ["CASE 1 WHEN 2 THEN length('abc') ELSE -1 END", "-1"],
  ];
  for (const [expression, value] of cases) {
    const { users } = await api.formulas.preview({ definition: { expression } });
    expect(users[0].value ?? undefined, expression).toBe(value);
  }
});

test("transform compares texts as a rule does", async () => {
  expect((await define("transform(tier, ['SILVER'], ['Low'])")).counts).toEqual(
    tally(({ tier }) => tier && (tier === "Silver" ? "low" : "gold")),
  );
});

test("a formula that gives nobody a value is still a tag that rules can use", async () => {
  const { key, values } = await define("log(orders - 3)");
  expect(values).toEqual([]);
  expect(
    (await api.estimates.count({ rule: { version: 1, root: { type: "has", tag: key } } })).count,
  ).toBe(0);
});

test("the preview shows users with their inputs, and the distribution", async () => {
  const preview = await api.formulas.preview({ definition: { expression: "spend * orders" } });
  const holders = people.filter(({ spend, orders }) => spend && orders);
  expect(preview).toMatchObject({
    kind: "number",
    sampled: 300,
    withValue: holders.length,
    readsToday: false,
  });
  expect(preview.histogram.bins.reduce((total, { count }) => total + count, 0)).toBe(
    holders.length,
  );
  expect(preview.users.map(({ value }) => value !== null)).toEqual([
    true,
    true,
    true,
    true,
    true,
    false,
    false,
  ]);
  for (const { id, inputs, value } of preview.users) {
    const { spend = null, orders = null } = people.find((person) => person.id === id);
    expect(inputs).toEqual([spend, orders]);
    if (value !== null) expect(Number(value)).toBeCloseTo(Number(spend) * Number(orders));
  }
});

test.each([
  ["`opt in` +\n `买家` / / 1", { code: "formula.syntax", params: { word: "/", at: 19 } }],
  ["1 + 消费", { code: "formula.syntax", params: { word: "消费", at: 4, problem: "name" } }],
  ["tier = 'Gold", { code: "formula.syntax", params: { at: 7, problem: "quote" } }],
  ["born > 1999-12-31", { code: "formula.needsQuotes", params: { word: "1999-12-31" } }],
  ["tier IN ('007', 00123)", { code: "formula.needsQuotes", params: { word: "00123" } }],
  ["spend +", { code: "formula.unfinished" }],
  ["(spend + 1", { code: "formula.unfinished" }],
  ["spend orders", { code: "formula.strayWord", params: { word: "orders" } }],
  ["spend, orders", { code: "formula.notOne" }],
  ["code FROM given", { code: "formula.notOne" }],
  ["code", { code: "formula.unknownTag", params: { word: "code" } }],
  ["tuple(*)", { code: "formula.notAllowed" }],
  ["spend / (SELECT 1)", { code: "formula.notAllowed" }],
  ["spend / avg(spend)", { code: "formula.notPerUser", params: { word: "avg" } }],
  ["sumIf(spend, true)", { code: "formula.notPerUser" }],
  ["rank() OVER ()", { code: "formula.notPerUser" }],
  ["unnest(likes)", { code: "formula.notPerUser" }],
  ["rand()", { code: "formula.notPerUser" }],
  ["version()", { code: "sql.barred" }],
  ["datedif(born, born)", { code: "formula.unknownFunction", params: { word: "datedif" } }],
  ["tier / 2", { code: "formula.misfit" }],
  ["if(true, tier, 2)", { code: "formula.misfit" }],
  ["likes = 'Tea'", { code: "formula.isList", params: { word: "likes" } }],
  ["likes IN ('Tea', 'Coffee')", { code: "formula.isList" }],
  ["toRelativeDayNum(born)", { code: "formula.narrow" }],
  ["toDateOrZero(tier)", { code: "formula.narrow", params: { word: "toDateOrZero" } }],
  ["likes", { code: "formula.noKind" }],
  ["parseDateTime(tier, '%Y')", { code: "formula.failed" }],
  [`${"1 + ".repeat(60)}1`, { code: "formula.tooComplex" }],
  [`${"if(".repeat(20)}spend > 1${", true, false)".repeat(20)}`, { code: "formula.tooComplex" }],
])("%j is refused with its cause", async (expression, refusal) => {
  expect(await refusalOf(expression)).toMatchObject(refusal);
});

test("a result of another kind is refused, unless it can be had as that", async () => {
  expect(await refusalOf("spend", "date")).toMatchObject({ code: "formula.wrongKind" });
  expect((await define("orders > 0", "number")).counts).toEqual(
    tally(({ orders }) => orders && Number(orders !== "0")),
  );
});
