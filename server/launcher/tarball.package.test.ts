// What `npm pack` makes, installed into an empty folder. Under root, it is run as `nobody`.
import { execFile } from "node:child_process";
import {
  chmodSync,
  cpSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, test } from "vitest";
import { packageRoot } from "#platform/config/package-root";
import { corralEnvironment, serveCorral, startCorral } from "#testing/bin";

// Not in memory like other tests' folders, since such a mount may forbid running programs.
const folder = mkdtempSync(
  join(process.platform === "linux" ? "/tmp" : tmpdir(), "corral-package-"),
);
const home = join(folder, "home");
const data = join(home, "data");
const NOBODY = 65_534;
let launch;
let packed;
let server;

const npm = (cwd, ...args) =>
  promisify(execFile)("npm", args, { cwd, env: corralEnvironment(), maxBuffer: 2 ** 26 });
const versionIn = (root, name) =>
  JSON.parse(readFileSync(join(root, "node_modules", name, "package.json"), "utf8")).version;

async function corral(...args) {
  const { code, stdout, stderr } = await startCorral(["--data", data, ...args], {}, launch).ended;
  expect(code, stderr).toBe(0);
  return stdout;
}

beforeAll(async () => {
  [packed] = JSON.parse(
    (await npm(packageRoot, "pack", "--json", "--pack-destination", folder)).stdout,
  );
  writeFileSync(join(folder, "package.json"), "{}");
  const quickly = ["--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund"];
  await npm(folder, "install", ...quickly, `./${packed.filename}`);
  // The one script that matters compiles Roaring, which the checkout has done already.
  if (versionIn(folder, "roaring") === versionIn(packageRoot, "roaring")) {
    const native = "node_modules/roaring/native";
    cpSync(join(packageRoot, native), join(folder, native), { recursive: true });
  } else {
    await promisify(execFile)("npm", ["run", "install"], {
      cwd: join(folder, "node_modules/roaring"),
    });
  }

  chmodSync(folder, 0o755);
  mkdirSync(home);
  chmodSync(home, 0o777);
  const user = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  // Root's own Node may be in a folder that nobody else can enter.
  const node = join(folder, "node");
  cpSync(process.execPath, node);
  launch = { ...user, node, cwd: home, bin: join(folder, "node_modules/.bin/corral") };
}, 900_000);
afterAll(async () => {
  await server?.stop();
  rmSync(folder, { recursive: true, force: true });
});

test("it holds no tests, caches or data", () => {
  const paths = packed.files.map(({ path }) => path);
  expect(paths.filter((path) => /\.test\.|^\.next\/cache|^data\/|\.map$/.test(path))).toEqual([]);
});

test("it serves its pages and does the main job", async () => {
  server = await serveCorral(data, [], { HOME: home }, launch);
  const page = await (await fetch(server.setupLink)).text();
  expect(page).toContain("Create the admin account");
  const [script] = page.match(/\/_next\/static\/[^"]+\.js/);
  expect((await fetch(server.url + script)).status).toBe(200);

  const file = join(home, "users.csv");
  writeFileSync(file, "id,job,tel\n1,student,+4790000001\n2,retired,\n3,student,\n");
  await corral("import", "users", file, "--id", "id", "--identifier", "phone=tel");
  const rule = '{"version":1,"root":{"type":"tag","id":"cached","tag":"job","in":["student"]}}';
  expect(JSON.parse(await corral("estimate", rule, "--json")).count).toBe(2);
  await corral("audience", "save", "Students", rule);
  expect(JSON.parse(await corral("tgi", "Students", "--tag", "job", "--json")).rows).toContainEqual(
    expect.objectContaining({ value: "student", count: 2, tgi: 150 }),
  );
  const { url } = JSON.parse(await corral("export", "Students", "--link", "--json"));
  expect((await (await fetch(url)).text()).split("\n").sort()).toEqual(["", "1", "3"]);
});
