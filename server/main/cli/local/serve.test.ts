import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { packageRoot } from "#platform/config/package-root";
import { corralEnvironment, serveCorral, startCorral } from "#testing/bin";
import { useDirectories } from "#testing/directory";

const newDirectory = useDirectories();
const data = newDirectory();
const adminKey = "a key for provisioning";
const everyone = '{"version":1,"root":{"type":"all"}}';
const corral = (args, env) => startCorral(args, env).ended;
const count = async () =>
  Number((await corral(["estimate", everyone], { CORRAL_DATA: data })).stdout);
let server;

// The first start may have the pages to build.
beforeAll(async () => {
  server = await serveCorral(data, [], { CORRAL_ADMIN_KEY: adminKey });
}, 900_000);
afterAll(() => server?.stop());

test("the first start prints a set-up link, and serves its page", async () => {
  expect(await (await fetch(server.setupLink)).text()).toContain("Create the admin account");
});

test("the command line finds the server through a private file in the data directory", async () => {
  const running = startCorral(["--data", data, "import", "users", "-", "--row-ids"]);
  running.child.stdin.end("city\nOslo\nLima\n");

  expect((await running.ended).code).toBe(0);
  expect(await count()).toBe(2);
  expect(statSync(join(data, "server.json")).mode & 0o777).toBe(0o600);
});

test("CORRAL_ADMIN_KEY is an admin's key, and the local key goes to no other address", async () => {
  expect((await corral(["tags"], { CORRAL_URL: server.url, CORRAL_API_KEY: adminKey })).code).toBe(
    0,
  );
  const elsewhere = await corral(["tags"], {
    CORRAL_URL: `${server.url}/other`,
    CORRAL_DATA: data,
  });
  expect(elsewhere.stderr).toContain("CORRAL_API_KEY");
});

test("a taken port and a locked data directory each get one line", async () => {
  const port = new URL(server.url).port;
  const taken = await corral(["serve", "--data", newDirectory(), "--port", port]);
  const locked = await corral(["serve", "--data", data, "--port", "0"]);

  expect(taken).toMatchObject({ code: 1, stderr: expect.stringMatching(/^Port .* in use.*\n$/) });
  expect(locked).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^The data directory .* in use.*\n$/),
  });
  expect(await count()).toBe(2);
});

test("Ctrl-C stops it cleanly, and --demo then leaves the users alone", async () => {
  expect((await server.stop("SIGINT")).code).toBe(0);
  expect((await corral(["tags", "--data", data])).stderr).toContain("No Corral is running");

  server = await serveCorral(data, ["--demo"]);

  expect(await count()).toBe(2);
  expect(await server.stop("SIGTERM")).toMatchObject({ code: 0, stderr: "" });
});

test("SIGTERM to npx stops the server that it started", async () => {
  const npx = spawn("npx", ["corral", "serve", "--data", data, "--port", "0"], {
    cwd: packageRoot,
    env: corralEnvironment(),
  });
  npx.stderr.resume();
  onTestFinished(() => void npx.kill());
  await new Promise((resolve) => {
    npx.stdout.on("data", (text) => text.includes("Corral is ready") && resolve());
  });

  npx.kill("SIGTERM");

  // The pipes close only when the server, which shares them, has gone too.
  await once(npx, "close");
  expect(existsSync(join(data, "server.json"))).toBe(false);
});
