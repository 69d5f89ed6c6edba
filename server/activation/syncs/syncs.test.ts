import { hash } from "node:crypto";
import { expect, test } from "vitest";
import {
  api,
  given,
  group,
  held,
  name,
  receiver,
  sentAs,
  server,
  setUpHttpSyncs,
} from "#testing/http-syncs";
import { sorted } from "#testing/links";
import { emailOf } from "#testing/opt-outs";
import { importCsv, resultOf } from "#testing/stores";
import { runDueSyncs, settleSyncs } from "#testing/syncs";

setUpHttpSyncs();

const leave = (ids: string[]) =>
  importCsv(server.stores, ["id,group", ...ids.map((id) => `${id},none`)].join("\n"));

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
