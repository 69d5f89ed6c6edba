// One server, whose engine has little memory. The tests build on each other.
import { readdirSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { collect } from "#main/boot/collect";
import { createApp } from "#main/http/app";
import { listen } from "#main/http/listen";
import { openDirectoryStore } from "#platform/files/directory";
import { sql } from "#platform/warehouse/sql";
import { startTestServer } from "#testing/server";
import { importCsv, resultOf } from "#testing/stores";

const ENGINE_BYTES = 640 * 2 ** 20;
const csvOf = (users, city) =>
  ["id,city", ...Array.from({ length: users }, (_, n) => `u${n},${city}`)].join("\n");
const ruleOf = (root) => ({ rule: { version: 1, root } });
const inOslo = { type: "tag", tag: "city", in: ["Oslo"] };
let server;
let stores;

const json = async (...call) => (await server.rest(...call)).json();
const countOslo = async () => (await json("POST", "/estimate", ruleOf(inOslo))).count;
const filesIn = (folder) => readdirSync(join(stores.settings.dataDirectory, "files", folder));

function postRaw(path, body, url = server.url) {
  const headers = {
    authorization: `Bearer ${server.adminKey}`,
    "content-type": "application/json",
  };
  return fetch(url + path, { method: "POST", headers, body });
}

/** The same stores behind another port, with other settings. */
async function serveWith(changes) {
  const listener = await listen({ host: "127.0.0.1", port: 0 });
  const pages = async ({ headers }, response) => response.end(headers["x-corral-nonce"]);
  listener.serve(createApp({ ...stores, settings: { ...stores.settings, ...changes } }, { pages }));
  onTestFinished(() => listener.close());
  return `http://127.0.0.1:${listener.port}`;
}

beforeAll(async () => {
  server = await startTestServer({ engineMemoryBytes: ENGINE_BYTES });
  stores = server.stores;
  await importCsv(stores, csvOf(100, "Oslo"));
  await json("POST", "/audiences", { name: "Oslo", ...ruleOf(inOslo) });
});
afterAll(() => server.close());

describe("security", () => {
  test("each page gets a nonce of its own, whatever the caller suggests, and the API may run nothing", async () => {
    const url = await serveWith({});
    const nonces = [];
    for (const headers of [{}, { "x-corral-nonce": "chosen" }]) {
      const response = await fetch(`${url}/sign-in`, { headers });
      nonces.push(await response.text());
      expect(response.headers.get("content-security-policy")).toContain(
        `script-src 'nonce-${nonces.at(-1)}' 'strict-dynamic';`,
      );
    }
    expect(new Set([...nonces, "chosen"]).size).toBe(3);
    const { headers } = await fetch(`${url}/api/health`);
    expect(headers.get("content-security-policy")).toContain("default-src 'none'");
    expect(headers.has("strict-transport-security")).toBe(false);
  });

  test("behind TLS the session cookie is secure, and another site can use it for nothing", async () => {
    const { email, password } = await server.signUp("admin@example.com", "admin");
    const publicUrl = "https://corral.example.com";
    const url = await serveWith({ publicUrl });
    const post = (path, body, headers) =>
      fetch(url + path, {
        method: "POST",
        headers: { "content-type": "application/json", ...headers },
        body: JSON.stringify(body),
      });

    const signedIn = await post(
      "/api/auth/sign-in/email",
      { email, password },
      { origin: publicUrl },
    );
    const [cookie, ...attributes] = signedIn.headers.getSetCookie()[0].split("; ");
    expect(cookie).toMatch(/^__Secure-/);
    expect(attributes).toEqual(expect.arrayContaining(["Secure", "HttpOnly", "SameSite=Lax"]));
    expect(signedIn.headers.get("strict-transport-security")).toMatch(/^max-age=/);

    const own = await post("/api/v1/estimate", ruleOf(inOslo), { cookie, origin: publicUrl });
    expect(own.status).toBe(200);
    for (const path of [
      "/api/v1/backups",
      "/api/trpc/operations.startBackup",
      "/api/join",
      "/api/setup",
      "/api/auth/sign-out",
    ]) {
      const response = await post(path, {}, { cookie, origin: "https://other.example.com" });
      expect(response.status, path).toBe(403);
    }
  });
});

describe("limits", () => {
  test("a key over the rate gets 429, while other keys, look-ups and health go on", async () => {
    const url = await serveWith({ rateLimit: 1 });
    const get = (path, key = server.adminKey) =>
      fetch(url + path, { headers: { authorization: `Bearer ${key}` } });
    const untilRefused = async (path) => {
      for (let calls = 0; calls < 200; calls++) {
        const response = await get(path);
        if (response.status === 429) return response;
      }
    };

    const refused = await untilRefused("/api/v1/workspace");
    expect(refused.headers.get("retry-after")).toBe("1");
    expect(await refused.json()).toMatchObject({ code: "request.tooMany" });
    expect(await untilRefused("/api/trpc/workspace.get")).toBeDefined();
    expect(await untilRefused("/p/unknown/ids.txt")).toBeDefined();
    expect((await get("/api/health")).status).toBe(200);
    const key = await server.keyWith(["memberships:read"]);
    for (let calls = 0; calls < 100; calls++) {
      expect((await get("/api/v1/memberships/Oslo?id=u1", key)).status).toBe(200);
    }
  });

  test("a body of too many values is refused unparsed, but commas in text are not values", async () => {
    for (const path of ["/api/v1/memberships", "/api/trpc/memberships.batch"]) {
      for (const body of [`{"ids":[${"0,".repeat(600_000)}0]}`, "[".repeat(600_000)]) {
        expect(await (await postRaw(path, body)).text()).toContain("request.tooManyValues");
      }
    }
    const values = Array.from({ length: 300 }, (_, n) => `${n}${'",[{'.repeat(1000)}`);
    const rule = ruleOf({ ...inOslo, in: ["Oslo", ...values] });
    expect(await json("POST", "/estimate", rule)).toMatchObject({ count: 100 });
  });

  test("a rule past a limit is refused by name", async () => {
    const deep = `${'{"type":"not","child":'.repeat(50_000)}{"type":"all"}${"}".repeat(50_000)}`;
    const wide = JSON.stringify({ type: "or", children: Array(10_000).fill({ type: "all" }) });
    const long = JSON.stringify({ ...inOslo, in: Array(200_001).fill(1) });
    const codes = [];
    for (const root of [deep, wide, long]) {
      const response = await postRaw("/api/v1/estimate", `{"rule":{"version":1,"root":${root}}}`);
      codes.push((await response.json()).code);
    }
    expect(codes).toEqual(["rule.tooDeep", "rule.tooManyNodes", "rule.tooManyValues"]);
  });
});

describe("faults", () => {
  test("an upload that breaks off leaves no file and no record", async () => {
    const before = [filesIn("uploads"), await stores.db.upload.count()];
    const headers = { authorization: `Bearer ${server.adminKey}`, "content-length": 1e6 };
    const upload = request(`${server.url}/api/v1/uploads`, { method: "POST", headers });
    upload.on("error", () => {}).write(csvOf(1000, "Lima"));
    await expect.poll(() => filesIn(".drafts")).toHaveLength(1);

    upload.destroy();

    await expect.poll(() => filesIn(".drafts")).toEqual([]);
    expect([filesIn("uploads"), await stores.db.upload.count()]).toEqual(before);
  });

  test("with no room for files, an upload, a package and a backup each fail clearly, and work again later", async () => {
    const full = openDirectoryStore(join(stores.settings.dataDirectory, "files"), {
      reserveBytes: 2 ** 60,
    });
    const write = vi.spyOn(stores.files, "write").mockImplementation(full.write);
    onTestFinished(() => write.mockRestore());
    const diskFull = { code: "files.diskFull" };

    const upload = await postRaw("/api/v1/uploads", csvOf(10, "Lima"));
    expect(await upload.json()).toMatchObject(diskFull);
    const jobs = [
      await json("POST", "/packages", { audience: "Oslo" }),
      await json("POST", "/backups"),
    ];
    for (const job of jobs) await expect(resultOf(stores, job)).rejects.toMatchObject(diskFull);
    expect(filesIn(".drafts")).toEqual([]);
    expect(await countOslo()).toBe(100);

    write.mockRestore();
    for (const job of jobs) {
      await json("POST", `/jobs/${job.jobId}/retry`);
      await resultOf(stores, job);
    }
  });

  test("an engine out of memory fails the import, which changes nothing and works again later", async () => {
    const { home } = stores.warehouse;
    await home.run(sql`CREATE TABLE default.ballast (text String) ENGINE = Memory`);
    // Filled to the brim, the engine could not even drop the table again.
    const inUse = sql`SELECT value FROM system.metrics WHERE metric = 'MemoryTracking'`;
    while ((await home.row(inUse)).value < ENGINE_BYTES - 24 * 2 ** 20) {
      await home.run(sql`INSERT INTO default.ballast SELECT repeat('x', 1000) FROM numbers(4000)`);
    }

    const csv = csvOf(1_000_000, "Lima");
    await expect(importCsv(stores, csv)).rejects.toMatchObject({ code: "engine.outOfMemory" });

    await expect.poll(() => home.rows(sql`DROP TABLE IF EXISTS default.ballast SYNC`)).toEqual([]);
    await expect.poll(countOslo).toBe(100);
    await importCsv(stores, csvOf(40, "Lima"));
    expect(await countOslo()).toBe(60);
  });
});

describe("backups on the server", () => {
  test("a package that is deleted while a backup runs keeps its file until the backup has it", async () => {
    const [{ id }] = (await json("GET", "/packages")).packages;
    const { read } = stores.files;
    const spy = vi.spyOn(stores.files, "read").mockImplementationOnce(async (key) => {
      await json("DELETE", `/packages/${id}`);
      return read(key);
    });
    onTestFinished(() => spy.mockRestore());
    const [name] = filesIn("packages");

    await resultOf(stores, await json("POST", "/backups"));

    const reads = spy.mock.calls.map(([key]) => key);
    expect(reads).toContain(`packages/${name}`);
    expect(new Set(reads).size, "it did not have to start again").toBe(reads.length);
    await expect.poll(() => filesIn("packages")).toEqual([]);
  });

  test("a backup that an erasure overtakes starts again, and holds the state after it", async () => {
    const { home } = stores.warehouse;
    const rows = home.rows.bind(home);
    const { list } = stores.files;
    // The list of files is read with the metadata, and the next statement begins to freeze the tables.
    const spy = vi.spyOn(stores.files, "list").mockImplementationOnce(() => {
      const next = vi.spyOn(home, "rows").mockImplementationOnce(async (...statement) => {
        next.mockRestore();
        const erasure = await resultOf(stores, await json("POST", "/erasures", { ids: ["u99"] }));
        await resultOf(stores, { jobId: erasure.purgeJobId });
        return rows(...statement);
      });
      return list();
    });
    onTestFinished(() => spy.mockRestore());

    expect(await resultOf(stores, await json("POST", "/backups"))).toMatchObject({ users: 99 });
  });

  test("a table that it cannot copy fails the backup", async () => {
    await stores.warehouse.home.run(sql`CREATE TABLE notes (text String) ENGINE = Log`);
    await expect(resultOf(stores, await json("POST", "/backups"))).rejects.toMatchObject({
      code: "backup.foreignTable",
    });
    await stores.warehouse.home.run(sql`DROP TABLE notes`);
  });

  test("they are listed and counted until their day is over", async () => {
    const { backups } = await json("GET", "/backups");
    expect(backups).toHaveLength(3);
    const { parts } = await json("GET", "/storage");
    expect(parts).toContainEqual({
      part: "backups",
      bytes: backups.reduce((total, { bytes }) => total + bytes, 0),
    });

    await collect(stores, new Date(Date.now() + 25 * 3_600_000));

    expect(filesIn("backups")).toEqual([]);
    expect((await server.rest("GET", `/backups/${backups[0].id}/file`)).status).toBe(404);
  });
});

test("metrics count users, jobs and requests", async () => {
  const key = await server.keyWith(["monitoring:read"]);
  const text = await (await server.rest("GET", "/metrics", undefined, { key })).text();
  const failed = await stores.db.job.count({ where: { state: "failed" } });

  expect(text.split("\n")).toEqual(
    expect.arrayContaining([
      "corral_users 99",
      `corral_jobs{state="failed"} ${failed}`,
      'corral_engine_up{shard="1"} 1',
      expect.stringMatching(
        /^corral_request_duration_seconds_count\{area="rest",status="429"\} [1-9]/,
      ),
      expect.stringMatching(
        /^corral_job_duration_seconds_count\{kind="backup",outcome="failed"\} [1-9]/,
      ),
    ]),
  );
});

test("the embedded engine keeps no log that could grow", async () => {
  const logs = await stores.warehouse.home.rows(
    sql`SELECT name FROM system.tables WHERE database = 'system' AND engine LIKE '%MergeTree'`,
  );
  const names = readdirSync(join(stores.settings.dataDirectory, "clickhouse"), { recursive: true });
  expect([...logs, ...names.filter((name) => name.endsWith(".log"))]).toEqual([]);
});
