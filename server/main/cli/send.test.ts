// A real server, with its own clocks. The tests build on each other.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startCorral } from "#testing/bin";
import { useDirectories } from "#testing/directory";
import { copyEmptyDatabase } from "#testing/empty-database";
import { ADMIN_KEY, type Instance, serveInstance } from "#testing/instance";
import { sorted } from "#testing/links";
import { idsOf } from "#testing/opt-outs";
import { startHttpReceiver } from "#testing/receivers/http";

const newDirectory = useDirectories();
const data = newDirectory();
const backup = join(newDirectory(), "backup.tar");
const ids = idsOf("u", 3500);
let corral: Instance;
let receiver: Awaited<ReturnType<typeof startHttpReceiver>>;

const run = (...args: string[]) =>
  startCorral(args, { CORRAL_URL: corral.url, CORRAL_API_KEY: ADMIN_KEY }).ended;
const held = () => sorted(receiver.members("All"));

async function json(...args: string[]) {
  const { code, stdout, stderr } = await run(...args, "--json");
  expect(code, stderr).toBe(0);
  return JSON.parse(stdout);
}

beforeAll(async () => {
  await copyEmptyDatabase(data);
  [corral, receiver] = await Promise.all([serveInstance(data, {}), startHttpReceiver()]);
  await corral.resultOf(
    await corral.startImport(["id,kind", ...ids.map((id) => `${id},a`)].join("\n")),
  );
  await corral.post("/audiences", { name: "All", rule: { version: 1, root: { type: "all" } } });
});
afterAll(() => Promise.all([corral.stop(), receiver.close()]));

test("a destination is added from a file and tested, and broken settings are not echoed", async () => {
  const file = join(newDirectory(), "settings.json");
  writeFileSync(file, JSON.stringify(receiver.settings));
  expect(await json("destination", "add", "Hook", `@${file}`)).toMatchObject({
    id: expect.any(String),
    works: true,
  });
  const broken = await run("destination", "add", "Broken", '{"secret": hunter2}');
  expect(broken).toMatchObject({ code: 1, stderr: expect.not.stringContaining("hunter2") });
  expect(await json("send", "All", "--to", "Hook", "--dry-run")).toMatchObject({ added: 3500 });
  expect(receiver.calls).toHaveLength(1);
});

test("a server that is killed while it sends goes on from the batch in flight", async () => {
  let batches = 0;
  const killed = new Promise((resolve) => {
    receiver.onChange = async () => {
      if (++batches === 3) resolve(await corral.stop("SIGKILL"));
    };
  });
  await corral.post("/audiences/All/sends", { destination: "Hook" });
  await killed;
  corral = await serveInstance(data, {});
  await corral.untilIdle();
  expect(held()).toEqual(sorted(ids));
  const sent = receiver.calls.flatMap(({ body }) => body.added);
  expect(sent).toHaveLength(ids.length + 1000);
  expect((await corral.get("/syncs")).syncs[0].lastRun).toMatchObject({
    state: "succeeded",
    added: 3500,
  });
});

test("`send` runs the delivery again, and warns of rejected rows", async () => {
  await corral.resultOf(await corral.startImport("id,kind\nnew,a\nbad,a"));
  receiver.refused.add("bad");
  const { stdout, stderr } = await run("send", "All", "--to", "Hook", "--json");
  expect(JSON.parse(stdout)).toMatchObject({ added: 1, removed: 0, rejected: 1 });
  expect(stderr).toContain("“Hook” rejected one row");
});

test("an opt-out leaves by itself, and a restored workspace sends nothing until it is resumed", async () => {
  await json("backup", backup);
  await corral.resultOf(await corral.post("/suppressions", { ids: ["u1"] }));
  await expect.poll(() => receiver.members("All").includes("u1")).toBe(false);
  await corral.stop();

  // The destination has lost someone meanwhile, of which the backup cannot know.
  receiver.records("All").delete("u2");
  const restored = join(newDirectory(), "restored");
  const { stdout } = await startCorral(["restore", backup, "--data", restored, "--json"]).ended;
  expect(JSON.parse(stdout).warnings).toMatchObject([{ code: "restore.syncs" }]);
  const calls = receiver.calls.length;
  corral = await serveInstance(restored, {});
  expect((await run("send", "All", "--to", "Hook")).stderr).toContain("corral resume");
  // The poller looks more often than this.
  await sleep(2500);
  expect(receiver.calls).toHaveLength(calls);

  await json("resume");
  await expect.poll(held).toEqual(sorted([...ids.filter((id) => id !== "u1"), "new"]));
});
