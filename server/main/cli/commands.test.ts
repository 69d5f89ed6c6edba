import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { startCorral } from "#testing/bin";
import { useDirectories } from "#testing/directory";
import { startTestServer } from "#testing/server";
import { bundleCli } from "../../launcher/bundle.mjs";

const directory = useDirectories()();
const users = Array.from({ length: 60 }, (_, n) => ({
  id: `0${n}`,
  mail: n % 5 === 0 ? "" : `User${n}@example.com`,
  city: ["北京", "Oslo", "Lima"][n % 3],
  age: 20 + n,
  likes: n % 2 === 0 ? "tea+jazz" : "tea",
}));
const young = users.filter(({ age }) => age < 30);
const youngRule = JSON.stringify({ version: 1, root: { type: "range", tag: "age", lt: 30 } });
let server;
let imported;

function file(name, content) {
  writeFileSync(join(directory, name), content);
  return join(directory, name);
}

const start = (...args) =>
  startCorral(args, { CORRAL_URL: server.url, CORRAL_API_KEY: server.adminKey });
const corral = (...args) => start(...args).ended;
const linesOf = (text) => text.trimEnd().split("\n").sort();

async function json(...args) {
  const { code, stdout, stderr } = await corral(...args, "--json");
  expect(code, stderr).toBe(0);
  return JSON.parse(stdout);
}

beforeAll(async () => {
  await bundleCli();
  server = await startTestServer();
  const rows = users.map((user) => `${Object.values(user).join(";")};private`);
  const csv = ["id;mail;city;age;likes;note", ...rows, ";;Oslo;1;tea;no ID"].join("\n");
  imported = await json(
    "import",
    "users",
    file("用户 & more.csv", csv),
    "--id",
    "id",
    "--identifier",
    "email=mail",
    "--multi",
    "likes",
    "--multi-separator",
    "+",
    "--skip",
    "note",
    "--rejected",
    join(directory, "rejected.csv"),
  );
  await json("audience", "save", "Young", youngRule);
});
afterAll(() => server.close());

test("import reports rows, users and the rejected, and writes those out", () => {
  expect(imported).toMatchObject({ rows: 61, users: 60, rejected: 1 });
  expect(linesOf(readFileSync(join(directory, "rejected.csv"), "utf8"))).toHaveLength(2);
});

test("an import that rejects nothing succeeds, and empties the file of rejected rows", async () => {
  const stale = file("stale.csv", "row,reason\n2,from an earlier run\n");
  const clean = file("clean.csv", "id,age\n00,20\n");
  await json("import", "users", clean, "--id", "id", "--rejected", stale);
  expect(readFileSync(stale, "utf8")).toBe("");
});

test("a file is matched by address, and the rows that are left out are written", async () => {
  const left = join(directory, "unmatched.csv");
  const options = ["--match", "email=Mail", "--unmatched", left];
  const figures = { rows: 2, matched: 1, unmatched: 1, ambiguous: 0 };
  const ages = file("ages.csv", "Mail,age\nuser1@example.com,21\nwho@example.com,1\n");
  expect(await json("import", "users", ages, ...options)).toMatchObject(figures);
  expect(linesOf(readFileSync(left, "utf8"))[0]).toMatch(/^3,No user .*,who@example.com,1$/);

  const visits = file("visits.csv", "Mail,at\nwho@example.com,2024-01-01\n");
  const events = ["import", "events", visits, "--time", "at", "--event-name", "visit"];
  expect((await corral(...events, ...options)).stdout).toContain("Unmatched rows: 1");
  for (const wrong of [[], ["--id", "Mail", ...options], ["--id", "Mail", "--create-unmatched"]])
    expect((await corral(...events, ...wrong)).stderr).toMatch(/--match/);
});

test("tags lists the tags, and the values of one", async () => {
  const { tags } = await json("tags");
  expect(Object.fromEntries(tags.map(({ key, kind }) => [key, kind]))).toEqual({
    city: "choice",
    age: "number",
    likes: "choice",
  });
  expect((await json("tags", "likes")).values).toEqual([
    { value: "tea", count: 60 },
    { value: "jazz", count: 30 },
  ]);
});

test("estimate takes a rule as text or from a file", async () => {
  expect((await json("estimate", youngRule)).count).toBe(young.length);
  expect((await corral("estimate", `@${file("rule.json", `\uFEFF${youngRule}`)}`)).stdout).toBe(
    `${young.length}\n`,
  );
});

test("saving under a name that exists makes a new version", async () => {
  const first = await json("audience", "save", "Twice", '{"version":1,"root":{"type":"all"}}');
  const second = await json("audience", "save", "Twice", youngRule);
  expect(second).toMatchObject({ id: first.id, version: 2, count: young.length });
});

test("export writes to stdout, to a file, or behind a link", async () => {
  const ids = young.map(({ id }) => id).sort();
  expect(linesOf((await corral("export", "Young")).stdout)).toEqual(ids);

  const out = join(directory, "hashes.txt");
  await json("export", "Young", "--id-type", "email", "--hash", "sha256", "--out", out);
  const hashes = young
    .filter(({ mail }) => mail)
    .map(({ mail }) => createHash("sha256").update(mail.toLowerCase()).digest("hex"));
  expect(linesOf(readFileSync(out, "utf8"))).toEqual(hashes.sort());

  const { url, count } = await json("export", "Young", "--link");
  expect(count).toBe(young.length);
  expect(linesOf(await (await fetch(url)).text())).toEqual(ids);
});

test("export puts further IDs on a user's row", async () => {
  const { stdout } = await corral("export", "Young", "--preset", "csv", "--with", "email:md5");
  const md5 = (mail) => createHash("md5").update(mail.toLowerCase()).digest("hex");
  const rows = young.map(({ id, mail }) => `${id},${mail ? md5(mail) : ""}`);
  expect(linesOf(stdout.replace("\uFEFF", ""))).toEqual([...rows, "user,email_md5"].sort());
});

test("tgi compares an audience with everyone", async () => {
  const inOslo = (some) => some.filter(({ city }) => city === "Oslo").length;
  const row = (await json("tgi", "Young", "--tag", "city")).rows.find(
    ({ value }) => value === "Oslo",
  );

  expect(row).toMatchObject({
    audience: "Young",
    count: inOslo(young),
    baselineCount: inOslo(users),
  });
  expect(row.tgi).toBeCloseTo(
    (100 * (inOslo(young) / young.length)) / (inOslo(users) / users.length),
  );
  expect((await corral("tgi", "Young", "--tag", "city")).stdout).toMatch(
    /Oslo +3 +30\.0% +33\.3% +90\.0/,
  );
});

test("tgi's table leaves out the tags that define the audience", async () => {
  const rule = { version: 1, root: { type: "tag", tag: "city", in: ["Oslo"] } };
  await json("audience", "save", "Northern", JSON.stringify(rule));
  const { stdout } = await corral("tgi", "Northern");
  expect(stdout).toContain("own rule uses them or their events: city.");
  expect(stdout).not.toContain("Oslo");
});

test("a file with no header can come through a pipe, in another encoding", async () => {
  const running = start(
    "import",
    "users",
    "-",
    "--id",
    "id",
    "--columns",
    "id,a/b",
    "--encoding",
    "windows-1252",
  );
  running.child.stdin.end(Buffer.from("00,café\n", "latin1"));

  expect((await running.ended).stdout).toContain("Users: 1 (0 new)");
  expect((await json("tags", "a/b")).values).toEqual([{ value: "café", count: 1 }]);
});

test("escape sequences in values reach the terminal as text", async () => {
  await json("import", "users", file("escape.csv", "id,motto\n00,a\x1b[2Jb\n"), "--id", "id");
  expect((await corral("tags", "motto")).stdout).toContain("a\\u001b[2Jb");
});

test("Ctrl-C cancels the job", async () => {
  const { db, files } = server.stores;
  let release;
  const held = new Promise((resolve) => {
    release = resolve;
  });
  const read = files.read;
  // Only the job is held up; the request that starts it may look at the file too.
  const spy = vi.spyOn(files, "read").mockImplementation(async (...args) => {
    if (await db.job.count({ where: { state: "running" } })) await held;
    return read(...args);
  });
  const running = start("import", "users", file("slow.csv", "id,late\n00,a\n"), "--id", "id");
  const state = async () =>
    (await db.job.findFirst({ where: { title: { contains: "slow" } } }))?.state;
  const following = vi.spyOn(db.job, "findUnique");
  await expect.poll(state).toBe("running");
  await expect.poll(() => following.mock.calls.length).toBeGreaterThan(0);

  running.child.kill("SIGINT");

  expect(await running.ended).toMatchObject({ code: 130, stderr: "The job was cancelled.\n" });
  expect(await state()).toBe("cancelled");
  spy.mockRestore();
  release();
});

test.each([
  [["estimate", "rule.json"], "@FILE"],
  [["estimate", '{"version":1,"root":{"type":"has","tag":"nope","id":"n1"}}'], /nope.*n1|n1.*nope/],
  [["tags", "nope"], "nope"],
  [["export", "Nobody", "--link"], "Nobody"],
  [["export", "Young"], "--out FILE or --link"],
  [["export", "Young", "--out", "/no/such/directory/ids.txt"], "no such file"],
  [["import", "users", "missing.csv", "--id", "id"], "missing.csv"],
  [["import", "users", "missing.csv"], "--row-ids"],
  [["import", "users", "missing.csv", "--row-ids", "--kind", "age=integer"], "choice, number"],
])("%j fails with one line that says %s", async (args, cause) => {
  const { code, stdout, stderr } = await corral(...args, "--json");
  expect({ code, stdout, lines: linesOf(stderr).length }).toEqual({
    code: 1,
    stdout: "",
    lines: 1,
  });
  expect(stderr).toMatch(cause);
});

test("a failed job's cause is the command's", async () => {
  const { code, stderr } = await corral(
    "import",
    "users",
    file("other.csv", "a,b\n1,2\n"),
    "--id",
    "customer",
  );
  expect(code).toBe(1);
  expect(stderr).toContain("customer");
});

test("a region of an overlap is saved, compared, exported, and has users suppressed and erased", async () => {
  const is = (tag, value) =>
    JSON.stringify({ version: 1, root: { type: "tag", tag, in: [value] } });
  await json("audience", "save", "Lima", is("city", "Lima"));
  const inLima = users.filter(({ city }) => city === "Lima");
  const older = inLima.filter((user) => !young.includes(user));
  const both = inLima.length - older.length;
  expect((await json("overlap", "Young", "Lima")).matrix).toEqual([
    [young.length, both],
    [both, inLima.length],
  ]);
  await json("overlap", "Young", "Lima", "--save", "Older", "--outside", "Young");

  const fans = (group) => ({
    size: group.length,
    converted: group.filter(({ likes }) => likes.includes("jazz")).length,
  });
  expect(
    await json(
      "lift",
      "--treatment",
      "Older",
      "--control",
      "Young",
      "--outcome",
      is("likes", "jazz"),
    ),
  ).toMatchObject({ treatment: fans(older), control: fans(young) });

  expect(await json("suppress", file("stop.txt", `${older[0].id}\r\n`))).toMatchObject({
    suppressed: 1,
  });
  const { url, count } = await json(
    "export",
    "Older",
    "--preset",
    "meta",
    "--limit",
    "100",
    "--link",
  );
  expect(count).toBe(older.length - 1);
  expect(await json("erase", file("erase.txt", `\uFEFF${older[1].id}\n\nnobody\n`))).toMatchObject({
    erased: 1,
  });
  expect(linesOf(await (await fetch(url)).text())).toEqual(
    [...older.slice(2).map(({ id }) => id), "extern_id"].sort(),
  );
});

test("a held import says how to go on, and is overridden afterwards or in advance", async () => {
  const rows = (count) =>
    file(
      "tiers.csv",
      ["id,tier", ...Array.from({ length: count }, (_, n) => `q${n},a`)].join("\n"),
    );
  const replacing = (count) => ["import", "users", rows(count), "--id", "id", "--replace"];
  const holders = async () => (await json("tags", "tier")).values[0].count;
  await json(...replacing(60));
  const { code, stderr } = await corral(...replacing(30));
  expect([code, await holders()]).toEqual([1, 60]);
  expect(stderr).toContain("“tier” goes from 60 to 30 users");
  const [, result] = /quality rows (\d+)/.exec((await corral("quality", "holds")).stdout);
  expect(linesOf((await corral("quality", "rows", result)).stdout)).toEqual(
    ["id", ...Array.from({ length: 30 }, (_, n) => `q${30 + n}`)].sort(),
  );
  expect(await json("quality", "override", /override ([\w-]+)/.exec(stderr)[1])).toMatchObject({
    users: 30,
  });
  await json(...replacing(1), "--override");
  expect(await holders()).toBe(1);

  const { id } = await json("quality", "add", '{"type":"allowed","values":["b"]}', "--tag", "tier");
  expect(await corral("quality", "check", id)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("1 of 1 users"),
  });
});
