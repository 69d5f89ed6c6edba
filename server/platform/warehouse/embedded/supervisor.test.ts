import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { connect } from "../connect";
import { migrateShards } from "../migrate";
import { Shard } from "../shard";
import { sql } from "../sql";
import { startEngine } from "./supervisor";

let directory;
let engine;
let shard;

beforeAll(async () => {
  directory = await mkdtemp(join(tmpdir(), "corral-engine-"));
  engine = await startEngine({ directory: join(directory, "clickhouse") });
  [shard] = (await connect(engine.url, undefined)).shards;
});
afterAll(async () => {
  await shard.close();
  await engine.stop();
  await rm(directory, { recursive: true });
});

test("it answers nobody but the app", async () => {
  const address = `${new URL(engine.url).origin}/?query=SELECT+1`;
  for (const credentials of [undefined, "default:", "corral:wrong"]) {
    const headers = credentials ? { authorization: `Basic ${btoa(credentials)}` } : {};
    expect((await fetch(address, { headers })).status).toBe(404);
  }
});

test("a second start on its directory is refused, and the first goes on", async () => {
  await expect(startEngine({ directory: join(directory, "clickhouse") })).rejects.toMatchObject({
    code: "engine.locked",
  });
  expect(await shard.row(sql`SELECT 1 AS one`)).toEqual({ one: 1 });
});

test("a slow statement is waited for, but not an engine that hangs", async () => {
  const impatient = new Shard(new URL(engine.url), undefined, { patienceMs: 1000 });
  onTestFinished(() => impatient.close());
  expect(await impatient.row(sql`SELECT sleep(2.5) AS slept`)).toEqual({ slept: 0 });

  const unreachable = { code: "engine.unreachable" };
  const endless = sql`SELECT number FROM system.numbers FORMAT TSV`;
  let later;
  try {
    const halfRead = impatient.read(endless, async (bytes) => {
      process.kill(engine.processId(), "SIGSTOP");
      later = impatient.row(sql`SELECT 1`).catch((error) => error);
      await bytes.forEach(() => {});
    });
    await expect(halfRead).rejects.toMatchObject(unreachable);
    expect(await later).toMatchObject(unreachable);
  } finally {
    process.kill(engine.processId(), "SIGCONT");
  }
  expect(await impatient.row(sql`SELECT 1 AS one`)).toEqual({ one: 1 });
});

test("aborting a statement stops it in the engine", async () => {
  const running = () =>
    shard.rows(sql`SELECT 1 FROM system.processes WHERE query LIKE 'SELECT sum(number)%'`);
  const abort = new AbortController();
  const endless = shard
    .rows(sql`SELECT sum(number) FROM system.numbers`, { signal: abort.signal })
    .catch((error) => error);
  await expect.poll(running).toHaveLength(1);
  abort.abort();
  expect(await endless).toMatchObject({ name: "AbortError" });
  await expect.poll(running).toHaveLength(0);
});

test("a killed engine comes back with its data, which no other workspace may open", async () => {
  await migrateShards([shard], "first", 0);
  process.kill(engine.processId(), "SIGKILL");
  await expect
    .poll(() => shard.rows(sql`SELECT DISTINCT identity FROM stamps`))
    .toEqual([{ identity: "first" }]);
  await expect(migrateShards([shard], "second", 0)).rejects.toMatchObject({
    code: "workspace.wrongShard",
  });
});
