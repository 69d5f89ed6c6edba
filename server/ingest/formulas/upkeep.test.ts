// How formula tags and metrics' tags keep up with what they are built on, and keep its secrets.
import { afterAll, beforeAll, expect, test } from "vitest";
import { startErasure } from "#admin/privacy/erasure/job";
import { systemActor } from "#kernel/actor/actor";
import { appRouter } from "#main/http/router";
import { SCOPES } from "#shared/scopes";
import { track } from "#testing/properties/event-workspace";
import { advanceWhenFree } from "#testing/scheduler";
import { importCsv, importEventsCsv, openTestStores, resultOf } from "#testing/stores";

const MINUTE_MS = 60_000;
let stores;
let api;
let later = 0;

const callerWithout = (...lacking: string[]) =>
  appRouter.createCaller({
    stores,
    actor: { ...systemActor, scopes: SCOPES.filter((scope) => !lacking.includes(scope)) },
  });
const rule = (root) => ({ version: 1, root });
const count = async (root) => (await api.estimates.count({ rule: rule(root) })).count;
const valuesOf = async (key) =>
  Object.fromEntries(
    (await api.tags.values({ key })).values.map(({ value, count }) => [value, count]),
  );
const define = async (key, expression) =>
  resultOf(stores, await api.formulas.create({ key, definition: { expression } }));
const redefine = (key, expression, confirm?) =>
  api.formulas.update({ key, definition: { expression }, confirm });
const refusal = (promise) =>
  promise.then(
    () => "accepted",
    (error) => (error.cause ?? error).notice ?? error,
  );

/** Lets the scheduler run until it rests, some minutes on. Returns the titles of the jobs that it started, in order. */
async function settle() {
  later += 5 * MINUTE_MS;
  const titles = [];
  for (let idle = 0; idle < 2; idle++) {
    for (const jobId of await advanceWhenFree(stores, new Date(Date.now() + later))) {
      titles.push((await api.jobs.get({ id: jobId })).title);
      await resultOf(stores, { jobId }).catch(() => {});
      idle = 0;
    }
  }
  return titles;
}

beforeAll(async () => {
  stores = await openTestStores();
  api = callerWithout();
  await importCsv(stores, "id,spend,orders,income\na,30,3,5\nb,10,0,6\nc,50,1,7\nd,,2,8");
  await define("basket", "spend / orders");
  await define("large", "basket >= 20");
});
afterAll(() => stores.close());

test("a change reaches each formula in turn, and a run that is built on them waits for that", async () => {
  expect(await valuesOf("basket")).toEqual({ 10: 1, 50: 1 });
  expect(await settle()).toEqual([]);
  const { id } = await api.audiences.save({
    name: "Large",
    rule: rule({ type: "tag", tag: "large", in: [true] }),
  });
  await api.snapshots.setSchedule({ audience: id, cron: null, onChange: true });
  await settle();

  await importCsv(stores, "id,orders\na,1");
  const { isBehind, refreshedAt } = await api.formulas.get({ key: "basket" });
  expect(isBehind).toBe(true);
  // It has only just been refreshed, and so rests.
  expect(await advanceWhenFree(stores, new Date(refreshedAt))).toEqual([]);
  expect(await settle()).toEqual(["basket", "large", "Large"]);
  expect(await valuesOf("large")).toEqual({ true: 2 });
  await api.snapshots.setSchedule({ audience: id, cron: null, onChange: false });
});

test("a run that is started by hand first refreshes the formulas that lag, and fails with them", async () => {
  const members = async (started) => (await resultOf<{ members }>(stores, await started)).members;
  const audience = "Large";
  await importCsv(stores, "id,orders\nb,0.1");
  expect(await members(api.packages.create({ audience }))).toBe(3);
  await importCsv(stores, "id,orders\nb,9");
  expect(await members(api.snapshots.take({ audience }))).toBe(2);
  const delivery = await api.deliveries.create({ name: "Offer", audience, outputs: [{}] });
  await members(delivery);
  await importCsv(stores, "id,orders\nb,0.1");
  expect(await members(api.deliveries.run({ id: delivery.id }))).toBe(3);
  await api.deliveries.delete({ id: delivery.id });

  await redefine("large", "toYear(parseDateTime(toString(basket), '%b')) > 0", true);
  expect(await refusal(members(api.packages.create({ audience })))).toMatchObject({
    code: "formula.behind",
    params: { tag: "large" },
  });
  await importCsv(stores, "id,orders\nb,0");
  await resultOf(stores, { jobId: (await redefine("large", "basket >= 20", true)).job.id });
  await settle();
});

test("only a formula that reads the date is refreshed when the day changes", async () => {
  await define("days", "today() - toDate('2020-01-01')");
  const jobIds = await advanceWhenFree(stores, new Date(Date.now() + 25 * 60 * MINUTE_MS));
  expect(jobIds).toEqual([(await api.formulas.get({ key: "days" })).job.id]);
  await resultOf(stores, { jobId: jobIds[0] });
  await api.tags.delete({ key: "days" });
});

test("a cycle is refused with its tags' names, also where a rule would close it", async () => {
  expect(await refusal(redefine("basket", "if(large, 1, 2)"))).toMatchObject({
    params: { chain: "basket → large → basket" },
  });
  await api.audiences.save({ name: "Rich", rule: rule({ type: "has", tag: "spend" }) });
  const values = [{ value: "Yes", rule: rule({ type: "audience", audience: "Rich" }) }];
  await api.tags.create({ key: "wealthy", definition: { values } });
  await define("flag", "isNotNull(wealthy)");
  expect(
    await refusal(api.audiences.save({ name: "Rich", rule: rule({ type: "has", tag: "flag" }) })),
  ).toMatchObject({
    params: { chain: "Rich → flag → wealthy → Rich" },
  });

  await api.audiences.save({ name: "Rich", rule: rule({ type: "range", tag: "spend", gt: 40 }) });
  expect(await settle()).toEqual(["flag"]);
  expect(await valuesOf("flag")).toEqual({ true: 1, false: 3 });
});

test("nothing takes a formula's input away, writes over its values, or takes it for consent", async () => {
  const codeOf = async (promise) => (await refusal(promise)).code;
  expect(await refusal(api.tags.delete({ key: "orders" }))).toMatchObject({
    params: { dependants: "“basket”" },
  });
  expect(await codeOf(api.tags.retype({ key: "orders", kind: "choice" }))).toBe("tag.inUse");
  expect(await codeOf(importCsv(stores, "id,basket\na,1"))).toBe("recipe.column");
  await track(stores, [{ type: "identify", userId: "b", traits: { basket: 99 } }]);
  expect(await count({ type: "range", tag: "basket", gte: 99 })).toBe(0);
  expect(await codeOf(redefine("basket", "spend"))).toBe("tag.needsConfirmation");
  expect(await codeOf(redefine("basket", "'text'", true))).toBe("tag.inUse");
  expect((await api.tags.get({ key: "orders" })).usedBy.map(({ name }) => name)).toEqual([
    "basket",
    "large",
    "Large",
  ]);

  const consent = (root) => api.presets.setConsent({ key: "meta", rule: root && rule(root) });
  expect(await codeOf(consent({ type: "audience", audience: "Large" }))).toBe("recipe.asConsent");
  await api.audiences.save({ name: "Agreed", rule: rule({ type: "all" }) });
  await consent({ type: "audience", audience: "Agreed" });
  expect(
    await codeOf(api.audiences.save({ name: "Agreed", rule: rule({ type: "has", tag: "large" }) })),
  ).toBe("recipe.asConsent");
});

test("a formula is as restricted and as personal as the inputs of the values that it holds", async () => {
  await define("doubled", "income * 2");
  await define("halved", "doubled / 4");
  await api.tags.update({ key: "income", restricted: true, personal: true });
  const outsider = callerWithout("tags:restricted");
  const keysFor = async (caller) => (await caller.formulas.list()).formulas.map(({ key }) => key);
  expect(await keysFor(outsider)).toEqual(["basket", "large", "flag"]);
  const trial = { definition: { expression: "halved" } };
  expect(await refusal(outsider.formulas.preview(trial))).toMatchObject({
    code: "formula.unknownTag",
  });
  const analyst = callerWithout("identifiers:read");
  for (const attempt of [
    () => analyst.tags.values({ key: "halved" }),
    () => analyst.formulas.preview(trial),
  ]) {
    expect(await refusal(attempt())).toMatchObject({ code: "personal.guarded" });
  }
  expect((await callerWithout("users:read").formulas.preview(trial)).users).toEqual([]);

  // This formula fails, so the values that came from the income stay.
  const failing = await redefine("halved", "parseDateTime(toString(spend), '%b')");
  expect(await refusal(resultOf(stores, { jobId: failing.job.id }))).toMatchObject({
    code: "formula.failed",
  });
  expect(await keysFor(outsider)).not.toContain("halved");
  await resultOf(stores, { jobId: (await redefine("halved", "spend / 2")).job.id });
  expect(await keysFor(outsider)).toContain("halved");

  // A history goes on holding them.
  await api.tags.keepHistory({ key: "doubled", days: 30 });
  await resultOf(stores, { jobId: (await redefine("doubled", "spend * 2")).job.id });
  expect(await keysFor(outsider)).not.toContain("doubled");
  expect(await api.tags.get({ key: "doubled" })).toMatchObject({ personal: true });
});

test("a metric's columns become tags that follow its runs, and lose erased users", async () => {
  const load = (...lines) =>
    importEventsCsv(stores, ["id,time,event,item,amount", ...lines].join("\n"));
  await load(
    "a,2024-03-05T23:30:00Z,buy,Tea,0.1",
    "a,2024-03-04T10:00:00Z,buy,tea,0.2",
    "c,2024-03-01T10:00:00Z,buy,Cup,5",
  );
  const query = `SELECT user, sum(toDecimal64(properties['amount'], 2)) AS total, max(time) AS last, count() > 1 ? true : false AS again,
    groupArray(properties['item']) AS items, map('a', 1) AS other FROM events GROUP BY user`;
  await resultOf(
    stores,
    await api.metrics.create({ name: "Buyers", query, key: "user", perUser: true, cron: null }),
  );
  const create = (column, caller = api) =>
    caller.metricTags.create({ key: column, definition: { metric: "Buyers", column } });
  expect(await refusal(create("other"))).toMatchObject({ code: "metricTag.badColumn" });
  expect(await refusal(create("total", callerWithout("features:read")))).toMatchObject({
    code: "auth.missingScope",
  });
  for (const column of ["total", "last", "again", "items"])
    await resultOf(stores, await create(column));
  expect(await valuesOf("total")).toEqual({ 0.3: 1, 5: 1 });
  expect(await valuesOf("last")).toEqual({ "2024-03-01": 1, "2024-03-05": 1 });
  expect(await valuesOf("again")).toEqual({ true: 1, false: 1 });
  expect(await count({ type: "tag", tag: "items", in: ["TEA"] })).toBe(1);
  expect(Object.values(await valuesOf("items"))).toEqual([1, 1]);
  expect(await refusal(api.metrics.delete({ metric: "Buyers" }))).toMatchObject({
    code: "metric.inUse",
  });
  await api.events.markProperty({ event: "buy", property: "item", personal: true });
  expect((await api.tags.get({ key: "items" })).personal).toBe(true);

  await load("d,2024-03-06T10:00:00Z,buy,Pot,7");
  await resultOf(stores, await api.metrics.refresh({ metric: "Buyers" }));
  await resultOf(stores, await startErasure(stores, systemActor, { ids: ["c"] }));
  expect(await valuesOf("basket")).toEqual({ 30: 1 });
  await settle();
  expect(await valuesOf("total")).toEqual({ 0.3: 1, 7: 1 });
  expect(await valuesOf("flag")).toEqual({ false: 3 });
});
