// The tests build on each other.
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startCorral } from "#testing/bin";
import { useDirectories } from "#testing/directory";
import { copyEmptyDatabase } from "#testing/empty-database";
import { ADMIN_KEY, serveInstance } from "#testing/instance";
import { buildReferenceWorkspace, checkReferenceWorkspace } from "#testing/reference-workspace";
import { ArchiveWriter, checkArchive, readArchive } from "./archive";
import { restoreBackup } from "./restore";

const newDirectory = useDirectories();
const data = newDirectory();
const file = join(newDirectory(), "backup.tar");
const VISITORS = 50;
let corral;
let reference;
/** How many imports of visitors had ended before the backup began, and when it was over. */
const imports = { before: 0, after: 0 };

const visitors = (batch) =>
  ["id,batch", ...Array.from({ length: VISITORS }, (_, n) => `v${batch}-${n},${batch}`)].join("\n");
const restore = (path, directory) => restoreBackup(path, { directory, env: {} });

function fingerprint(directory) {
  const paths = readdirSync(directory, { recursive: true }).map((name) => join(directory, name));
  return paths.map((path) => `${path} ${statSync(path).mtimeMs}`);
}

/** A well-formed copy of the backup, with a changed manifest. */
async function rewritten(change) {
  const manifest = await checkArchive(file, () => {});
  const archive = new ArchiveWriter();
  const written = buffer(archive.bytes);
  await readArchive(
    file,
    () => {},
    (name, chunks) => archive.add(name, chunks),
  );
  change(manifest);
  await archive.finish(manifest);
  const path = join(newDirectory(), "changed.tar");
  writeFileSync(path, await written);
  return path;
}

beforeAll(async () => {
  await copyEmptyDatabase(data);
  const env = { CORRAL_BUCKET_SHIFT: "7", CORRAL_LOG_LEVEL: "debug" };
  corral = await serveInstance(data, env);
  reference = await buildReferenceWorkspace(corral);
}, 900_000);
afterAll(() => corral?.stop());

test("a backup is taken while imports go on, into a private file, and leaves no copy behind", async () => {
  await corral.resultOf(await corral.startImport(visitors(0)));
  imports.before = imports.after = 1;
  const backup = startCorral(["--data", data, "--json", "backup", file]);
  while (backup.child.exitCode === null) {
    await corral.resultOf(await corral.startImport(visitors(imports.after++)));
  }

  const { code, stdout, stderr } = await backup.ended;
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  const sha256 = createHash("sha256").update(readFileSync(file)).digest("hex");
  expect(JSON.parse(stdout)).toMatchObject({ sha256, bytes: statSync(file).size });
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(readdirSync(join(data, "files/backups"))).toEqual([]);
});

test("the log is lines of JSON with no secret or user in them, and only the owner can read the stores", async () => {
  const secrets = [
    readFileSync(join(data, "secret"), "utf8").trim(),
    JSON.parse(readFileSync(join(data, "server.json"), "utf8")).key,
    ADMIN_KEY,
    reference.key,
    reference.link.split("/")[2],
    reference.cookie.split("=")[1].split(".")[0],
    "a long test password",
    "@example.com",
  ];
  for (const name of ["secret", "server.json", "clickhouse", "postgres", "files"]) {
    expect(statSync(join(data, name)).mode & 0o077, name).toBe(0);
  }
  const { stderr } = await corral.stop();

  // In a checkout, the launcher first says what it builds.
  const lines = stderr.slice(stderr.indexOf('{"level"')).trim().split("\n");
  expect(lines.map((line) => JSON.parse(line))).toContainEqual(
    expect.objectContaining({ kind: "backup", outcome: "succeeded" }),
  );
  expect(secrets.filter((secret) => stderr.includes(secret))).toEqual([]);
});

test("data from a newer release is refused untouched", async () => {
  const path = join(data, "formats.json");
  const formats = readFileSync(path, "utf8");
  writeFileSync(path, JSON.stringify({ ...JSON.parse(formats), engine: 999 }));
  const before = fingerprint(data);

  const refused = await startCorral(["serve", "--data", data, "--port", "0"]).ended;

  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining("newer Corral") });
  expect(fingerprint(data)).toEqual(before);
  writeFileSync(path, formats);
});

test("the workspace is the same after a restart", async () => {
  corral = await serveInstance(data, {});
  await checkReferenceWorkspace(corral, reference);
  await corral.stop();
});

test("and after a restore, with every import either whole or absent", async () => {
  const directory = join(newDirectory(), "new");
  const restored = await startCorral(["restore", file, "--data", directory, "--json"]).ended;
  const stderr = expect.stringMatching(/^Warning: Nothing is sent to destinations.*\n$/);
  expect(restored).toMatchObject({ code: 0, stderr });
  corral = await serveInstance(directory, {});

  // An import that was running at that moment runs again.
  await corral.untilIdle();
  const { jobs } = await corral.get("/jobs?limit=500");
  expect(jobs.filter(({ state }) => state !== "succeeded")).toEqual([]);
  await checkReferenceWorkspace(corral, reference);
  const batches = (await corral.count({ type: "has", tag: "batch" })) / VISITORS;
  expect(batches).toBeGreaterThanOrEqual(imports.before);
  expect(batches).toBeLessThanOrEqual(imports.after);
  expect(await corral.count({ type: "range", tag: "batch", lt: batches })).toBe(batches * VISITORS);

  // New users get codes that nobody else has.
  await corral.resultOf(await corral.startImport(visitors(9999)));
  const rule = { version: 1, root: { type: "tag", tag: "batch", in: [9999] } };
  await corral.post("/audiences", { name: "New", rule });
  expect(await corral.exportIds("New")).toEqual(
    Array.from({ length: VISITORS }, (_, n) => `v9999-${n}`).sort(),
  );
});

test("a restore overwrites nothing, and a server stays out of one that was interrupted", async () => {
  const before = fingerprint(data);
  await expect(restore(file, data)).rejects.toMatchObject({ code: "restore.notEmpty" });
  expect(fingerprint(data)).toEqual(before);

  const interrupted = newDirectory();
  writeFileSync(join(interrupted, "restoring"), "");
  const { stderr } = await startCorral(["serve", "--data", interrupted, "--port", "0"]).ended;
  expect(stderr).toContain("was interrupted");
});

test("a damaged, shortened, foreign or newer file is refused before anything is written", async () => {
  const whole = readFileSync(file);
  const flipped = Buffer.from(whole);
  flipped[whole.indexOf('"takenAt"') + 14] ^= 1;
  const lastEntry = whole.lastIndexOf("checksum\0");
  const directory = join(newDirectory(), "new");
  const path = join(newDirectory(), "damaged.tar");
  for (const content of [
    flipped,
    whole.subarray(0, whole.length / 2 + 7),
    whole.subarray(0, lastEntry),
    // Without its first entry.
    whole.subarray(1024),
    "id,city\n".repeat(500),
    "",
  ]) {
    writeFileSync(path, content);
    await expect(restore(path, directory)).rejects.toMatchObject({ code: "restore.damaged" });
  }
  for (const change of [
    (manifest) => Object.assign(manifest, { engineFormat: 999 }),
    (manifest) => manifest.migrations.push({ name: "9999_later", checksum: "" }),
  ]) {
    const path = await rewritten(change);
    await expect(restore(path, directory)).rejects.toMatchObject({ code: "restore.newer" });
  }
  expect(existsSync(directory)).toBe(false);
});

test("a table that comes back short fails the restore, and leaves the directory empty", async () => {
  const path = await rewritten(({ shards }) => {
    shards[0].find(({ name }) => name === "dictionary").rows++;
  });
  const directory = newDirectory();
  await expect(restore(path, directory)).rejects.toMatchObject({ code: "restore.incomplete" });
  expect(readdirSync(directory)).toEqual([]);
});
