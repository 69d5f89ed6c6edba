import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startCorral } from "#testing/bin";
import { useDirectories } from "#testing/directory";
import { startTestServer, type TestServer } from "#testing/server";
import { bundleCli } from "../../launcher/bundle.mjs";

const directory = useDirectories()();
// a, b and c are one person, through an address and then a number. d and e share only a placeholder.
const USERS = `id,mail,tel,city
a,one@shop.example,,Oslo
b,One@shop.example,+4915123456701,Lima
c,,+4915123456701,Lima
d,none@example.com,,Oslo
e,none@example.com,,Lima
f,,,Oslo`;
const BY_BOTH = ["--by", "email", "--by", "phone"];
const ruleOf = (root) => JSON.stringify({ version: 1, root });
let server: TestServer;

function file(name: string, content: string): string {
  writeFileSync(join(directory, name), content);
  return join(directory, name);
}

const corral = (...args) =>
  startCorral(args, { CORRAL_URL: server.url, CORRAL_API_KEY: server.adminKey }).ended;

async function json(...args) {
  const { code, stdout, stderr } = await corral(...args, "--json");
  expect(code, stderr).toBe(0);
  return JSON.parse(stdout);
}

const countRepeaters = () => json("estimate", ruleOf({ type: "range", tag: "orders", gte: 2 }));

beforeAll(async () => {
  await bundleCli();
  server = await startTestServer();
  const identifiers = ["--identifier", "email=mail", "--identifier", "phone=tel"];
  await json("import", "users", file("users.csv", USERS), "--id", "id", ...identifiers);
  const events = file("events.csv", "id,time,event\na,2024-03-01,order\nc,2024-03-02,order");
  await json("import", "events", events, "--id", "id", "--time", "time", "--event", "event");
  const definition = { event: "order", aggregate: "count" };
  const api = server.trpcWith(server.adminKey);
  const { jobId } = await api.behaviours.create.mutate({ key: "orders", definition, cron: null });
  await server.rest("GET", `/jobs/${jobId}?wait=30`);
  await json("audience", "save", "In Lima", ruleOf({ type: "tag", tag: "city", in: ["Lima"] }));
});
afterAll(() => server.close());

test("a dry run prints its report, and changes nothing", async () => {
  const { stdout, stderr } = await corral("merge", ...BY_BOTH, "--dry-run");
  expect(stdout, stderr).toContain("Users: 6 before, 4 after");
  expect(stdout).toMatch(/3 +email one@shop.example, phone \+4915123456701 +[abc], [abc], [abc]/i);
  expect(stdout).toMatch(/email +none@example.com +2 +a placeholder/);
  expect(stdout).toMatch(/Tags that disagree:\n.*\ncity +1/);
  expect(stdout).toMatch(/In Lima +3 +[12]\n/);
  expect(await countRepeaters()).toMatchObject({ count: 0, everyone: 6 });
});

test("behaviour tags are current when a merge returns, and when its undo does", async () => {
  const { id, merged } = await json("merge", ...BY_BOTH);
  expect(merged).toBe(2);
  expect(await countRepeaters()).toMatchObject({ count: 1, everyone: 4 });

  expect(await json("merge", "--undo", id)).toMatchObject({ id, restored: 2 });
  expect(await countRepeaters()).toMatchObject({ count: 0, everyone: 6 });
  const again = await corral("merge", "--undo", id);
  expect(again).toMatchObject({ code: 1, stderr: expect.stringContaining("undone already") });
});

test("a file's good pairs are merged, and its bad ones are reported by row", async () => {
  const pairs = file("pairs.txt", "e;d\nnobody;a\nf;f\n");
  const rejected = join(directory, "rejected.csv");
  const options = ["--columns", "from,into", "--rejected", rejected];
  const { code, stdout, stderr } = await corral("merge", pairs, ...options);
  expect(code, stderr).toBe(0);
  expect(stdout).toContain("Users: 6 before, 5 after");
  expect(stdout).toContain("Rejected rows: 2");
  expect(stderr).toMatch(/Row 2 was rejected\. There is no user/);
  expect(stderr).toMatch(/Row 3 was rejected\. A user cannot be merged into themselves/);
  expect(readFileSync(rejected, "utf8")).toMatch(/\n2,.*nobody,a\r?\n3,.*f,f/);
});

test.each([
  [[], "Give one of these"],
  [["pairs.csv", "--by", "email"], "Give one of these"],
  [["--undo", "x", "--dry-run"], "cannot be used with"],
  [["--by", "pager"], "pager"],
])("merge %j is refused", async (args, reason) => {
  const ended = await corral("merge", ...args);
  expect(ended).toMatchObject({ code: 1, stderr: expect.stringContaining(reason) });
});
