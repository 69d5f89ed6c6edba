import { PassThrough, Readable } from "node:stream";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { sorted } from "#testing/links";
import { idsOf } from "#testing/opt-outs";
import { startS3Receiver } from "#testing/receivers/s3";
import { startSftpReceiver } from "#testing/receivers/sftp";
import { startTestServer, type TestServer } from "#testing/server";
import { importCsv, resultOf } from "#testing/stores";
import { settleSyncs, syncsOf } from "#testing/syncs";
import { IS_THOROUGH } from "#testing/thorough";
import { platformOf } from "../../platforms/registry";
import { PART_BYTES } from "../../platforms/s3/bucket";

let server: TestServer;
let api: TestServer["trpc"];
let given: ReturnType<typeof syncsOf>;
let receivers: {
  sftp: Awaited<ReturnType<typeof startSftpReceiver>>;
  s3: Awaited<ReturnType<typeof startS3Receiver>>;
};
let receiver: (typeof receivers)["s3" | "sftp"];
let name: string;
let tests = 0;

beforeAll(async () => {
  const [own, s3, sftp] = await Promise.all([
    startTestServer(),
    startS3Receiver(),
    startSftpReceiver(),
  ]);
  [server, api, given, receivers] = [own, own.trpc, syncsOf(own), { s3, sftp }];
});
afterAll(() => Promise.all([server.close(), receivers.s3.close(), receivers.sftp.close()]));

function sendingTo(type: keyof typeof receivers) {
  beforeEach(async () => {
    receiver = receivers[type];
    name = `t${++tests}x`;
    await given.addDestination(name, receiver);
  });
  afterEach(async () => {
    receiver.onChange = undefined;
    for (const { id } of (await api.syncs.list.query({})).syncs)
      await api.syncs.delete.mutate({ id, empty: false });
    expect([receiver.violations, await receiver.unfinished()]).toEqual([[], []]);
  });
}

async function group(size: number) {
  const ids = idsOf(name, size);
  await given.group(name, ids);
  return sorted(ids);
}
const held = async (pattern = name) => sorted(await receiver.members(pattern));
const names = async () => (await receiver.names()).filter((own) => own.startsWith(name));
const empty = async (id: string) =>
  resultOf(server.stores, await api.syncs.delete.mutate({ id, empty: true }));

function openSender(signal = new AbortController().signal) {
  const { sending } = platformOf(receiver.settings.type);
  if (sending.kind !== "files") throw new Error("It takes no files");
  const settings = { region: "us-east-1", ...receiver.settings };
  return sending.open({ settings, signal, tokens: {}, keepTokens: async () => {} }, name);
}

describe.each(["s3", "sftp"] as const)("%s", (type) => {
  sendingTo(type);

  // Naming the files is the same for both stores, so a usual run tries each way of sending on one.
  const testOn = (own: typeof type) => test.runIf(IS_THOROUGH || own === type);

  testOn("s3")(
    "the package replaces the last one, and parts that it no longer has are removed",
    async () => {
      const ids = sorted(idsOf(name, 2100).map((id) => id.padEnd(500, "x")));
      await importCsv(server.stores, ["id,group", ...ids.map((id) => `${id},${name}`)].join("\n"));
      const root = { type: "tag" as const, tag: "group", in: [name] };
      await api.audiences.save.mutate({ name, rule: { version: 1, root } });
      const choices = { options: { mostMegabytes: 1 } };
      const { id, added } = await given.send(name, name, choices);
      expect(await names()).toEqual([`${name}-part1.txt`, `${name}-part2.txt`]);
      expect([added, await held()]).toEqual([2100, ids]);

      await importCsv(
        server.stores,
        ["id,group", ...ids.slice(0, 200).map((id) => `${id},none`)].join("\n"),
      );
      expect(await given.send(name, name, choices)).toMatchObject({ added: 0, removed: 200 });
      expect([await names(), await held()]).toEqual([[`${name}.txt`], ids.slice(200)]);
      await empty(id);
      expect(await receiver.read(`${name}.txt`)).toBe("");
    },
  );

  test("a reader sees the old file until the new one is whole, and a failed upload leaves nothing", async () => {
    const file = `${name}/深/all.txt`;
    const large = "0123456\n".repeat(PART_BYTES / 8 + 1000);
    async function begin(signal?: AbortSignal) {
      const [sender, bytes] = [await openSender(signal), new PassThrough()];
      const ended = sender.put(file, bytes).catch((error: unknown) => error);
      bytes.write(large);
      await expect.poll(receiver.unfinished).toHaveLength(1);
      expect([await names(), await receiver.read(file)]).toEqual([[file], "old\n"]);
      return { bytes, ended: ended.finally(() => sender.close()) };
    }
    const sender = await openSender();
    await sender.put(file, Readable.from([Buffer.from("old\n")]));
    await sender.remove(`${name}-missing.txt`);
    await expect(sender.put("a/../../up.txt", Readable.from([]))).rejects.toThrow("its folder");
    await sender.close();

    const broken = await begin();
    broken.bytes.destroy(new Error("Unreadable"));
    expect(await broken.ended).toMatchObject({ message: "Unreadable" });
    expect(await receiver.unfinished()).toEqual([]);

    const stopping = new AbortController();
    const stopped = await begin(stopping.signal);
    stopping.abort();
    expect(await stopped.ended).toMatchObject({ name: "AbortError" });
    expect(await receiver.unfinished()).toEqual([]);

    // An upload that stands still is all that a kill leaves behind.
    const killed = await begin();
    const next = await openSender();
    await next.put(file, Readable.from([Buffer.from(`${large}end\n`)]));
    await next.close();
    expect(await receiver.unfinished()).toEqual([]);
    expect((await receiver.read(file)) === `${large}end\n`).toBe(true);
    killed.bytes.destroy();
    await killed.ended;
  });

  testOn("sftp")(
    "add and remove files, applied in the order of their names, survive a lost answer",
    async () => {
      const ids = await group(20);
      const remoteName = `${name}/dt={date}/{run}`;
      const choices = { sendsChanges: true, remoteName };
      await given.send(name, name, choices);
      await given.group(name, [`${name}new`]);
      await importCsv(server.stores, `id,group\n${ids[0]},none`);
      receiver.onChange = () => {
        receiver.onChange = undefined;
        receiver.relay.hangUp();
      };
      const { id, ...result } = await given.send(name, name, choices);
      expect([receiver.onChange, result]).toMatchObject([undefined, { added: 1, removed: 1 }]);
      expect((await names()).map((own) => own.replace(/^\w+\/dt=[\d-]{10}\/\d{10}/, ""))).toEqual([
        "-2-add.txt",
        "-1-remove.txt",
        "-2-add.txt",
      ]);
      expect(await held(remoteName)).toEqual([...ids.slice(1), `${name}new`]);
      await empty(id);
      expect(await held(remoteName)).toEqual([]);
    },
  );

  test("the connection test leaves no file, and a wrong password is denied without being shown", async () => {
    const check = async () => (await api.destinations.check.mutate({ destination: name })).problem;
    const before = await receiver.names();
    const written: string[] = [];
    receiver.onChange = async () => {
      written.push(...(await receiver.names()).filter((own) => !before.includes(own)));
    };
    expect(await check()).toBeNull();
    expect([written, await receiver.names()]).toEqual([[expect.stringMatching(/^\./)], before]);

    const wrong = { password: "not-the-password", ...(type === "sftp" && { privateKey: null }) };
    const edit = (settings: object) =>
      api.destinations.update.mutate({
        destination: name,
        name,
        settings: { ...receiver.settings, ...settings },
      });
    await edit(wrong);
    const problem = await check();
    expect(problem.code).toBe("destination.denied");
    expect(JSON.stringify(problem)).not.toContain(wrong.password);
    await expect(edit({ [type === "s3" ? "prefix" : "folder"]: "a/../.." })).rejects.toThrow(
      "Must not have ..",
    );
  });
});

describe("any store", () => {
  sendingTo("sftp");

  test("only the latest package stays, under a name at which opt-outs rewrite it, also during a pause", async () => {
    const ids = await group(20);
    const remoteName = `${name}-{date}-{run}`;
    const choices = { preset: "csv", columns: ["group"], remoteName: `${remoteName}.csv` };
    await given.send(name, name, choices);
    const [first] = await names();
    await given.group(name, [`${name}new`]);
    const { id } = await given.send(name, name, choices);
    const files = await names();
    expect(files.map((file) => file > first)).toEqual([true]);

    await api.syncs.update.mutate({ id, paused: true });
    await given.group(name, [`${name}unsent`]);
    await resultOf(server.stores, await api.deliveries.run.mutate({ id: `${name} → ${name}` }));
    await given.suppress([ids[0]]);
    await settleSyncs(server.stores);
    expect([await names(), await held(remoteName)]).toEqual([
      files,
      [...ids.slice(1), `${name}new`],
    ]);

    await empty(id);
    expect(await held(remoteName)).toEqual([]);
    const [last, ...others] = await names();
    expect([await receiver.read(last), others]).toEqual([expect.stringContaining("group"), []]);
  });

  test("an archive keeps each package, also once it is no longer one", async () => {
    await group(20);
    const counts = [];
    for (const keepsEarlierPackages of [true, true, false]) {
      const settings = { ...receiver.settings, keepsEarlierPackages };
      await api.destinations.update.mutate({ destination: name, name, settings });
      await given.group(name, [`${name}new${counts.length}`]);
      await given.send(name, name, { remoteName: `${name}-{run}` });
      counts.push((await names()).length);
    }
    expect(counts).toEqual([1, 2, 2]);
  });

  test("a pattern cannot leave the folder, hide its file, or pass for a part of another", async () => {
    await group(1);
    const preview = (remoteName?: string, audience = name, sendsChanges = false) =>
      api.syncs.previewSend.query({ audience, destination: name, remoteName, sendsChanges });
    for (const pattern of ["../up", "/etc/x", "a/../b", ".hidden", "a\\b", "{other}"])
      await expect(preview(pattern)).rejects.toThrow("no pattern of file names");
    await expect(preview("a-part2")).rejects.toThrow("ends as the parts");
    await expect(preview("a-{date}", name, true)).rejects.toThrow("{run}");
    await given.group("促销 Part2", ["someone"]);
    expect((await preview(undefined, "促销 Part2")).remoteName).toBe("促销_part2");
  });
});
