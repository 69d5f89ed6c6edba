// What the core does for platforms that have audiences of their own, and that work later.
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { watchForIncidents } from "#admin/scheduler/watch";
import { sorted } from "#testing/links";
import { emailOf } from "#testing/opt-outs";
import { digestOf } from "#testing/properties/syncs";
import { startGoogleReceiver } from "#testing/receivers/google";
import { startKlaviyoReceiver } from "#testing/receivers/klaviyo";
import { startMetaReceiver } from "#testing/receivers/meta";
import type { Receiver } from "#testing/receivers/receiver";
import { startTestServer, type TestServer } from "#testing/server";
import { resultOf } from "#testing/stores";
import { processAll, runDueSyncs, settleSyncs, syncsOf } from "#testing/syncs";

let server: TestServer;
let api: TestServer["trpc"];
let given: ReturnType<typeof syncsOf>;

const hashed = (...ids: string[]) => sorted(ids.map((id) => digestOf("sha256", emailOf(id))));

/** Makes a destination and an audience of that name, with the users `<name>1` to `<name>3`. */
async function prepare<Own extends Receiver>(name: string, starting: Promise<Own>, settings = {}) {
  const receiver = await starting;
  await given.addDestination(name, { settings: { ...receiver.settings, ...settings } });
  await given.group(name, [`${name}1`, `${name}2`, `${name}3`]);
  onTestFinished(async () => {
    for (const { id } of (await api.syncs.list.query({})).syncs)
      await api.syncs.delete.mutate({ id, empty: false });
    await receiver.close();
    expect(receiver.violations).toEqual([]);
  });
  return receiver;
}

beforeAll(async () => {
  server = await startTestServer();
  api = server.trpc;
  given = syncsOf(server);
});
afterAll(() => server.close());

test("an audience that is there already is filled only if it is chosen, by one sync, and keeps its strangers", async () => {
  const meta = await prepare("a", startMetaReceiver());
  const { id: remoteId, members } = meta.addAudience("A");
  members.set("stranger", false);
  await expect(given.send("a", "a")).rejects.toThrow(`Choose it by its ID, ${remoteId}`);
  expect((await api.destinations.remotes.query({ destination: "a" })).remotes).toEqual([
    { id: remoteId, name: "A" },
  ]);
  const { id } = await given.send("a", "a", { remoteId });
  expect(await given.send("a", "a")).toMatchObject({ id, added: 0 });
  expect(sorted(meta.members("A"))).toEqual([...hashed("a1", "a2", "a3"), "stranger"]);

  await given.group("other", ["other1"]);
  await expect(given.send("other", "a", { remoteId })).rejects.toThrow(
    "Another sync already fills",
  );
  await given.addDestination("twin", meta);
  await expect(given.send("other", "twin", { remoteId })).rejects.toThrow(
    "Another sync already fills",
  );
  await expect(given.send("other", "a", { preset: "text" })).rejects.toThrow(
    "these presets only: meta",
  );
  await resultOf(server.stores, await api.syncs.delete.mutate({ id, empty: true }));
  expect(meta.members("A")).toEqual(["stranger"]);
});

test("the log has the platform's status, and one of trouble opens an alert", async () => {
  const meta = await prepare("b", startMetaReceiver());
  const { id } = await given.send("b", "b");
  meta.audiences[0].operation_status = { code: 471, description: "Flagged" };
  await processAll(server.stores, []);
  const status = { state: "Flagged", isTrouble: true, size: { low: 0, high: 1000 } };
  expect(await api.syncs.get.query({ id })).toMatchObject({ status, lastRun: { status } });
  await watchForIncidents(server.stores);
  expect((await api.tasks.alerts.query()).alerts[0].reason.message).toBe("“b” reports: Flagged");
});

test("a run is processing until the platform is through, and then has its match rate and what it dropped", async () => {
  const google = await prepare("c", startGoogleReceiver());
  google.inEurope.add(hashed("c3")[0]);
  const { id } = await given.send("c", "c");
  await processAll(server.stores, []);
  expect((await api.syncs.get.query({ id })).lastRun).toMatchObject({
    state: "processing",
    outcome: null,
  });
  await settleSyncs(server.stores, [google]);
  expect((await api.syncs.get.query({ id })).lastRun).toMatchObject({
    state: "partial",
    outcome: { dropped: [{ reason: "NO_CONSENT", count: 1 }], matchRate: { low: 0.61, high: 0.7 } },
  });
});

test("an erasure that overtakes its addition is sent again, and is confirmed only then", async () => {
  const google = await prepare("d", startGoogleReceiver());
  await given.send("d", "d");
  await resultOf(server.stores, await api.privacy.erase.mutate({ ids: ["d1"] }));
  await runDueSyncs(server.stores);
  await processAll(server.stores, [google]);
  const unconfirmed = async () =>
    (await api.privacy.erasures.query({})).erasures[0].unconfirmed.length;
  expect([sorted(google.members("d")), await unconfirmed()]).toEqual([hashed("d1", "d2", "d3"), 1]);
  await runDueSyncs(server.stores);
  expect(await unconfirmed()).toBe(1);
  await settleSyncs(server.stores, [google]);
  expect([sorted(google.members("d")), await unconfirmed()]).toEqual([hashed("d2", "d3"), 0]);
});

test("a request that fails later is sent again", async () => {
  const google = await prepare("e", startGoogleReceiver());
  for (const digest of hashed("e1", "e2", "e3")) google.inEurope.add(digest);
  const { id } = await given.send("e", "e");
  await processAll(server.stores, [google]);
  expect((await api.syncs.get.query({ id })).lastRun).toMatchObject({
    state: "partial",
    outcome: { failures: ["NO_CONSENT"] },
  });
  google.inEurope.clear();
  await settleSyncs(server.stores, [google]);
  expect(sorted(google.members("e"))).toEqual(hashed("e1", "e2", "e3"));
});

test("members are sent again halfway to their expiry, and not before", async () => {
  const google = await prepare("f", startGoogleReceiver());
  const { id } = await given.send("f", "f");
  await settleSyncs(server.stores, [google]);
  const inDays = (days: number) => new Date(Date.now() + days * 86_400_000);
  expect(await runDueSyncs(server.stores, inDays(269))).toEqual([]);
  await runDueSyncs(server.stores, inDays(271));
  expect((await api.syncs.get.query({ id })).lastRun).toMatchObject({ cause: "renewal", added: 3 });
});

test("an address with no profile is tried again with each run, and no profile is made for it", async () => {
  const klaviyo = await prepare("g", startKlaviyoReceiver(), { createsProfiles: false });
  klaviyo.addProfile({ email: emailOf("g1") });
  const reasons = [{ reason: "No profile at Klaviyo", count: 2 }];
  expect(await given.send("g", "g")).toMatchObject({ added: 1, reasons });
  klaviyo.addProfile({ email: emailOf("g2") });
  expect(await given.send("g", "g")).toMatchObject({ added: 1, rejected: 1 });
  expect(sorted(klaviyo.members("g"))).toEqual([emailOf("g1"), emailOf("g2")]);
});

test("an opt-out reaches a profile whose address has changed at the platform", async () => {
  const klaviyo = await prepare("h", startKlaviyoReceiver());
  await given.send("h", "h");
  for (const profile of klaviyo.profiles.values())
    if (profile.email === emailOf("h1")) profile.email = "moved@example.com";
  await given.suppress(["h1"]);
  await settleSyncs(server.stores);
  expect(sorted(klaviyo.members("h"))).toEqual([emailOf("h2"), emailOf("h3")]);
  expect(await server.stores.db.syncKey.count()).toBe(2);
});

test("an ad account cannot be changed under its syncs", async () => {
  const meta = await prepare("i", startMetaReceiver());
  await given.send("i", "i");
  const settings = { ...meta.settings, accountId: "42" };
  await expect(
    api.destinations.update.mutate({ destination: "i", name: "i", settings }),
  ).rejects.toThrow("Add another destination");
});
