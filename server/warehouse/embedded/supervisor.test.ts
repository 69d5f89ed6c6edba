import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { connect } from "../connect";
import { migrateShards } from "../migrate";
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
    .poll(() => shard.rows(sql`SELECT identity FROM stamps`))
    .toEqual([{ identity: "first" }]);
  await expect(migrateShards([shard], "second", 0)).rejects.toMatchObject({
    code: "workspace.wrongShard",
  });
});
