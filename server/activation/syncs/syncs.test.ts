import { hash } from "node:crypto";
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from "vitest";
import { createKey } from "#admin/accounts/keys/keys";
import { watchForIncidents } from "#admin/scheduler/watch";
import { systemActor } from "#kernel/actor/actor";
import { SCOPES } from "#shared/scopes";
import { sorted } from "#testing/links";
import { emailOf, idsOf } from "#testing/opt-outs";
import { startHttpReceiver } from "#testing/receivers/http";
import { startTestServer, type TestServer } from "#testing/server";
import { importCsv, resultOf } from "#testing/stores";
import { runDueSyncs, settleSyncs, syncsOf } from "#testing/syncs";

let server: TestServer;
let api: TestServer["trpc"];
let given: ReturnType<typeof syncsOf>;
let receiver: Awaited<ReturnType<typeof startHttpReceiver>>;
let name: string;
let tests = 0;

beforeAll(async () => {
  server = await startTestServer();
  api = server.trpc;
  given = syncsOf(server);
});
afterAll(() => server.close());

// Each test has a receiver, and a destination and an audience of one name.
beforeEach(async () => {
  name = `t${++tests}x`;
  receiver = await startHttpReceiver();
  await given.addDestination(name, receiver);
});
afterEach(async () => {
  for (const { id } of (await api.syncs.list.query({})).syncs)
    await api.syncs.delete.mutate({ id, empty: false });
  await receiver.close();
  expect(receiver.violations).toEqual([]);
});

async function group(size: number) {
  const ids = idsOf(name, size);
  await given.group(name, ids);
  return ids;
}

const leave = (ids: string[]) =>
  importCsv(server.stores, ["id,group", ...ids.map((id) => `${id},none`)].join("\n"));
const held = () => sorted(receiver.members(name));
const sentAs = (list: "added" | "removed" | "changed", from = 0) =>
  sorted(receiver.calls.slice(from).flatMap(({ body }) => body[list].map(({ id }) => id)));

async function openAlerts() {
  await watchForIncidents(server.stores);
  const alerts = await server.stores.db.alert.findMany({ where: { resolvedAt: null } });
  return alerts.map(({ severity, reason }) => ({ severity, ...(reason as { message: string }) }));
}

test("everyone is sent once, and then only who entered or left, as the preview says", async () => {
  const ids = await group(2500);
  const request = { audience: name, destination: name };
  await given.suppress([ids[0]]);
  expect(await api.syncs.previewSend.query(request)).toMatchObject({
    syncId: null,
    audienceSize: 2500,
    suppressed: 1,
    added: 2499,
  });
  expect(await given.send(name, name)).toMatchObject({ added: 2499, removed: 0, rejected: 0 });
  expect(sentAs("added")).toEqual(sorted(ids.slice(1)));

  await leave(ids.slice(0, 4));
  await given.group(name, ["newcomer"]);
  const calls = receiver.calls.length;
  expect(await api.syncs.previewSend.query(request)).toMatchObject({ added: 1, removed: 3 });
  const { id, ...second } = await given.send(name, name);
  expect(second).toMatchObject({ added: 1, removed: 3, members: 2497 });
  expect([sentAs("added", calls), sentAs("removed", calls)]).toEqual([
    ["newcomer"],
    ids.slice(1, 4),
  ]);
  expect(await given.send(name, name)).toMatchObject({ id, added: 0, removed: 0 });
  expect(await runDueSyncs(server.stores)).toEqual([]);

  const { runs } = await api.syncs.runs.query({ id });
  expect(runs.map(({ state, added }) => `${state} ${added}`)).toEqual([
    "succeeded 0",
    "succeeded 1",
    "succeeded 2499",
  ]);
  const { deliveries } = await api.deliveries.list.query({ audience: name });
  expect(deliveries).toHaveLength(1);
  expect((await api.deliveries.get.query({ id: deliveries[0].id })).outputs[0].links).toEqual([]);
});

test("a changed address removes the one that was sent", async () => {
  const [ann, bob] = await group(2);
  await given.send(name, name, { idType: "email" });
  await given.setIdentifiers("email", [[ann, "moved@example.com"]]);
  expect(await given.send(name, name, { idType: "email" })).toMatchObject({ added: 1, removed: 1 });
  expect(held()).toEqual(sorted(["moved@example.com", emailOf(bob)]));
});

test("a record has typed tags and further IDs, and is sent again when they change", async () => {
  const [ann, bob] = await group(2);
  const big = "12345678901234567890.5";
  await importCsv(
    server.stores,
    `id,spend,likes\n${ann},${big},tea|"x"\n${bob},-3,`.replace('tea|"x"', '"tea|""x"""'),
    {
      multi: ["likes"],
    },
  );
  const choices = {
    preset: "csv",
    moreIds: [{ idType: "email" }],
    columns: ["spend", "likes", "consent"],
  };
  await given.send(name, name, choices);
  expect(receiver.calls.at(-1)?.text).toContain(`"spend":${big}`);
  expect(receiver.records(name).get(ann)?.tags).toMatchObject({
    likes: ['"x"', "tea"],
    consent: true,
  });

  await importCsv(server.stores, `id,spend\n${bob},`);
  expect(await given.send(name, name, choices)).toMatchObject({ added: 0, removed: 0, changed: 1 });
  expect(receiver.records(name).get(bob)).toEqual({
    id: bob,
    ids: { email: [emailOf(bob)] },
    tags: { spend: null, likes: [], consent: true },
  });
  await expect(
    given.send(name, name, { ...choices, idType: "email", moreIds: [] }),
  ).rejects.toThrow("make the user ID the first");
});

test("a bad row costs no other, shows its reason, and is tried again only when it changes", async () => {
  const ids = await group(300);
  const bad = [ids[7], ids[200]];
  for (const id of bad) receiver.refused.add(emailOf(id));
  const first = await given.send(name, name, { idType: "email" });
  const reason = "HTTP 422 … is not welcome";
  expect(first).toMatchObject({ added: 298, rejected: 2, reasons: [{ reason, count: 2 }] });
  expect(held()).toEqual(sorted(ids.filter((id) => !bad.includes(id)).map(emailOf)));
  const { id } = first;
  expect((await api.syncs.get.query({ id })).lastRun?.state).toBe("partial");
  expect((await api.syncs.rejected.query({ id })).rows).toEqual(
    sorted(bad.map(emailOf)).map((email) => ({ ids: [email], isRemoval: false, reason })),
  );
  expect(await openAlerts()).toMatchObject([{ severity: "warning", code: "sync.rejected" }]);
  const marketer = server.trpcWith(await server.keyWith(["packages:read", "packages:write"]));
  await expect(marketer.syncs.rejected.query({ id })).rejects.toThrow("identifiers:export");

  const calls = receiver.calls.length;
  await given.setIdentifiers("email", [[bad[0], "mended@example.com"]]);
  expect(await given.send(name, name, { idType: "email" })).toMatchObject({
    added: 1,
    removed: 0,
    rejected: 1,
  });
  expect(sentAs("added", calls)).toEqual(["mended@example.com"]);

  receiver.refused.clear();
  const retried = await api.syncs.run.mutate({ id, retriesRejected: true });
  expect(await resultOf(server.stores, retried)).toMatchObject({ added: 1, rejected: 0 });
  expect(await openAlerts()).toEqual([]);
});

test("a receiver can name the rows that it rejects, in a success or in a refusal", async () => {
  const [ann, bob, cy] = await group(3);
  receiver.answer = ({ added }) => {
    const [id, status] = added.some((member) => member.id === ann) ? [ann, 422] : [bob, 200];
    return Response.json({ rejected: [{ id, reason: `Status ${status}` }] }, { status });
  };
  const { id, ...result } = await given.send(name, name);
  expect(result).toMatchObject({ added: 1, rejected: 2 });
  expect(receiver.calls.map(({ body }) => sorted(body.added.map((member) => member.id)))).toEqual([
    [ann, bob, cy],
    [bob, cy],
  ]);
  expect(
    (await api.syncs.rejected.query({ id })).rows.map(({ ids, reason }) => [ids[0], reason]),
  ).toEqual([
    [bob, "Status 200"],
    [ann, "Status 422"],
  ]);
});

test("a rejection of an ID in another form than was sent is traced to its row", async () => {
  const [ann] = await group(3);
  receiver.answer = ({ added }) =>
    added.some(({ id }) => id === ann)
      ? Response.json({ rejected: [{ id: ann.toUpperCase(), reason: "Unknown" }] })
      : undefined;
  const { id, ...result } = await given.send(name, name);
  expect(result).toMatchObject({ added: 2, rejected: 1 });
  expect((await api.syncs.rejected.query({ id })).rows).toMatchObject([{ ids: [ann] }]);
});

test("a rejected change that withdraws an address is a refused removal", async () => {
  const [ann] = await group(2);
  const { id } = await given.send(name, name, { preset: "csv", moreIds: [{ idType: "email" }] });
  receiver.refused.add(ann);
  await given.setIdentifiers("email", [[ann, "other@example.com"]]);
  await resultOf(server.stores, await api.syncs.run.mutate({ id, runsDelivery: true }));
  expect(await openAlerts()).toMatchObject([{ severity: "broken", code: "sync.refusedRemovals" }]);

  const scopes = SCOPES.filter((scope) => scope !== "privacy:write");
  const { key } = await createKey(server.stores.db, systemActor, { name, scopes });
  await expect(server.trpcWith(key).syncs.delete.mutate({ id, empty: false })).rejects.toThrow(
    "privacy:write",
  );
  receiver.refused.clear();
  await resultOf(server.stores, await api.syncs.run.mutate({ id }));
  expect(receiver.records(name).get(ann)?.ids).toEqual({ email: ["other@example.com"] });
});

test("a throttle lasts a day at most, and ends when the destination is saved", async () => {
  await group(1);
  receiver.answer = () =>
    new Response(null, { status: 429, headers: { "retry-after": "99999999" } });
  await expect(given.send(name, name)).rejects.toThrow();
  const { throttledUntil } = await server.stores.db.destination.findFirstOrThrow({
    where: { name },
  });
  expect((Number(throttledUntil) - Date.now()) / 3_600_000).toBeCloseTo(24, 0);
  receiver.answer = undefined;
  await api.destinations.update.mutate({ destination: name, name, settings: receiver.settings });
  await settleSyncs(server.stores);
  expect(held()).toHaveLength(1);
});

test("a receiver that refuses everything fails the run, and gets everyone once it is mended", async () => {
  const ids = await group(400);
  receiver.answer = () => new Response("Bad deployment", { status: 400 });
  await expect(given.send(name, name)).rejects.toMatchObject({ code: "sync.refusesAll" });
  expect(receiver.calls.length).toBeLessThan(250);
  receiver.answer = undefined;
  await settleSyncs(server.stores);
  expect(held()).toEqual(sorted(ids));
});

test("a throttle is waited out, a passing failure is tried again under the same ID, and no redirect is followed", async () => {
  const ids = await group(3);
  const answers = [
    new Response(null, { status: 429, headers: { "retry-after": "1" } }),
    new Response(null, { status: 502 }),
  ];
  receiver.answer = () => answers.shift();
  await given.send(name, name);
  const [first, second] = receiver.calls;
  expect(second.at).toBeGreaterThanOrEqual(first.at + 1000);
  expect(receiver.calls.map(({ id }) => id)).toEqual([first.id, first.id, first.id]);
  expect(held()).toEqual(ids);

  const elsewhere = await startHttpReceiver();
  receiver.answer = () => Response.redirect(elsewhere.settings.url, 307);
  await given.group(name, ["redirected"]);
  await expect(given.send(name, name)).rejects.toThrow("HTTP 307");
  expect(elsewhere.calls).toEqual([]);
  await elsewhere.close();
});

test("a dead secret opens an alert that says how to mend it, and the edit sends what was left", async () => {
  const ids = await group(3);
  const secret = `whsec_${"A".repeat(44)}`;
  const edit = (settings: object) =>
    api.destinations.update.mutate({
      destination: name,
      name,
      settings: { ...receiver.settings, ...settings },
    });
  await edit({ secret });
  await expect(given.send(name, name)).rejects.toMatchObject({ code: "destination.denied" });
  const [alert] = await openAlerts();
  expect(alert).toMatchObject({
    severity: "broken",
    message: expect.stringContaining("same signing secret"),
  });
  const { nodes } = await api.tasks.lineage.query();
  expect(nodes.find(({ kind }) => kind === "sync")).toMatchObject({
    name: `${name} · ${name}`,
    health: "broken",
  });
  expect(await (await server.rest("GET", "/metrics")).text()).toMatch(
    new RegExp(`corral_sync_failures\\{destination="${name}".*\\} 1`),
  );
  expect(await runDueSyncs(server.stores, new Date())).toEqual([]);

  await edit({});
  await runDueSyncs(server.stores, new Date());
  expect(held()).toEqual(ids);
  expect(await openAlerts()).toEqual([]);
});

test("a destination that hangs delays no other", async () => {
  const ids = await group(2);
  const slow = await startHttpReceiver();
  let release: ((answer: undefined) => void) | undefined;
  slow.answer = () => new Promise((resolve) => (release = resolve));
  await given.addDestination("slow", slow);
  const sending = given.send(name, "slow");
  await expect.poll(() => release).toBeDefined();
  await given.send(name, name);
  expect([held(), slow.members(name)]).toEqual([ids, []]);
  release?.(undefined);
  await sending;
  await slow.close();
});

test("opt-outs are removed unasked, also while the delivery is held or the sync is paused", async () => {
  const ids = await group(30);
  const rule = { version: 1, root: { type: "tag", tag: "consent", in: [true] } };
  await api.presets.setConsent.mutate({ key: "text", rule });
  const { id } = await given.send(name, name);

  await leave(ids.slice(10));
  await expect(given.send(name, name)).rejects.toMatchObject({ code: "delivery.held" });
  await given.suppress([emailOf(ids[0])], { idType: "email" });
  await importCsv(server.stores, `id,consent\n${ids[29]},no`);
  await settleSyncs(server.stores);
  expect(held()).toEqual(sorted(ids.slice(1, 29)));
  expect((await api.syncs.get.query({ id })).lastRun).toMatchObject({
    cause: "optOut",
    removed: 2,
  });

  await api.syncs.update.mutate({ id, paused: true });
  const delivery = { id: `${name} → ${name}` };
  await resultOf(server.stores, await api.deliveries.release.mutate(delivery));
  await given.suppress([emailOf(ids[0])], { idType: "email", action: "remove" });
  await resultOf(server.stores, await api.privacy.erase.mutate({ ids: [ids[20]] }));
  const unconfirmed = async () => (await api.privacy.erasures.query({})).erasures[0].unconfirmed;
  expect(await unconfirmed()).toEqual([{ syncId: id, destination: name, remote: name }]);
  await settleSyncs(server.stores);
  expect(held()).toEqual(sorted(ids.slice(1, 29).filter((own) => own !== ids[20])));
  expect(await unconfirmed()).toEqual([]);

  await resultOf(server.stores, await api.syncs.update.mutate({ id, paused: false }));
  await given.send(name, name);
  expect(held()).toEqual(sorted(ids.slice(0, 10)));
  await api.presets.setConsent.mutate({ key: "text", rule: null });
});

test("someone who opts out while a long run waits is never added", async () => {
  const ids = await group(1500);
  let late = "";
  receiver.answer = async ({ added }) => {
    if (late) return undefined;
    late = ids.find((id) => !added.some((member) => member.id === id)) ?? "";
    await given.suppress([late]);
    return new Response(null, { status: 429, headers: { "retry-after": "2" } });
  };
  expect(await given.send(name, name)).toMatchObject({ added: 1499, removed: 0 });
  expect(sentAs("added")).not.toContain(late);
});

test("a holdout is never sent", async () => {
  const ids = await group(200);
  const arms = [
    { name: "Offer", percent: 70 },
    { name: "Control", percent: 30, holdout: true },
  ];
  await resultOf(
    server.stores,
    await api.deliveries.create.mutate({ name, seed: name, audience: name, arms, outputs: [{}] }),
  );
  const request = {
    id: (await api.deliveries.get.query({ id: name })).outputs[0].id,
    destination: name,
  };
  const offered = ids.filter(
    (id) => hash("md5", `${name}:arm:${id}`, "buffer").readBigUInt64BE() % 10_000n < 7000n,
  );
  expect(await api.syncs.preview.query(request)).toMatchObject({
    added: offered.length,
    heldBack: 200 - offered.length,
  });
  await resultOf(server.stores, await api.syncs.create.mutate(request));
  expect(held()).toEqual(sorted(offered));
  await expect(api.deliveries.delete.mutate({ id: name })).rejects.toThrow(
    "Delete that sync first",
  );
});

test("a refused removal is kept through sending everything again, until it is taken or given up", async () => {
  const [ann, bob, cy] = await group(3);
  const { id } = await given.send(name, name);
  const refusing = new Set([ann, bob]);
  receiver.answer = ({ removed }) =>
    removed.some((member) => refusing.has(member.id))
      ? new Response("Locked", { status: 400 })
      : undefined;
  await given.suppress([ann, bob]);
  await settleSyncs(server.stores);
  expect(await openAlerts()).toMatchObject([{ severity: "broken", code: "sync.refusedRemovals" }]);
  expect((await api.syncs.get.query({ id })).lastRun).toMatchObject({
    state: "partial",
    rejected: 2,
  });

  refusing.delete(ann);
  const resent = await resultOf(server.stores, await api.syncs.resend.mutate({ id }));
  expect(resent).toMatchObject({ added: 1, removed: 1, rejected: 1 });
  expect(held()).toEqual([bob, cy]);
  const calls = receiver.calls.length;
  expect(await resultOf(server.stores, await api.syncs.giveUp.mutate({ id }))).toMatchObject({
    rejected: 0,
  });
  expect(receiver.calls).toHaveLength(calls);
});

test("deleting a sync has to say whether to empty the remote audience", async () => {
  const ids = await group(3);
  const { id } = await given.send(name, name);
  expect((await server.rest("DELETE", `/syncs/${id}`)).status).toBe(400);
  await expect(api.destinations.delete.mutate({ destination: name })).rejects.toThrow("has a sync");
  expect((await server.rest("DELETE", `/syncs/${id}?empty=false`)).status).toBe(200);
  expect(held()).toEqual(ids);

  receiver.records(name).set("stranger", { id: "stranger" });
  const again = await given.send(name, name);
  const emptying = await api.syncs.delete.mutate({ id: again.id, empty: true });
  expect(await resultOf(server.stores, emptying)).toMatchObject({ removed: 3 });
  expect(held()).toEqual(["stranger"]);
  expect((await api.syncs.list.query({})).syncs).toEqual([]);
  expect((await api.deliveries.list.query({ audience: name })).deliveries).toEqual([]);
});
