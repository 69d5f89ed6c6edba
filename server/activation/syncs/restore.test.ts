// A backup is taken, the original adds someone whom it then erases, and the backup is restored.
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { restoreBackup } from "#admin/operations/backup/restore";
import { watchForIncidents } from "#admin/scheduler/watch";
import { SCOPES } from "#shared/scopes";
import { saveBackup } from "#testing/backups";
import { useDirectories } from "#testing/directory";
import { sorted } from "#testing/links";
import { startHttpReceiver } from "#testing/receivers/http";
import { startTestServer, type TestServer } from "#testing/server";
import { resultOf } from "#testing/stores";
import { settleSyncs, syncsOf } from "#testing/syncs";

const newDirectory = useDirectories();
let receiver: Awaited<ReturnType<typeof startHttpReceiver>>;
let server: TestServer;
let api: TestServer["trpc"];
let kept: string;
let emptied: string;
let unsent: string;

beforeAll(async () => {
  receiver = await startHttpReceiver();
  const [file, ledger] = ["backup.tar", "ledger.jsonl"].map((name) => join(newDirectory(), name));
  const original = await startTestServer({ env: { CORRAL_LEDGER: ledger } });
  const given = syncsOf(original);
  const erase = async (id: string) =>
    resultOf(original.stores, await original.trpc.privacy.erase.mutate({ ids: [id] }));
  await given.group("All", ["early", "stays", "stays too"]);
  await given.addDestination("Hook", receiver);
  kept = (await given.send("All", "Hook", { remoteName: "kept" })).id;
  emptied = (await given.send("All", "Hook", { remoteName: "emptied" })).id;
  await given.addDestination("Guarded", receiver, true);
  ({ id: unsent } = await original.trpc.syncs.send.mutate({
    audience: "All",
    destination: "Guarded",
  }));
  await erase("early");
  await settleSyncs(original.stores);
  await saveBackup(original, file);

  await given.group("All", ["late"]);
  await given.send("All", "Hook", { remoteName: "kept" });
  await erase("late");
  await original.close();

  const dataDirectory = join(newDirectory(), "restored");
  await restoreBackup(file, { directory: dataDirectory, env: {} });
  server = await startTestServer({ dataDirectory });
  api = server.trpc;
  await server.rest("POST", "/workspace/resume");
  await settleSyncs(server.stores);
});
afterAll(() => Promise.all([server.close(), receiver.close()]));

async function brokenSyncs() {
  await watchForIncidents(server.stores);
  const where = { resolvedAt: null, severity: "broken" };
  return sorted((await server.stores.db.alert.findMany({ where })).map(({ name }) => name));
}

/** For each erasure, the newest first. */
async function unconfirmed() {
  const { erasures } = await api.privacy.erasures.query({});
  return erasures.map((erasure) => sorted(erasure.unconfirmed.map(({ remote }) => remote)));
}

test("no erasure after the backup counts as confirmed, and each sync says why", async () => {
  await resultOf(server.stores, await api.privacy.erase.mutate({ ids: ["stays too"] }));
  await settleSyncs(server.stores);
  expect(sorted(receiver.members("kept"))).toEqual(["late", "stays"]);
  const [newest, ...earlier] = await unconfirmed();
  expect([newest, earlier.at(-1)]).toEqual([["All", "emptied", "kept"], []]);
  expect(await brokenSyncs()).toEqual(["Guarded · All", "Hook · emptied", "Hook · kept"]);
  expect(await syncsOf(server).send("All", "Hook", { remoteName: "kept" })).toMatchObject({
    warnings: [{ code: "sync.unknownMembers" }],
  });
});

test("only someone who answers for privacy can say that nobody is left, and emptying waits for that", async () => {
  const scopes = SCOPES.filter((scope) => scope !== "privacy:write");
  const { syncs } = server.trpcWith(await server.keyWith(scopes));
  await expect(syncs.vouch.mutate({ id: kept })).rejects.toThrow("privacy:write");
  await expect(syncs.delete.mutate({ id: kept, empty: false })).rejects.toThrow("privacy:write");
  await resultOf(server.stores, await syncs.delete.mutate({ id: emptied, empty: true }));
  await settleSyncs(server.stores);
  expect(await syncs.get.query({ id: emptied })).toMatchObject({
    state: "emptying",
    hasUnknownMembers: true,
  });

  const deleteUnsent = () => api.syncs.delete.mutate({ id: unsent, empty: true });
  await expect(deleteUnsent()).rejects.toThrow("added after the backup");
  await api.syncs.vouch.mutate({ id: unsent });
  await deleteUnsent();

  receiver.records("kept").clear();
  for (const id of [kept, emptied])
    await resultOf(server.stores, await api.syncs.vouch.mutate({ id }));
  expect([receiver.members("kept"), receiver.members("emptied")]).toEqual([["stays"], []]);
  expect((await syncs.list.query({})).syncs).toMatchObject([{ hasUnknownMembers: false }]);
  expect([(await unconfirmed()).flat(), await brokenSyncs()]).toEqual([[], []]);
});
