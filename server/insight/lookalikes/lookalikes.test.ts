import { afterAll, beforeAll, expect, test } from "vitest";
import { readMigrations } from "#platform/db/migrate";
import { SCOPES } from "#shared/scopes";
import { users } from "#testing/buyers";
import { packageLines } from "#testing/packages";
import { startTestServer } from "#testing/server";
import { importCsv, importEventsCsv, resultOf } from "#testing/stores";

const is = (tag, value) => ({ version: 1, root: { type: "tag", tag, in: [value] } });
let server;
let api;

async function load(rows, columns) {
  const lines = rows.map((user) => columns.map((column) => [user[column]].flat().join("|")));
  await importCsv(server.stores, [columns, ...lines].join("\n"), {
    multi: columns.filter((column) => column === "likes"),
  });
}

async function train(request) {
  const { modelId } = await resultOf(server.stores, await api.lookalikes.train.mutate(request));
  return api.lookalikes.get.query({ id: modelId });
}

async function choose({ id }, size) {
  const saved = await resultOf(
    server.stores,
    await api.lookalikes.save.mutate({ id, size, name: "Alike", replace: true }),
  );
  const chosen = new Set((await packageLines(server.stores, { audience: saved.id })).lines);
  return { ...saved, members: users.filter((user) => chosen.has(user.id)) };
}

beforeAll(async () => {
  server = await startTestServer({ bucketShift: 10 });
  api = server.trpc;
  // A third of the users get their real age and city only from a second layer.
  const misled = users.map((user, index) =>
    index % 3 ? user : { ...user, age: 45, city: "Rome" },
  );
  await load(misled, Object.keys(users[0]));
  await load(
    users.filter((_, index) => index % 3 === 0),
    ["id", "age", "city"],
  );
  await api.tags.editValues.mutate({ key: "city", merge: [{ into: "Rome", values: ["Roma"] }] });
  await api.audiences.save.mutate({ name: "Buyers", rule: is("buyer", true) });
  await api.audiences.save.mutate({ name: "Heads", rule: is("coin", "heads") });
  await api.audiences.save.mutate({ name: "Shop", rule: is("shop", "a") });
});
afterAll(() => server.close());

test("a model finds the planted traits, and its audience is the best scored outside the seed", async () => {
  const model = await train({ seed: "Buyers" });
  expect(model).toMatchObject({ definingTags: ["buyer"], betterThanChance: true, warnings: [] });
  expect(model.auc).toBeGreaterThan(0.78);
  expect(model.factors[0]).toMatchObject({ tag: "city", value: "Rome" });
  expect(model.factors.slice(0, 4)).toContainEqual(expect.objectContaining({ value: "tea" }));
  expect(model.curve[0].lift).toBeGreaterThan(2);
  expect(model.curve.at(-1)).toMatchObject({ size: model.candidates, lift: expect.closeTo(1, 10) });

  const { weights } = await server.stores.db.lookalikeModel.findUniqueOrThrow({
    where: { id: model.id },
  });
  const featuresOf = (user, { key, kind, edges }) =>
    kind === "choice"
      ? [user[key]].flat().map((value) => value.toLowerCase().replace("roma", "rome"))
      : [String(edges.filter((edge) => Number(edge) <= user[key]).length)];
  const scoreOf = (user) =>
    weights
      .flatMap((tag) => tag.weights.filter(([name]) => featuresOf(user, tag).includes(name)))
      .reduce((sum, [, weight]) => sum + weight, 0);
  const { members } = await choose(model, 500);
  const passedOver = users.filter((user) => !user.buyer && !members.includes(user));
  expect([members.length, members.filter(({ buyer }) => buyer).length]).toEqual([500, 0]);
  expect(Math.min(...members.map(scoreOf))).toBeGreaterThan(
    Math.max(...passedOver.map(scoreOf)) - 0.001,
  );
});

test("the pool, the negatives and excluded tags are respected, and a changed tag stops the model", async () => {
  const model = await train({
    seed: "Buyers",
    pool: "Heads",
    negatives: "Shop",
    excludeTags: ["CITY"],
  });
  expect(model.tags.toSorted()).toEqual(["age", "coin", "likes"]);
  const candidates = users.filter(
    ({ buyer, coin, shop }) => !buyer && coin === "heads" && shop !== "a",
  );
  expect(candidates).toEqual(expect.arrayContaining((await choose(model, 40)).members));
  expect(await choose(model, 100_000)).toMatchObject({
    members: candidates,
    warnings: [{ code: "lookalike.fewCandidates" }],
  });
  await expect(api.lookalikes.save.mutate({ id: model.id, size: 5, name: "Shop" })).rejects.toThrow(
    /Shop/,
  );
  await api.tags.update.mutate({ key: "likes", restricted: true });
  await expect(choose(model, 40)).rejects.toMatchObject({ code: "lookalike.outdated" });
});

test("a seed that nothing predicts is said to be no better than chance, and a tiny one is refused", async () => {
  const model = await train({ seed: "Heads" });
  expect(model).toMatchObject({
    betterThanChance: false,
    warnings: [{ code: "lookalike.chance" }],
  });
  expect(model.tags).not.toContain("likes");
  // Buyers differ from the rest in city and age, which says nothing about the coin.
  expect((await train({ seed: "Heads", pool: "Buyers" })).betterThanChance).toBe(false);
  await api.audiences.save.mutate({ name: "Nobody", rule: is("shop", "z") });
  await expect(train({ seed: "Nobody" })).rejects.toThrow(/at least 20 users in the seed/);
});

const finish = async (starting) => resultOf(server.stores, await starting);
const saveRule = (name, root) => api.audiences.save.mutate({ name, rule: { version: 1, root } });
const definingTagsOf = async (name) =>
  (await api.reports.tgi.query({ audiences: [name] })).audiences[0].definingTags.toSorted();

test("an earlier lookalike is replaced only when that is asked for", async () => {
  const { id } = await train({ seed: "Buyers" });
  const before = await api.audiences.get.query({ audience: "Alike" });
  await expect(api.lookalikes.save.mutate({ id, size: 7, name: "alike" })).rejects.toMatchObject({
    data: { notice: { code: "lookalike.exists" } },
  });
  expect((await choose({ id }, 7)).version).toBe(before.version + 1);
});

test("restricting a weighed tag hides the lookalike and what was made from it, in format 1 too", async () => {
  const { db, catalog } = server.stores;
  const model = await train({ seed: "Buyers", excludeTags: ["coin"] });
  const { id } = await finish(
    api.lookalikes.save.mutate({ id: model.id, size: 500, name: "Near" }),
  );
  await saveRule("On top", { type: "audience", audience: "Near" });
  await packageLines(server.stores, { audience: "On top" });
  const { allocationId } = await db.snapshot.findFirstOrThrow({
    where: { audienceName: "On top" },
  });
  const saving = { id: allocationId, part: "members", name: "Frozen" };
  const frozen = await finish(api.snapshots.save.mutate(saving));
  await api.overlap.save.mutate({ name: "Region", inside: ["Near", "Heads"], outside: [] });

  const key = await server.keyWith(SCOPES.filter((scope) => scope !== "tags:restricted"));
  async function statusesWithout(tag) {
    await api.tags.update.mutate({ key: tag, restricted: true });
    const responses = await Promise.all(
      ["Near", "On top", "Frozen", "Region"].map((name) =>
        server.rest("GET", `/audiences/${name}`, undefined, { key }),
      ),
    );
    await api.tags.update.mutate({ key: tag, restricted: false });
    return [...new Set(responses.map(({ status }) => status))];
  }
  async function check() {
    expect(await statusesWithout("age")).toEqual([404]);
    // The tags that it weighed are what its portrait is about.
    for (const name of ["Near", "Frozen"]) expect(await definingTagsOf(name)).toEqual(["buyer"]);
  }
  await check();

  const [upgrade] = (await readMigrations())
    .map(({ sql }) => sql)
    .join("")
    .match(/DO \$weighed_tags\$.*\$weighed_tags\$/s);
  const tagIds = [(await catalog.read()).requireTag("buyer").id];
  for (const keepsModel of [true, false]) {
    if (!keepsModel) await api.lookalikes.delete.mutate({ id: model.id });
    await db.audience.updateMany({ where: { id: { in: [id, frozen.id] } }, data: { tagIds } });
    const origin = { type: "lookalike", modelId: model.id, auc: model.auc };
    await db.audienceVersion.updateMany({ where: { audienceId: id }, data: { origin } });
    expect(await statusesWithout("age")).toEqual([200]);
    await db.$executeRawUnsafe(upgrade);
    await check();
  }
});

test("neither a model nor a portrait learns from the event that defines the audience", async () => {
  const buyers = users.filter(({ buyer }) => buyer);
  const strangers = Array.from({ length: 3000 }, (_, index) => `stranger${index}`);
  const rows = [
    ...buyers.map(({ id }) => `${id},Purchase,2024-03-05`),
    ...strangers.map((id) => `${id},view,2024-03-05`),
  ];
  await importEventsCsv(server.stores, ["id,event,time", ...rows].join("\n"));
  for (const [key, event, aggregate] of [
    ["orders", "purchase", "count"],
    ["recency", "PURCHASE", "daysSinceLast"],
    ["refunds", "refund", "count"],
  ]) {
    await finish(api.behaviours.create.mutate({ key, definition: { event, aggregate } }));
  }
  const ordered = { type: "range", tag: "orders", gte: 1 };
  const root = { type: "and", children: [ordered, is("shop", "a").root] };
  const definition = {
    type: "rules",
    match: "first",
    values: [{ value: "yes", rule: { version: 1, root } }],
  };
  await api.tags.create.mutate({ key: "regular", definition });
  await saveRule("Purchased", { type: "event", event: "purchase" });
  await saveRule("Ordered", ordered);
  await packageLines(server.stores, { audience: "Purchased" });
  const { allocationId } = await server.stores.db.snapshot.findFirstOrThrow({
    where: { audienceName: "Purchased" },
  });
  await finish(
    api.snapshots.save.mutate({ id: allocationId, part: "members", name: "Had bought" }),
  );
  for (const name of ["Purchased", "Ordered", "Had bought"]) {
    expect(await definingTagsOf(name), name).toEqual(["orders", "recency", "regular"]);
  }

  // The tag `buyer` has just the seed's users, though no rule says so.
  const model = await train({ seed: "Purchased" });
  expect(model.definingTags).toEqual(["orders", "recency", "buyer"]);
  expect(model.auc).toBeLessThan(0.9);

  // Strangers have nothing but zeros, so they are no candidates.
  expect(model.candidates).toBe(users.length - buyers.length);
  const saved = await choose(model, 5000);
  expect([saved.count, saved.members.length]).toEqual([model.candidates, model.candidates]);

  // A model that did learn from them, as one of format 1 may have, makes no more audiences.
  const { id, seed } = await train({ seed: "Purchased", useDefiningTags: true });
  const inputs = { seed, negatives: null, pool: null, excludeTags: [], useDefiningTags: false };
  await server.stores.db.lookalikeModel.update({ where: { id }, data: { inputs } });
  await expect(choose({ id }, 5)).rejects.toMatchObject({ code: "lookalike.learnedBack" });
});

test("a formula on a restricted tag is not weighed, and hides a lookalike that weighed it earlier", async () => {
  await finish(api.formulas.create.mutate({ key: "years", definition: { expression: "age" } }));
  const model = await train({ seed: "Buyers", excludeTags: ["age"] });
  expect(model.tags).toContain("years");
  await finish(api.lookalikes.save.mutate({ id: model.id, size: 500, name: "Of an age" }));

  await api.tags.update.mutate({ key: "age", restricted: true });
  const key = await server.keyWith(SCOPES.filter((scope) => scope !== "tags:restricted"));
  expect((await server.rest("GET", "/audiences/Of an age", undefined, { key })).status).toBe(404);
  await expect(choose(model, 40)).rejects.toMatchObject({ code: "lookalike.outdated" });
  expect((await train({ seed: "Buyers" })).tags).not.toContain("years");
});
