import { createHash } from "node:crypto";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { collect } from "#main/boot/collect";
import { sql } from "#platform/warehouse/sql";
import { startTestServer } from "#testing/server";
import { importCsv, resultOf } from "#testing/stores";
import { recountAudiences } from "../audiences/sizes";

const CITIES = ["Beijing", "BJ", "Peking", "Shanghai", "SH", "O'slo", ""];
const LIKES = ["football", "soccer", "tea", "chess"];

function userOf(id, round = 0) {
  const dice = createHash("sha256").update(`${id} ${round}`).digest();
  return {
    id,
    city: CITIES[dice[0] % CITIES.length],
    likes: LIKES.filter((_, index) => dice[1 + index] < 110),
    age: dice[6] < 20 ? "" : 15 + (dice[7] % 60),
    sex: 1 + (dice[8] % 2),
    code: `${dice[9] % 5}`,
  };
}

// The oracle: plain filters over these.
const users = new Map();
const countOf = (keep) => [...users.values()].filter(keep).length;
const aged = (from, to) => (user) => user.age !== "" && user.age >= from && user.age < to;
const inBeijing = ({ city }) => ["Beijing", "BJ", "Peking"].includes(city);
const likesFootball = ({ likes }) => likes.includes("football") || likes.includes("soccer");

let server;
let api;

async function load(from, to, round) {
  const batch = Array.from({ length: to - from }, (_, index) => userOf(from + index, round));
  for (const user of batch) users.set(user.id, user);
  const lines = batch.map((user) => Object.values({ ...user, likes: user.likes.join("|") }).join());
  await importCsv(server.stores, ["id,city,likes,age,sex,code", ...lines].join("\n"), {
    multi: ["likes"],
    kinds: [{ column: "code", kind: "choice" }],
  });
}

beforeAll(async () => {
  server = await startTestServer({ bucketShift: 6 });
  api = server.trpc;
  await load(0, 400, 0);
  await save("Young", range("age", { lt: 35 }));
  await save("Even", tag("sex", 2));
});
afterAll(() => server.close());

const rule = (root) => ({ version: 1, root });
const tag = (key, ...values) => ({ type: "tag", tag: key, in: values });
const range = (key, bounds) => ({ type: "range", tag: key, ...bounds });
const audience = (name) => ({ type: "audience", audience: name });
const save = (name, root) => api.audiences.save.mutate({ name, rule: rule(root) });
const estimate = (root) => api.estimates.count.query({ rule: rule(root) });
const refusal = (call) =>
  call.then(
    () => "accepted",
    (error) => error.data.notice,
  );
const define = (values, match = "first") => ({
  match,
  values: Object.entries(values).map(([value, root]) => ({ value, rule: rule(root) })),
});

/** By SQL, and in memory as the canvas asks. */
async function expectCount(root, keep) {
  expect((await estimate(root)).count).toBe(countOf(keep));
  expect((await estimate({ ...root, id: "node" })).count).toBe(countOf(keep));
}

/** Rules, the value list and TGI must all agree with the oracle. */
async function expectValues(key, oracle) {
  const entries = Object.entries(oracle);
  for (const [value, keep] of entries) await expectCount(tag(key, value), keep);
  const { values } = await api.tags.values.query({ key });
  expect(Object.fromEntries(values.map(({ value, count }) => [value, count]))).toEqual(
    Object.fromEntries(entries.map(([value, keep]) => [value, countOf(keep)])),
  );
  expect((await api.tags.get.query({ key })).valueCount).toBe(entries.length);
  for (const baseline of [undefined, "Even"]) {
    const { rows } = await api.reports.tgi.query({ audiences: ["Young"], baseline, tags: [key] });
    expect(rows.map((row) => [row.value, row.count, row.baselineCount]).sort()).toEqual(
      entries
        .map(([value, keep]) => [
          value,
          countOf((user) => keep(user) && aged(0, 35)(user)),
          countOf((user) => keep(user) && (!baseline || user.sex === 2)),
        ])
        .sort(),
    );
  }
}

describe("merged values", () => {
  const is =
    (...names) =>
    ({ city }) =>
      names.includes(city);
  const likes = (name) => (user) => user.likes.includes(name);

  test("change a saved audience only once that is confirmed", async () => {
    await save("Capital", tag("city", "Beijing"));
    await save("Not capital", { type: "not", child: audience("Capital") });
    await save("Coast", tag("city", "Shanghai", "SH"));
    await api.tags.editValues.mutate({
      key: "city",
      merge: [{ into: "Shanghai", values: ["sh"] }],
    });

    const merge = [
      { into: "BJ", values: ["Peking"] },
      { into: "Beijing", values: ["bj"] },
    ];
    expect(await refusal(api.tags.editValues.mutate({ key: "city", merge }))).toMatchObject({
      code: "tag.needsConfirmation",
      params: { dependants: "“Capital”, “Not capital”" },
    });
    await expectCount(audience("Capital"), is("Beijing"));
    await api.tags.editValues.mutate({ key: "city", merge, confirm: true });
    await expectCount(audience("Capital"), inBeijing);
    await expectCount(tag("city", "peking"), inBeijing);

    await recountAudiences(server.stores);
    const { points } = await api.audiences.sizes.query({ audience: "Capital" });
    expect(points.at(-1).count).toBe(countOf(inBeijing));
  });

  test("count each user once everywhere, before and after another import", async () => {
    const merge = [{ into: "Ball games", values: ["football", "soccer"] }];
    await api.tags.editValues.mutate({ key: "likes", merge });
    expect(countOf((user) => likes("football")(user) && likes("soccer")(user))).toBeGreaterThan(0);
    for (const round of [0, 1]) {
      if (round) await load(300, 500, round);
      await expectValues("city", {
        Beijing: inBeijing,
        Shanghai: is("Shanghai", "SH"),
        "O'slo": is("O'slo"),
      });
      await expectValues("likes", {
        "Ball games": likesFootball,
        tea: likes("tea"),
        chess: likes("chess"),
      });
    }
    expect((await estimate(tag("likes", "Ball games"))).warnings).toEqual([]);
  });

  test("are found by any of their names, and can be parted again", async () => {
    for (const query of [{ search: "pek" }, { only: ["BJ"] }]) {
      expect((await api.tags.values.query({ key: "city", ...query })).values).toEqual([
        { value: "Beijing", count: countOf(inBeijing), merged: ["Peking", "bj"] },
      ]);
    }
    await api.tags.editValues.mutate({ key: "city", unmerge: ["BJ", "Shanghai"], confirm: true });
    await expectValues("city", {
      Beijing: is("Beijing", "Peking"),
      ...Object.fromEntries(["BJ", "Shanghai", "SH", "O'slo"].map((name) => [name, is(name)])),
    });
  });
});

test("a label is shown and searched, and the value stays what rules name", async () => {
  await api.tags.editValues.mutate({ key: "sex", labels: [{ value: "1.0", label: "Male" }] });
  const male = { value: "1", label: "Male", count: countOf(({ sex }) => sex === 1) };
  expect((await api.tags.values.query({ key: "sex", search: "mal" })).values).toEqual([male]);
  const { rows } = await api.reports.tgi.query({ audiences: ["Young"], tags: ["sex"] });
  expect(rows.map(({ value, label }) => [value, label])).toEqual([
    ["1", "Male"],
    ["2", undefined],
  ]);
  const labels = [{ value: "1", label: null }];
  expect((await api.tags.editValues.mutate({ key: "sex", labels })).labels).toEqual([]);
});

test("bins shape the histogram and TGI, and no rule", async () => {
  expect((await refusal(api.tags.update.mutate({ key: "age", bins: [30, 18] }))).code).toBe(
    "tag.badBins",
  );
  await api.tags.update.mutate({ key: "age", bins: [18, "30.5", 60] });
  const expected = [aged(0, 18), aged(18, 30.5), aged(30.5, 60), aged(60, 99)].map(countOf);
  const { bins } = await api.tags.histogram.query({ key: "age" });
  expect(bins.map(({ count }) => count)).toEqual(expected);
  const { rows } = await api.reports.tgi.query({
    audiences: ["Even"],
    tags: ["age"],
    binned: true,
  });
  expect(rows.map(({ baselineCount }) => baselineCount)).toEqual(expected);
  await expectCount(range("age", { gte: 23, lt: 41 }), aged(23, 41));
});

describe("derived tags", () => {
  const stages = {
    Young: audience("Young"),
    Fan: tag("likes", "soccer"),
    Grown: range("age", { gte: 30 }),
  };
  const young = aged(0, 35);

  test("give the first or every matching value, and follow the data", async () => {
    await api.tags.create.mutate({ key: "stage", definition: define(stages) });
    await api.tags.create.mutate({ key: "traits", definition: define(stages, "all") });
    for (const round of [0, 2]) {
      if (round) await load(100, 250, round);
      await expectValues("stage", {
        Young: young,
        Fan: (user) => !young(user) && likesFootball(user),
        Grown: (user) => aged(35, 99)(user) && !likesFootball(user),
      });
      await expectValues("traits", { Young: young, Fan: likesFootball, Grown: aged(30, 99) });
      expect((await api.tags.get.query({ key: "stage" })).users).toBe(
        countOf((user) => user.age !== "" || likesFootball(user)),
      );
    }
    const { rows } = await api.reports.tgi.query({ audiences: ["Young"] });
    expect(rows).toContainEqual(
      expect.objectContaining({ tag: "stage", value: "Young", count: countOf(young) }),
    );
    expect((await estimate(tag("stage", "Old"))).warnings[0].code).toBe("rule.unknownValues");
  });

  test("refuse cycles through audiences and tags", async () => {
    await api.tags.create.mutate({ key: "tier", definition: define({ A: tag("stage", "fan") }) });
    expect(await refusal(save("Young", tag("tier", "A")))).toMatchObject({
      code: "rule.cycle",
      params: { chain: "Young → tier → stage → Young" },
    });
    const definition = define({ ...stages, Loop: tag("tier", "A") });
    const { message } = await refusal(api.tags.redefine.mutate({ key: "stage", definition }));
    expect(message).toContain("stage → tier → stage");
  });

  test("keep what depends on them, and what they depend on, whole", async () => {
    const redefine = (values, confirm) =>
      api.tags.redefine.mutate({ key: "stage", definition: define(values), confirm });
    expect((await refusal(redefine({ Young: stages.Young }, true))).code).toBe("tag.valueInUse");
    expect((await refusal(redefine({ Fan: stages.Fan }))).code).toBe("tag.needsConfirmation");
    const { definition: opened } = await api.tags.get.query({ key: "stage" });
    const edit = { key: "stage", expectedDefinition: opened, confirm: true };
    await api.tags.redefine.mutate({ ...edit, definition: define({ Fan: stages.Fan }) });
    const reverting = api.tags.redefine.mutate({ ...edit, definition: opened });
    expect((await refusal(reverting)).code).toBe("edit.outdated");
    await expectCount(tag("tier", "A"), likesFootball);
    expect((await refusal(api.audiences.delete.mutate({ audience: "Young" }))).message).toContain(
      "“traits”",
    );
    await expect(importCsv(server.stores, "id,Stage\n1,x")).rejects.toMatchObject({
      code: "tag.derivedColumn",
    });
    expect(
      (await api.tags.get.query({ key: "likes" })).usedBy.map(({ id, direct }) => [id, direct]),
    ).toEqual([
      ["stage", true],
      ["traits", true],
      ["tier", false],
    ]);
    expect((await api.audiences.summary.query({ audience: "Young" })).usedByTags).toEqual([
      { key: "traits", name: "traits" },
    ]);
  });

  test("a version that excludes a value renamed since is not restored", async () => {
    await api.tags.create.mutate({ key: "risk", definition: define({ High: tag("sex", 1) }) });
    await save("Safe", { type: "not", child: tag("risk", "high") });
    await save("Safe", tag("sex", 2));
    await api.tags.redefine.mutate({ key: "risk", definition: define({ Top: tag("sex", 1) }) });
    expect(
      await refusal(api.audiences.restore.mutate({ audience: "Safe", version: 1 })),
    ).toMatchObject({ code: "tag.undefinedValue", params: { tag: "risk", value: "high" } });
    const definition = define({ Any: tag("risk", "High") });
    expect((await refusal(api.tags.create.mutate({ key: "risky", definition }))).message).toContain(
      "has no value “High”",
    );
  });
});

test("a retired tag goes on counting where it is used, and is added nowhere else", async () => {
  expect(
    (await refusal(api.tags.updateMany.mutate({ keys: ["code", "age"], state: "draft" }))).code,
  ).toBe("tag.draftInUse");
  expect((await api.tags.get.query({ key: "code" })).state).toBe("active");

  await api.tags.updateMany.mutate({ keys: ["code", "age"], state: "retired" });
  await expectCount(audience("Young"), aged(0, 35));
  expect((await save("Young", range("age", { lte: 34 }))).warnings[0].code).toBe("tag.inactive");
  expect((await refusal(save("Old", range("age", { gt: 60 })))).code).toBe("tag.notActive");
  const { rows } = await api.reports.tgi.query({ audiences: ["Young"] });
  expect(rows.map((row) => row.tag)).toContain("traits");
  expect(rows.map((row) => row.tag)).not.toContain("age");
  await api.tags.updateMany.mutate({ keys: ["code", "age"], state: "active" });
});

describe("retyping and deleting", () => {
  const retype = async (key, kind) =>
    resultOf(server.stores, await api.tags.retype.mutate({ key, kind }));

  test("are refused, with the dependants' names, while the tag is in use", async () => {
    expect(
      (await refusal(api.tags.retype.mutate({ key: "sex", kind: "choice" }))).message,
    ).toContain("“Even”");
    expect((await refusal(api.tags.delete.mutate({ key: "sex" }))).message).toContain("“Even”");
  });

  test("retyping converts every layer's values, or none", async () => {
    await expect(retype("code", "boolean")).rejects.toMatchObject({
      code: "tag.valuesDoNotFit",
      params: { users: countOf(({ code }) => Number(code) > 1) },
    });
    const { publishedAt } = await api.workspace.get.query();
    await retype("code", "number");
    expect((await api.workspace.get.query()).publishedAt).toBe(publishedAt);
    await expectCount(
      { type: "and", children: [range("code", { gte: 3 }), audience("Even")] },
      ({ code, sex }) => Number(code) >= 3 && sex === 2,
    );
    expect(await api.tags.get.query({ key: "code" })).toMatchObject({
      kind: "number",
      users: users.size,
      source: { name: "users.csv" },
    });
    expect((await estimate({ type: "all" })).count).toBe(users.size);
  });

  test("a deleted tag's data is collected, and its key starts afresh", async () => {
    const { stores } = server;
    const [{ allocation, field }] = (await stores.catalog.read()).requireTag("code").layers;
    const stored = () =>
      stores.warehouse.home.rows(
        sql`SELECT label FROM tag_values WHERE version = ${allocation} AND field = ${field}`,
      );
    await api.tags.delete.mutate({ key: "code" });
    expect(await stored()).toHaveLength(5);
    await collect(stores, new Date(Date.now() + 86_400_000));
    expect(await stored()).toEqual([]);
    await importCsv(stores, "id,code\n1,x");
    expect((await api.tags.values.query({ key: "code" })).values).toEqual([
      { value: "x", count: 1 },
    ]);
  });
});

test("an added identifier type can be imported at once", async () => {
  const type = { key: "openid", name: "OpenID" };
  await api.tags.addIdentifierType.mutate(type);
  expect((await refusal(api.tags.addIdentifierType.mutate(type))).code).toBe(
    "identifier.typeTaken",
  );
  await importCsv(server.stores, "id,open\n1,a\n2,b", {
    identifiers: [{ type: "openid", column: "open" }],
  });
  expect((await api.estimates.reach.query({ rule: rule({ type: "all" }) })).identifiers).toEqual([
    { type: "openid", name: "OpenID", users: 2 },
  ]);
});
