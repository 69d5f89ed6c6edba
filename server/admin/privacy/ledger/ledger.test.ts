// A backup is taken, people opt out and are erased, and the backup is restored.
import { appendFileSync, copyFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, expect, test } from "vitest";
import { saveBackup } from "#testing/backups";
import { startCorral } from "#testing/bin";
import { useDirectories } from "#testing/directory";
import { ADMIN_KEY, serveInstance } from "#testing/instance";
import { linesOf, packageLines } from "#testing/packages";
import { startTestServer } from "#testing/server";
import { importCsv, resultOf } from "#testing/stores";
import { restoreBackup } from "../../operations/backup/restore";
import { updateLedger } from "./keeper";

const newDirectory = useDirectories();
const kept = newDirectory();
const [backup, ledger, early] = ["backup.tar", "ledger.jsonl", "early.jsonl"].map((name) =>
  join(kept, name),
);
const IDS = ["erased", "listed", "lifted", "moved", "withdrew", "wavered", "stays"];
const ALLOWED = ["lifted", "stays", "wavered"];
const calls = [];
const receiver = createServer((request, response) => {
  calls.push(request.headers["webhook-id"]);
  response.end();
});
let link;
let corral;

beforeAll(async () => {
  await new Promise((resolve) => receiver.listen(0, "127.0.0.1", resolve));
  const server = await startTestServer({ env: { CORRAL_LEDGER: ledger } });
  const { stores, trpc: api, rest, close } = server;
  const finish = async (starting) => resultOf(stores, await starting);
  const suppress = (ids, choices) => finish(api.privacy.suppress.mutate({ ids, ...choices }));
  const identifiers = [{ type: "email", column: "email" }];
  const load = (csv, options) => importCsv(stores, csv, options).then(() => updateLedger(stores));

  const rows = IDS.map((id) => `${id},yes,${id}@example.com`);
  await load(["id,consent,email", ...rows].join("\n"), { identifiers });
  const rule = { version: 1, root: { type: "tag", tag: "consent", in: [true] } };
  await api.presets.setConsent.mutate({ key: "text", rule });
  await api.audiences.save.mutate({ name: "All", rule: { version: 1, root: { type: "all" } } });
  const { id } = await packageLines(stores, { audience: "All" });
  link = new URL((await api.links.toPackage.mutate({ id })).url).pathname;
  await updateLedger(stores);
  copyFileSync(ledger, early);
  await suppress(["lifted"]);
  // A mistake that the backup still has. It must not cost "stays" their data.
  const mistake = await finish(
    api.identity.merge.mutate({ pairs: [{ from: "stays", into: "erased" }] }),
  );
  await api.webhooks.create.mutate({ url: `http://127.0.0.1:${receiver.address().port}` });
  const schedule = { onChange: true };
  await finish(
    api.deliveries.create.mutate({ name: "Feed", audience: "All", outputs: [{}], schedule }),
  );
  await saveBackup(server, backup);

  await finish(api.identity.undo.mutate({ id: mistake.id }));
  await load("id,email\nlate,late@example.com", { identifiers });
  await finish(api.privacy.erase.mutate({ ids: ["erased", "late"] }));
  await suppress(["Listed@example.com"], { idType: "email" });
  await suppress(["lifted"], { action: "remove" });
  await load("id,email\nmoved,new@example.com", { identifiers });
  await suppress(["new@example.com"], { idType: "email" });
  await load("id,consent\nwithdrew,no\nwavered,no");
  await load("id,consent\nwavered,yes");
  expect(await (await rest("GET", "/ledger")).text()).toBe(readFileSync(ledger, "utf8"));
  await close();
});
afterAll(async () => {
  await corral?.stop();
  receiver.close();
});

test("the ledger outlives the data directory, and names nobody", () => {
  const text = readFileSync(ledger, "utf8");
  expect(text.match(new RegExp([...IDS, "example"].join("|"), "g"))).toBeNull();
  expect(
    new Set(
      linesOf(text)
        .slice(1)
        .map((line) => JSON.parse(line).kind),
    ),
  ).toEqual(new Set(["add", "remove", "erase", "follow", "withdraw", "regain"]));
});

test.each([
  ["ledger.missing", () => join(kept, "none")],
  ["ledger.older", () => early],
])("a restore is refused, and leaves nothing behind: %s", async (code, path) => {
  const directory = join(newDirectory(), "new");
  await expect(restoreBackup(backup, { directory, ledger: path(), env: {} })).rejects.toMatchObject(
    { code },
  );
  expect(existsSync(join(directory, "postgres"))).toBe(false);
});

test("a restore finds it, and brings back nobody who was erased or opted out since", async () => {
  // As a crash leaves it.
  appendFileSync(ledger, '{"key":"cut sh');
  const data = join(newDirectory(), "new");
  // The copy that is looked at first has fallen behind.
  const env = { CORRAL_LEDGER: early };
  const { stdout } = await startCorral(["restore", backup, "--data", data, "--json"], env).ended;
  expect(JSON.parse(stdout)).toMatchObject({
    users: 6,
    ledger: { path: ledger, erased: 1, changes: 3, listed: 2 },
    warnings: [{ code: "ledger.cutShort" }],
  });
  const before = readFileSync(ledger, "utf8");
  corral = await serveInstance(data, { CORRAL_LEDGER: ledger });

  expect(await corral.count({ type: "all" })).toBe(6);
  expect(await corral.exportIds("All")).toEqual(ALLOWED);
  expect(linesOf(await (await fetch(corral.url + link)).text()).sort()).toEqual(ALLOWED);
  const manifest = await fetch(corral.url + link.replace(/[^/]+$/, "manifest.json"));
  expect((await manifest.json()).edition).toBeGreaterThan(1_000_000);
  await corral.resultOf(await corral.startImport("id,consent\nerased,yes\nstays,yes"));
  const byAddress = { id: "mail", match: { type: "email", create: true } };
  const addresses = "mail\nerased@example.com\nlate@example.com";
  await corral.resultOf(await corral.startImport(addresses, byAddress));
  expect(await corral.count({ type: "all" })).toBe(6);
  // Until it is resumed, it keeps to its own copy.
  expect(readFileSync(ledger, "utf8")).toBe(before);
  expect(readFileSync(join(data, "ledger.jsonl"), "utf8")).toContain('"kind":"erase"');
});

test("the restored workspace runs no schedule and calls no webhook until it is resumed", async () => {
  const runs = async () =>
    (await corral.get(`/snapshots?delivery=${(await corral.get("/deliveries/Feed")).id}`)).total;
  // Both pollers look more often than this.
  await sleep(5500);
  expect([await runs(), calls, (await corral.get("/workspace")).paused]).toEqual([1, [], true]);

  const env = { CORRAL_URL: corral.url, CORRAL_API_KEY: ADMIN_KEY };
  const whole = readFileSync(ledger, "utf8").replace(/[^\n]+$/, "");
  const later = { ...JSON.parse(linesOf(whole).at(-1)), key: "after the restore" };
  writeFileSync(ledger, `${whole}${JSON.stringify(later)}\n`);
  expect((await startCorral(["resume"], env).ended).stderr).toContain("restore once more");
  writeFileSync(ledger, whole);

  expect((await startCorral(["resume", "--json"], env).ended).stdout).toContain('"resumed":true');
  await expect.poll(runs).toBe(2);
  await expect.poll(() => calls.length).toBeGreaterThan(0);
});
