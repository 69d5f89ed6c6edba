// What keeps a delivery from sending someone by accident.
import { hash } from "node:crypto";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { watchForIncidents } from "#admin/scheduler/watch";
import { ROLE_SCOPES } from "#shared/scopes";
import { linesOf, packageLines } from "#testing/packages";
import { advanceWhenFree } from "#testing/scheduler";
import { startTestServer } from "#testing/server";
import { importCsv, importEventsCsv, resultOf } from "#testing/stores";

const idsBelow = (end) => Array.from({ length: end }, (_, n) => `u${n}`);
const ruleOf = (root) => ({ version: 1, root });
const below = (lt) => ruleOf({ type: "range", tag: "n", lt });
const named = (audience) => ({ type: "audience", audience });
const sorted = (items) => [...items].sort();
let server;
let api;

const finish = async (starting) => resultOf(server.stores, await starting);
const pull = async ({ url }) => sorted(linesOf(await (await fetch(url)).text()));
const save = (name, rule) => api.audiences.save.mutate({ name, rule });
const run = (id) => finish(api.deliveries.run.mutate({ id }));

beforeAll(async () => {
  server = await startTestServer({ bucketShift: 7 });
  api = server.trpc;
  // Users 2N and 2N + 1 share an address.
  const rows = idsBelow(200).map((id, n) => `${id},${n},pair${n >> 1}@example.com`);
  await importCsv(server.stores, ["id,n,email", ...rows].join("\n"), {
    identifiers: [{ type: "email", column: "email" }],
  });
});
afterAll(() => server.close());

describe("a run that doubles or halves a delivery", () => {
  const openAlerts = () => server.stores.db.alert.findMany({ where: { resolvedAt: null } });
  let delivery;
  let link;

  test("is foreseen when an audience behind it is saved or restored", async () => {
    await save("Inner", below(31));
    await save("Outer", ruleOf(named("Inner")));
    const draft = { name: "Feed", audience: "Outer", outputs: [{}], schedule: { onChange: true } };
    await finish(api.deliveries.create.mutate(draft));
    delivery = await api.deliveries.get.query({ id: "Feed" });
    link = await api.links.toLatest.mutate({ id: delivery.outputs[0].id });

    const feed = { id: delivery.id, name: "Feed" };
    expect((await save("Inner", below(150))).deliveries).toEqual([
      { ...feed, before: 31, after: 150, willHold: true, needsApproval: false },
    ]);
    expect(await api.audiences.effectsOfRestoring.query({ audience: "Inner", version: 1 })).toEqual(
      [{ ...feed, before: 31, after: 31, willHold: false, needsApproval: false }],
    );
    expect((await api.audiences.get.query({ audience: "Inner" })).usedByDeliveries).toEqual([feed]);
    expect((await api.tags.get.query({ key: "n" })).usedBy).toContainEqual(
      expect.objectContaining({ type: "delivery", ...feed }),
    );
  });

  test("is held with one alert and no retry, while the link serves the last package less opt-outs", async () => {
    const [jobId] = await advanceWhenFree(server.stores);
    await expect(finish({ jobId })).rejects.toMatchObject({ code: "delivery.held" });
    await finish(api.privacy.suppress.mutate({ ids: ["u30"] }));
    await expect(run("Feed")).rejects.toMatchObject({ code: "delivery.held" });

    expect(await pull(link)).toEqual(sorted(idsBelow(30)));
    expect(await api.deliveries.get.query({ id: "Feed" })).toMatchObject({
      hold: { before: 31, after: 150, released: false },
      schedule: { nextAt: null },
      snapshot: { members: 31 },
    });
    await watchForIncidents(server.stores);
    expect(await openAlerts()).toMatchObject([{ name: "Feed", reason: { code: "delivery.held" } }]);
    await finish(api.privacy.suppress.mutate({ ids: ["u30"], action: "remove" }));
  });

  test("goes out once it is released at the size that was shown", async () => {
    const release = (members) => api.deliveries.release.mutate({ id: "Feed", members });
    await expect(release(149)).rejects.toThrow("now has 150");
    await finish(release(150));

    expect(await pull(link)).toEqual(sorted(idsBelow(150)));
    expect(await openAlerts()).toEqual([]);
    await expect(release()).rejects.toThrow("no held run");
  });

  test("is let go by correcting the audience, or by the delivery's own bounds", async () => {
    await save("Inner", below(75));
    await expect(run("Feed")).rejects.toMatchObject({ params: { before: 150, after: 75 } });
    await save("Inner", below(76));
    await run("Feed");
    expect((await api.deliveries.get.query({ id: "Feed" })).hold).toBeNull();

    const { bounds } = await api.deliveries.update.mutate({ id: "Feed", bounds: { shrink: null } });
    expect(bounds).toEqual({ shrink: null, growth: 2 });
    await save("Inner", below(3));
    expect(await run("Feed")).toMatchObject({ members: 3 });
  });

  test("is let go by undoing the change, whatever becomes of an earlier schedule", async () => {
    const [jobId] = await save("Inner", below(150)).then(() => advanceWhenFree(server.stores));
    await expect(finish({ jobId })).rejects.toMatchObject({ code: "delivery.held" });
    await save("Inner", below(3));
    const { db } = server.stores;
    const { id: audienceId } = await api.audiences.get.query({ audience: "Outer" });
    await db.schedule.create({ data: { audienceId, cron: "broken", createdAt: new Date(0) } });

    await expect(advanceWhenFree(server.stores)).rejects.toThrow();
    await db.schedule.delete({ where: { audienceId } });
    await finish((await api.deliveries.get.query({ id: "Feed" })).schedule);
    expect(await openAlerts()).toEqual([]);
  });

  test("and an edit from an outdated form undoes nothing", async () => {
    const edit = { id: "Feed", limit: 5, expectedUpdatedAt: delivery.updatedAt };
    await expect(api.deliveries.update.mutate(edit)).rejects.toMatchObject({
      data: { httpStatus: 409 },
    });
    const { updatedAt } = await api.deliveries.get.query({ id: "Feed" });
    expect(
      await api.deliveries.update.mutate({ ...edit, expectedUpdatedAt: updatedAt }),
    ).toMatchObject({
      limit: 5,
    });
  });
});

describe("a holdout", () => {
  const isHeldOut = (id) =>
    BigInt(`0x${hash("md5", `s:arm:${id}`).slice(0, 16)}`) % 10_000n >= 5000n;
  const members = idsBelow(40);
  const pairs = Array.from({ length: 20 }, (_, n) => [`u${2 * n}`, `u${2 * n + 1}`]);
  const addresses = pairs.flatMap((pair, n) =>
    pair.some(isHeldOut) ? [] : `pair${n}@example.com`,
  );
  const sent = async (audience, idType) =>
    sorted((await packageLines(server.stores, { audience, idType })).lines);

  test("holds for a copy of an arm, a saved snapshot and a rule on an arm, also once the delivery is gone", async () => {
    await save("Forty", below(40));
    const arms = [
      { name: "Offer", percent: 50 },
      { name: "Holdout", percent: 50, holdout: true },
    ];
    const draft = { name: "Trial", audience: "Forty", seed: "s", arms };
    const { snapshotId } = await finish(api.deliveries.create.mutate(draft));
    await api.audiences.duplicate.mutate({ audience: "Trial · Offer", name: "Copy" });
    await finish(api.snapshots.save.mutate({ id: snapshotId, name: "Saved" }));
    await save("Wider", ruleOf({ type: "or", children: [named("Copy"), named("Forty")] }));
    const wider = await finish(api.snapshots.take.mutate({ audience: "Wider" }));
    await finish(api.snapshots.save.mutate({ id: wider.snapshotId, name: "Saved again" }));
    const exclude = named("Trial · Holdout");
    await save("Not held", ruleOf({ type: "except", include: named("Forty"), exclude }));
    const notHeld = await finish(api.snapshots.take.mutate({ audience: "Not held" }));
    await finish(api.snapshots.save.mutate({ id: notHeld.snapshotId, name: "Rest" }));
    await api.deliveries.delete.mutate({ id: "Trial" });

    expect(addresses.length).toBeGreaterThan(0);
    for (const audience of ["Trial · Offer", "Copy", "Saved", "Wider", "Saved again", "Rest"]) {
      expect([audience, await sent(audience, "email")]).toEqual([audience, sorted(addresses)]);
    }
    expect(await sent("Saved")).toEqual(sorted(members.filter((id) => !isHeldOut(id))));
  });

  test("holds for a lookalike and a path that are taken from everyone but the holdout", async () => {
    await save("Others", ruleOf({ type: "range", tag: "n", gte: 100 }));
    const training = { seed: "Others", pool: "Not held", useDefiningTags: true };
    const { modelId: id } = await finish(api.lookalikes.train.mutate(training));
    await finish(api.lookalikes.save.mutate({ id, size: 40, name: "Alike" }));
    const visits = members.map((member) => `${member},2024-01-01T00:00:00Z,visit`);
    await importEventsCsv(server.stores, ["id,time,event", ...visits].join("\n"));
    const query = { event: "visit", audiences: ["Not held"] };
    const cell = { type: "paths", query, nodes: [{ step: 0, events: ["visit"] }] };
    const series = { audience: "Not held" };
    await finish(api.analyses.saveCell.mutate({ name: "Visitors", series, cell }));

    for (const audience of ["Alike", "Visitors"]) {
      expect([audience, await sent(audience, "email")]).toEqual([audience, sorted(addresses)]);
    }
  });

  test("can be sent on purpose, but neither deleted nor replaced while it is needed", async () => {
    const holdout = "Trial · Holdout";
    await api.audiences.duplicate.mutate({ audience: holdout, name: "Copy of the holdout" });
    expect(await sent("Copy of the holdout")).toEqual(sorted(members.filter(isHeldOut)));
    await expect(api.audiences.delete.mutate({ audience: holdout })).rejects.toThrow("“Copy”");
    await expect(save(holdout, below(1))).rejects.toThrow("who is held out");
  });
});

test("a marketer can neither delete nor change what holds raw identifiers", async () => {
  const format = { audience: "Inner", idType: "email" };
  const { id: packageId } = await packageLines(server.stores, format);
  const link = await api.links.toPackage.mutate({ id: packageId });
  await finish(
    api.deliveries.create.mutate({
      name: "Raw",
      audience: "Inner",
      outputs: [{ idType: "email" }],
    }),
  );
  const [output] = (await api.deliveries.get.query({ id: "Raw" })).outputs;
  const key = await server.keyWith(ROLE_SCOPES.marketer);

  for (const [method, path, body] of [
    ["DELETE", `/packages/${packageId}`],
    ["DELETE", `/links/${link.id}`],
    ["DELETE", `/outputs/${output.id}`],
    ["DELETE", "/deliveries/Raw"],
    ["PATCH", "/deliveries/Raw", { bounds: { growth: null } }],
    ["POST", "/deliveries/Raw/runs", {}],
    ["POST", "/deliveries/Raw/release", {}],
  ]) {
    expect([path, (await server.rest(method, path, body, { key })).status]).toEqual([path, 403]);
  }
  const hashed = await packageLines(server.stores, { ...format, hash: "sha256" });
  expect((await server.rest("DELETE", `/packages/${hashed.id}`, undefined, { key })).status).toBe(
    200,
  );
});
