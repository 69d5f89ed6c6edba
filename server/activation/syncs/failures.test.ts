import { expect, test } from "vitest";
import { createKey } from "#admin/accounts/keys/keys";
import { systemActor } from "#kernel/actor/actor";
import { SCOPES } from "#shared/scopes";
import {
  api,
  given,
  group,
  held,
  name,
  openAlerts,
  receiver,
  sentAs,
  server,
  setUpHttpSyncs,
} from "#testing/http-syncs";
import { sorted } from "#testing/links";
import { emailOf } from "#testing/opt-outs";
import { startHttpReceiver } from "#testing/receivers/http";
import { resultOf } from "#testing/stores";
import { runDueSyncs, settleSyncs } from "#testing/syncs";

setUpHttpSyncs();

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

test("a member whose refused change was given up on is still removed on opting out", async () => {
  const [ann, bob] = await group(2);
  const { id } = await given.send(name, name, { preset: "csv", moreIds: [{ idType: "email" }] });
  receiver.refused.add(ann);
  await given.setIdentifiers("email", [[ann, "another@example.com"]]);
  await resultOf(server.stores, await api.syncs.run.mutate({ id, runsDelivery: true }));
  await resultOf(server.stores, await api.syncs.giveUp.mutate({ id }));
  expect(await api.syncs.get.query({ id })).toMatchObject({ refusedRemovals: 0 });
  await given.suppress([ann]);
  await settleSyncs(server.stores);
  expect(held()).toEqual([bob]);
});

test("rows stay in doubt if a success rejects an ID that was not sent", async () => {
  const [ann, bob] = await group(2);
  const answers = [
    Response.json({ rejected: [{ id: "stranger" }] }),
    new Response(null, { status: 404 }),
  ];
  receiver.answer = () => answers.shift();
  await expect(given.send(name, name)).rejects.toThrow("404");
  expect(receiver.calls.map(({ body }) => body.added.length)).toEqual([2, 2]);
  await given.suppress([ann]);
  await settleSyncs(server.stores);
  expect([sentAs("removed"), held()]).toEqual([[ann], [bob]]);
});

test("a run that begins during a throttle never adds someone who opts out meanwhile", async () => {
  await group(4);
  await given.send(name, name);
  const [ann, bob] = [`${name}ann`, `${name}bob`];
  await given.group(name, [ann, bob]);
  const { db } = server.stores;
  const throttleFor = (ms: number) =>
    db.destination.updateMany({ data: { throttledUntil: new Date(Date.now() + ms) } });
  await throttleFor(600_000);
  const started = await api.syncs.send.mutate({ audience: name, destination: name });
  const step = async () => (await api.syncs.get.query({ id: started.id })).lastRun?.step?.code;
  await expect.poll(step).toBe("sync.waiting");
  await given.suppress([ann]);
  await throttleFor(0);
  await resultOf(server.stores, started);
  expect(sentAs("added", 1)).toEqual([bob]);
});
