// The tests build on each other.
import { afterAll, beforeAll, expect, test } from "vitest";
import { createKey } from "#admin/accounts/keys/keys";
import { watchForIncidents } from "#admin/scheduler/watch";
import { systemActor } from "#kernel/actor/actor";
import { SCOPES } from "#shared/scopes";
import { sorted } from "#testing/links";
import { startHttpReceiver } from "#testing/receivers/http";
import { startTestServer, type TestServer } from "#testing/server";
import { importCsv, resultOf } from "#testing/stores";
import { settleSyncs, syncsOf } from "#testing/syncs";

type Api = TestServer["trpc"];

let server: TestServer;
let receiver: Awaited<ReturnType<typeof startHttpReceiver>>;
let maker: Api;
let checker: Api;
let syncId: string;
const delivery = { id: "Offer → Ads" };

/** User N has the age N, for 20 to 59. */
const aged = (from: number, to: number) =>
  Array.from({ length: to - from }, (_, n) => `u${from + n}`);
const ageRule = (gte: number, lt: number) => ({
  version: 1,
  root: { type: "range", tag: "age", gte, lt },
});
const held = () => sorted(receiver.members("Offer"));

async function accountWithKey(email: string) {
  const { id } = await server.signUp(email, "admin");
  const actor = { ...systemActor, id, name: email, kind: "account" as const, accountId: id };
  const { key } = await createKey(server.stores.db, actor, { name: email, scopes: [...SCOPES] });
  return server.trpcWith(key);
}

async function approveBy(api: Api) {
  const { stamp } = await api.syncs.approval.query(delivery);
  await resultOf(server.stores, await api.syncs.approve.mutate({ ...delivery, stamp }));
  await settleSyncs(server.stores);
}

async function sendAgain() {
  const started = await maker.syncs.send.mutate({ audience: "Offer", destination: "Ads" });
  await resultOf(server.stores, started);
  return started;
}

beforeAll(async () => {
  [server, receiver] = await Promise.all([startTestServer(), startHttpReceiver()]);
  maker = await accountWithKey("maker@example.com");
  checker = await accountWithKey("checker@example.com");
  await importCsv(
    server.stores,
    ["id,age", ...aged(20, 60).map((id) => `${id},${id.slice(1)}`)].join("\n"),
  );
  await syncsOf(server).addDestination("Ads", receiver, true);
  await maker.audiences.save.mutate({ name: "Young", rule: ageRule(20, 50) });
  await maker.audiences.save.mutate({
    name: "Offer",
    rule: { version: 1, root: { type: "audience", audience: "Young" } },
  });
});
afterAll(() => Promise.all([server.close(), receiver.close()]));

test("a new sync sends nothing until a second account approves, and then only what that was shown", async () => {
  const started = await maker.syncs.send.mutate({ audience: "Offer", destination: "Ads" });
  expect(started).toMatchObject({ jobId: null, warnings: [{ code: "approval.awaited" }] });
  syncId = started.id;
  await resultOf(server.stores, await maker.deliveries.run.mutate(delivery));
  await settleSyncs(server.stores);
  await expect(maker.syncs.run.mutate({ id: syncId })).rejects.toThrow("second account");
  expect(receiver.calls).toEqual([]);
  await watchForIncidents(server.stores);
  expect((await maker.tasks.alerts.query()).alerts).toMatchObject([
    { reason: { code: "approval.awaited" } },
  ]);

  const early = await checker.syncs.approval.query(delivery);
  // The latest package is still of the wider rule.
  await maker.audiences.save.mutate({ name: "Young", rule: ageRule(20, 40) });
  await expect(checker.syncs.approve.mutate({ ...delivery, stamp: early.stamp })).rejects.toThrow(
    "changed again",
  );
  await expect(approveBy(maker)).rejects.toThrow("You made this");
  await expect(approveBy(server.trpc)).rejects.toThrow("Only an account");
  expect(await checker.syncs.approval.query(delivery)).toMatchObject({
    isChange: false,
    syncs: [{ id: syncId, isNew: true }],
    counts: { joined: 20, left: 0, stayed: 0 },
    refusal: null,
  });

  const { stamp } = await checker.syncs.approval.query(delivery);
  await maker.deliveries.update.mutate({ ...delivery, bounds: { shrink: 0.9 } });
  const run = await checker.syncs.approve.mutate({ ...delivery, stamp });
  await expect(resultOf(server.stores, run)).rejects.toMatchObject({ code: "delivery.held" });
  await settleSyncs(server.stores);
  expect(receiver.calls).toEqual([]);
  await maker.deliveries.update.mutate({ ...delivery, bounds: { shrink: 0.5 } });
  await resultOf(server.stores, await maker.deliveries.run.mutate(delivery));
  await settleSyncs(server.stores);
  expect(sorted(receiver.calls.flatMap(({ body }) => body.added.map(({ id }) => id)))).toEqual(
    aged(20, 40),
  );
  expect((await checker.syncs.approvals.query()).approvals).toEqual([]);
});

test("the approved version goes on being sent, on today's data, while a change behind it waits", async () => {
  const saved = await maker.audiences.save.mutate({ name: "Young", rule: ageRule(25, 43) });
  expect(saved.deliveries).toMatchObject([{ needsApproval: true }]);
  await importCsv(server.stores, "id,age\nu20,70");
  expect((await sendAgain()).warnings).toMatchObject([{ code: "approval.changeAwaited" }]);
  expect(held()).toEqual(aged(21, 40));

  expect(await checker.syncs.approval.query(delivery)).toMatchObject({
    isChange: true,
    audiences: [
      { name: "Young", before: { rule: ageRule(20, 40) }, after: { rule: ageRule(25, 43) } },
    ],
    counts: { joined: 3, left: 4, stayed: 15 },
  });
  await expect(approveBy(maker)).rejects.toThrow("You made this");
  await approveBy(checker);
  expect(held()).toEqual(aged(25, 43));
});

test("a new name needs no approval, and nor does going back to the approved rule", async () => {
  await maker.audiences.save.mutate({ name: "Young", rule: ageRule(0, 99) });
  await maker.audiences.update.mutate({
    audience: "Young",
    expectedVersion: 4,
    name: "Younger",
    rule: ageRule(25, 43),
  });
  expect((await checker.syncs.approvals.query()).approvals).toEqual([]);
});

test("a derived tag's rules and the delivery's limit wait too, and whoever edited either cannot approve", async () => {
  const definitionOf = (lt: number) => ({
    match: "first",
    values: [{ value: "in", rule: ageRule(25, lt) }],
  });
  await maker.tags.create.mutate({ key: "band", definition: definitionOf(41) });
  await maker.audiences.save.mutate({
    name: "Offer",
    rule: { version: 1, root: { type: "tag", tag: "band", in: ["in"] } },
  });
  await approveBy(checker);
  expect(held()).toEqual(aged(25, 41));

  await checker.tags.redefine.mutate({ key: "band", definition: definitionOf(45), confirm: true });
  await sendAgain();
  expect(held()).toEqual(aged(25, 41));
  await expect(approveBy(checker)).rejects.toThrow("You made this");
  await approveBy(maker);
  expect(held()).toEqual(aged(25, 45));

  await maker.deliveries.update.mutate({ ...delivery, limit: 15 });
  await sendAgain();
  expect(held()).toHaveLength(20);
  await expect(approveBy(maker)).rejects.toThrow("You made this");
  await approveBy(checker);
  expect(held()).toHaveLength(15);
});

test("what the approved rules use cannot be deleted, and so no other can take its name", async () => {
  const onTag = { version: 1, root: { type: "tag", tag: "band", in: ["in"] } };
  await maker.audiences.save.mutate({ name: "Offer", rule: ageRule(20, 60) });
  await expect(maker.tags.delete.mutate({ key: "band" })).rejects.toThrow("approved rules");
  await maker.audiences.save.mutate({ name: "Offer", rule: onTag });
});

test("nor can a new sync be approved by whoever has changed its audience since", async () => {
  await maker.audiences.save.mutate({ name: "Second", rule: ageRule(20, 25) });
  const { deliveryId: id, ...sync } = await maker.syncs.send.mutate({
    audience: "Second",
    destination: "Ads",
  });
  await checker.audiences.save.mutate({ name: "Second", rule: ageRule(20, 60) });
  expect((await checker.syncs.approval.query({ id })).refusal).toMatchObject({
    code: "approval.ownWork",
  });
  await maker.syncs.delete.mutate({ id: sync.id, empty: false });
});

test("once the destination needs no approval, the delivery follows its audience again", async () => {
  await maker.deliveries.update.mutate({ ...delivery, limit: null });
  const { type, url } = receiver.settings;
  const edit = { destination: "Ads", name: "Ads", settings: { type, url }, needsApproval: false };
  await maker.destinations.update.mutate(edit);
  await sendAgain();
  expect(held()).toEqual(aged(25, 45));
});
