import { afterAll, afterEach, beforeAll, expect, onTestFinished, test } from "vitest";
import { startHttpReceiver } from "#testing/receivers/http";
import { startTestServer, type TestServer } from "#testing/server";
import { runDueSyncs, syncsOf } from "#testing/syncs";

let server: TestServer;
let api: TestServer["trpc"];

async function newReceiver() {
  const receiver = await startHttpReceiver();
  onTestFinished(receiver.close);
  return receiver;
}

beforeAll(async () => {
  server = await startTestServer();
  api = server.trpc;
  await syncsOf(server).group("All", ["a", "b"]);
});
afterAll(() => server.close());
// A sync whose receiver is gone would spend seconds on retries in each later test.
afterEach(async () => {
  for (const { id } of (await api.syncs.list.query({})).syncs)
    await api.syncs.delete.mutate({ id, empty: false });
});

test("a secret is in no answer and no row, not even when the receiver quotes it", async () => {
  const receiver = await newReceiver();
  const token = "a-token-of-the-receiver";
  const settings = { ...receiver.settings, authorization: `Bearer ${token}` };
  receiver.answer = () => new Response(`I do not know ${token}`, { status: 403 });
  const answers = [
    await api.destinations.create.mutate({ name: "Quoting", settings }),
    await api.destinations.check.mutate({ destination: "Quoting" }),
    await api.destinations.list.query(),
    await syncsOf(server).send("All", "Quoting").catch(String),
  ];
  expect(answers[1]).toMatchObject({
    problem: { code: "destination.denied", params: { reason: "HTTP 403 I do not know …" } },
  });
  const { db } = server.stores;
  const rows = [
    await db.destination.findMany(),
    await db.job.findMany(),
    await db.auditEntry.findMany({ omit: { id: true } }),
  ];
  const text = JSON.stringify([answers, rows]);
  expect([token, settings.secret.slice(6)].filter((secret) => text.includes(secret))).toEqual([]);

  const marketer = server.trpcWith(await server.keyWith(["packages:read", "packages:write"]));
  expect((await marketer.destinations.list.query()).destinations).toMatchObject([
    { name: "Quoting", settings: null },
  ]);
  await expect(
    marketer.syncs.send.mutate({ audience: "All", destination: "Quoting", idType: "email" }),
  ).rejects.toThrow("identifiers:export");
});

test("a signing secret that is left out is made, and shown once", async () => {
  const settings = { type: "http", url: (await newReceiver()).settings.url };
  const made = await api.destinations.create.mutate({ name: "Made", settings });
  expect(made.generated).toEqual({ secret: expect.stringMatching(/^whsec_.{44}$/) });
  const renamed = await api.destinations.update.mutate({
    destination: made.id,
    name: "Renamed",
    settings,
  });
  expect(renamed).toMatchObject({ secrets: ["secret"] });
  expect(renamed.generated).toEqual({});
});

test("a stored secret never goes to a changed address, which has to be confirmed as a move and then gets everyone", async () => {
  const [first, second] = [await newReceiver(), await newReceiver()];
  const settings = { ...first.settings, authorization: "Bearer only-for-the-first" };
  const edit = (own: object, hasMoved?: boolean) =>
    api.destinations.update.mutate({
      destination: "Moving",
      name: "Moving",
      settings: own,
      hasMoved,
    });
  // An address that has taken nobody is mended without a word.
  second.answer = () => new Response(null, { status: 404 });
  await api.destinations.create.mutate({ name: "Moving", settings: second.settings });
  await expect(syncsOf(server).send("All", "Moving")).rejects.toThrow("404");
  second.answer = undefined;
  await edit(settings);
  await syncsOf(server).send("All", "Moving");

  await expect(edit(second.settings)).rejects.toThrow("give these again: Authorization header");
  const moved = { ...second.settings, authorization: null };
  await expect(edit(moved)).rejects.toThrow("confirm the move");
  await runDueSyncs(server.stores);
  expect(second.members("All")).toEqual([]);
  expect((await edit(moved, true)).secrets).toEqual(["secret"]);
  await runDueSyncs(server.stores);
  expect(second.members("All").sort()).toEqual(["a", "b"]);
});

test("a move is refused during a run, and to where another sync fills the same remote", async () => {
  const [first, second] = [await newReceiver(), await newReceiver()];
  const given = syncsOf(server);
  await given.addDestination("Here", first);
  await given.addDestination("There", second);
  const { id } = await given.send("All", "There");
  const edit = { destination: "Here", name: "Here", settings: second.settings, hasMoved: true };
  const refusals = [];
  first.answer = async () => {
    refusals.push(await api.destinations.update.mutate(edit).catch(String));
    await api.syncs.delete.mutate({ id, empty: false });
    refusals.push(await api.destinations.update.mutate(edit).catch(String));
  };
  await given.send("All", "Here");
  expect(refusals).toEqual([
    expect.stringContaining("already fills “All”"),
    expect.stringContaining("once that run has ended"),
  ]);
  await api.destinations.update.mutate(edit);
});

test.for([
  [{ type: "http", url: "ftp://127.0.0.1" }, "settings.url"],
  [{ type: "http", url: "http://user:password@127.0.0.1" }, "Must not hold a user"],
  [{ type: "http", url: "http://127.0.0.1", secret: "short" }, "settings.secret"],
  [
    { type: "meta", accountId: "1", endpoint: "http://127.0.0.1" },
    "settings.accessToken: Required",
  ],
  [{ type: "pigeon" }, "settings.type"],
])("the settings %j are refused by name", async ([settings, cause]) => {
  await expect(api.destinations.create.mutate({ name: "Bad", settings })).rejects.toThrow(cause);
});
