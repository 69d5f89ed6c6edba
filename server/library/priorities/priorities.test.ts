import { afterAll, beforeAll, expect, test } from "vitest";
import { runnableDelivery } from "#activation/deliveries/tasks";
import { requestRun } from "#activation/snapshots/runs";
import { systemActor } from "#kernel/actor/actor";
import { loadCatalog } from "#kernel/catalog/load";
import { ROLE_SCOPES } from "#shared/scopes";
import { linesOf, packageLines } from "#testing/packages";
import { startTestServer } from "#testing/server";
import { importCsv, resultOf } from "#testing/stores";

const ruleOf = (root) => ({ version: 1, root });
const between = (gte, lt) => ruleOf({ type: "range", tag: "n", gte, lt });
const ids = (from, to) => Array.from({ length: to - from }, (_, n) => `u${from + n}`);
const placesOf = (...entries) => entries.map(([audience, cap]) => ({ audience, cap }));
let server;
let api;

const finish = async (starting) => resultOf(server.stores, await starting);
const membersOf = async (audience) =>
  (await packageLines(server.stores, { audience })).lines.sort();
const load = (rows) => importCsv(server.stores, ["id,n", ...rows].join("\n"));

beforeAll(async () => {
  server = await startTestServer({ bucketShift: 7 });
  api = server.trpc;
  await load(ids(0, 400).map((id, n) => `${id},${n}`));
  for (const [name, from, to] of [
    ["A", 0, 100],
    ["B", 50, 200],
    ["C", 0, 300],
  ])
    await api.audiences.save.mutate({ name, rule: between(from, to) });
});
afterAll(() => server.close());

test("a user falls to the first place that has room", async () => {
  const group = await api.priorities.create.mutate({
    name: "Week",
    places: placesOf(["A", 60], ["B", null], ["C", 1000]),
  });
  const [first, second, third] = await Promise.all(
    group.places.map(({ place }) => membersOf(place.id)),
  );
  const without = (all, ...taken) => all.filter((id) => !taken.flat().includes(id)).sort();
  expect(first).toHaveLength(60);
  expect(without(first, ids(0, 100))).toEqual([]);
  expect(second).toEqual(without(ids(50, 200), first));
  expect(third).toEqual(without(ids(0, 300), first, second));
  expect(group.places.map(({ figures }) => figures)).toEqual([
    { eligible: 100, lost: [], overCap: 40, count: 60, heldOut: 0 },
    { eligible: 150, lost: [150 - second.length], overCap: 0, count: second.length, heldOut: 0 },
    { eligible: 300, lost: [60, second.length], overCap: 0, count: third.length, heldOut: 0 },
  ]);
  expect(group.places[1].place.name).toBe("Week · B");
});

test("a place keeps its audience when the order changes, and only its group changes it", async () => {
  const before = await api.priorities.get.query({ group: "week" });
  const edit = { group: "Week", name: "Week", places: placesOf(["B", null], ["A", null]) };
  const after = await api.priorities.update.mutate(edit);
  expect(after.places.map(({ place }) => place.id)).toEqual(
    [1, 0].map((old) => before.places[old].place.id),
  );
  expect(await membersOf("Week · A")).toEqual(ids(0, 50).sort());
  await expect(api.audiences.get.query({ audience: "Week · C" })).rejects.toThrow("no audience");

  const refusals = [
    [
      () => api.priorities.update.mutate({ ...edit, expectedUpdatedAt: before.updatedAt }),
      "edit.outdated",
    ],
    [
      () => api.audiences.save.mutate({ name: "Week · A", rule: between(0, 9) }),
      "priority.isPlace",
    ],
    [() => api.audiences.delete.mutate({ audience: "Week · A" }), "priority.isPlace"],
    [() => api.audiences.delete.mutate({ audience: "A" }), "audience.inUse"],
    [
      () => api.priorities.create.mutate({ name: "WEEK", places: placesOf(["A", 1]) }),
      "priority.nameTaken",
    ],
    [
      () => api.priorities.update.mutate({ ...edit, places: placesOf(["A", 1], ["a", 2]) }),
      "priority.repeated",
    ],
    [
      () => api.priorities.update.mutate({ ...edit, places: placesOf(["B", 1], ["Week · B", 2]) }),
      "priority.builtOnPlace",
    ],
  ];
  for (const [attempt, code] of refusals)
    await expect(attempt()).rejects.toMatchObject({ data: { notice: { code } } });
  await api.audiences.edit.mutate({ audience: "Week · A", description: "The second offer" });
});

test("an address that two places share goes to the higher one alone", async () => {
  const csv =
    "id,email\nu1,both@example.com\nu2,low@example.com\nu3,low@example.com\nu60,Both@example.com";
  await importCsv(server.stores, csv, { identifiers: [{ type: "email", column: "email" }] });
  const sent = async (audience) =>
    (await packageLines(server.stores, { audience, idType: "email" })).lines;
  expect(await sent("Week · B")).toEqual(["Both@example.com"]);
  expect(await sent("Week · A")).toEqual(["low@example.com"]);

  const { places } = await api.priorities.get.query({ group: "Week" });
  const [higher, lower] = places.map(({ place }) => place.id);
  async function lookUp(audiences?) {
    const batch = { type: "email", ids: ["both@example.com", "low@example.com"], audiences };
    const { results } = await api.memberships.batch.query(batch);
    return results.map((own) => own.audiences.filter((id) => id === higher || id === lower));
  }
  expect(await lookUp()).toEqual([[higher], [lower]]);
  expect(await lookUp([lower])).toEqual([[], [lower]]);
});

test("the deliveries of a group run together, so nobody is in two", async () => {
  const links = [];
  for (const name of ["B", "A"]) {
    await finish(api.deliveries.create.mutate({ name, audience: `Week · ${name}`, outputs: [{}] }));
    const { outputs } = await api.deliveries.get.query({ id: name });
    links.push(await api.links.toLatest.mutate({ id: outputs[0].id }));
  }
  const pull = () =>
    Promise.all(links.map(async ({ url }) => linesOf(await (await fetch(url)).text()).sort()));
  const packages = () => server.stores.db.package.count({ where: { outputId: { not: null } } });
  expect(await packages()).toBe(2);

  await load(["u7,70"]);
  const { warnings } = await finish(api.deliveries.run.mutate({ id: "B" }));
  expect(warnings).toMatchObject([{ code: "priority.ranTogether" }]);
  const moved = [
    [...ids(50, 200), "u7"].sort(),
    ids(0, 50)
      .filter((id) => id !== "u7")
      .sort(),
  ];
  expect(await pull()).toEqual(moved);

  // One would halve, so neither moves until it is released.
  await api.deliveries.update.mutate({ id: "B", schedule: { cron: "0 0 29 2 *" } });
  await load(ids(0, 40).map((id) => `${id},70`));
  await expect(finish(api.deliveries.run.mutate({ id: "B" }))).rejects.toMatchObject({
    code: "delivery.held",
    params: { name: "A" },
  });
  expect(await pull()).toEqual(moved);
  await finish(api.deliveries.release.mutate({ id: "A" }));
  expect(await pull()).toEqual([[...ids(0, 40), ...ids(50, 200)].sort(), ids(40, 50)]);
  expect((await api.deliveries.get.query({ id: "B" })).schedule).toMatchObject({
    error: null,
    failures: 0,
  });
  const { tasks } = await api.tasks.list.query();
  expect(tasks.find(({ name }) => name === "B").succeededAt).not.toBeNull();

  await expect(api.priorities.delete.mutate({ group: "Week" })).rejects.toThrow("delivery");
  expect((await api.priorities.list.query()).groups).toHaveLength(1);
});

test("deliveries that are due at once make one package each", async () => {
  await load(["u41,70"]);
  const before = await server.stores.db.package.count();
  const jobs = await server.stores.db.$transaction(async (transaction) => {
    const catalog = await loadCatalog(transaction);
    const started = [];
    for (const row of await transaction.delivery.findMany()) {
      const runnable = runnableDelivery(row, catalog.requireAudience(row.audienceId));
      started.push(await requestRun(transaction, systemActor, catalog, runnable));
    }
    return started;
  });
  server.stores.jobs.wake();
  const results = await Promise.all(jobs.map(finish));
  expect(results.map(({ members }) => members).sort()).toEqual([191, 9]);
  expect(await server.stores.db.package.count()).toBe(before + 2);
});

test("a change of the group names the deliveries that it reaches", async () => {
  const effectsOf = (...entries) =>
    api.priorities.effects.query({ group: "Week", places: placesOf(...entries) });
  expect(await effectsOf(["B", null], ["A", null], ["C", 5])).toEqual([]);
  expect(await effectsOf(["C", null], ["B", null], ["A", null])).toMatchObject([
    { name: "A", before: 9, after: 0 },
    { name: "B", before: 191, after: 0, willHold: true },
  ]);
  const edit = { group: "Week", name: "Week", places: placesOf(["B", null], ["A", 5]) };
  const { deliveries } = await api.priorities.update.mutate(edit);
  expect(deliveries).toMatchObject([{ name: "A", before: 9, after: 5, willHold: false }]);
});

test("a place whose name is taken says which audience is in the way", async () => {
  await api.audiences.save.mutate({ name: "Month · A", rule: between(0, 9) });
  await expect(
    api.priorities.create.mutate({ name: "Month", places: placesOf(["A", null]) }),
  ).rejects.toThrow("The place of “A” would be called “Month · A”");
  await api.audiences.delete.mutate({ audience: "Month · A" });
});

test("a group is hidden along with a restricted tag, and takes its places with it when deleted", async () => {
  await api.tags.update.mutate({ key: "n", restricted: true });
  const viewer = server.trpcWith(await server.keyWith(ROLE_SCOPES.viewer));
  expect(await viewer.priorities.list.query()).toEqual({ groups: [] });
  await expect(viewer.priorities.get.query({ group: "Week" })).rejects.toThrow("no priority group");

  for (const id of ["A", "B"]) await api.deliveries.delete.mutate({ id });
  await api.priorities.delete.mutate({ group: "Week" });
  expect((await api.audiences.summaries.query()).map(({ name }) => name).sort()).toEqual([
    "A",
    "B",
    "C",
  ]);
});

test("a holdout that is named only to leave it out stays out of a `sharing` and of a lower place", async () => {
  const rows = ids(0, 400).map((id, n) => `${id},home ${n % 4}`);
  await importCsv(server.stores, ["id,home", ...rows].join("\n"));
  const arms = [
    { name: "Offer", percent: 50 },
    { name: "Held", percent: 50, holdout: true },
  ];
  await finish(api.deliveries.create.mutate({ name: "Trial", audience: "C", arms, outputs: [{}] }));
  const named = (audience) => ({ type: "audience", audience });
  const notHeld = { type: "except", include: named("C"), exclude: named("Trial · Held") };
  const roots = {
    "Not held": notHeld,
    Homes: { type: "sharing", tag: "home", with: notHeld },
    "Homes with an offer": { type: "sharing", tag: "home", with: named("Trial · Offer") },
  };
  for (const [name, root] of Object.entries(roots))
    await api.audiences.save.mutate({ name, rule: ruleOf(root) });
  const places = placesOf(["Not held", 1], ["Homes with an offer", null]);
  await api.priorities.create.mutate({ name: "Later", places });
  await api.priorities.create.mutate({ name: "Amends", places: placesOf(["Trial · Held", 7]) });

  const held = await membersOf("Trial · Held");
  expect(await membersOf("Homes")).toHaveLength(400 - held.length);
  expect(await membersOf("Later · Homes with an offer")).toHaveLength(399 - held.length);
  expect(await membersOf("Amends · Trial · Held")).toHaveLength(7);

  const heldOutIn = async (group) =>
    (await api.priorities.get.query({ group })).places.map(({ figures }) => figures.heldOut);
  expect(await heldOutIn("Later")).toEqual([0, held.length]);
  expect(await heldOutIn("Amends")).toEqual([0]);
});

test("a derived tag that tells the arms apart sends the holdout only where its value is asked for", async () => {
  const values = ["Held", "Offer"].map((value) => ({
    value,
    rule: ruleOf({ type: "audience", audience: `Trial · ${value}` }),
  }));
  await api.tags.create.mutate({ key: "arm", definition: { values } });
  const held = await membersOf("Trial · Held");
  const sizes = { offer: 400 - held.length, held: 400 };
  for (const [value, size] of Object.entries(sizes)) {
    const root = { type: "sharing", tag: "home", with: { type: "tag", tag: "arm", in: [value] } };
    await api.audiences.save.mutate({ name: `Near ${value}`, rule: ruleOf(root) });
    expect(await membersOf(`Near ${value}`)).toHaveLength(size);
  }

  const definition = { expression: "arm = 'Offer'" };
  await finish(api.formulas.create.mutate({ key: "offered", definition }));
  const root = { type: "sharing", tag: "home", with: { type: "tag", tag: "offered", in: [true] } };
  await api.audiences.save.mutate({ name: "Near by formula", rule: ruleOf(root) });
  expect(await membersOf("Near by formula")).toHaveLength(sizes.offer);
});
