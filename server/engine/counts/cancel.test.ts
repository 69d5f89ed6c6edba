import { afterAll, beforeAll, expect, test } from "vitest";
import { array, sql } from "#platform/warehouse/sql";
import { startTestServer } from "#testing/server";
import { importCsv } from "#testing/stores";

const inOslo = { type: "tag", tag: "city", in: ["Oslo"] };
let server;
let engine;

beforeAll(async () => {
  server = await startTestServer();
  engine = server.stores.warehouse.home;
  // With no room in memory, every count is a statement.
  await server.stores.memory.residence.reset(0);
  await importCsv(server.stores, "id,city\na,Oslo\nb,Rome\n");
  await server.trpc.estimates.count.query({ rule: { version: 1, root: inOslo } });
  // From here on, no count ever ends by itself.
  await engine.run(sql`RENAME TABLE bitmaps TO stored_bitmaps`);
  await engine.run(sql`
    CREATE VIEW bitmaps AS SELECT stored.* FROM stored_bitmaps AS stored, system.numbers AS endless
    WHERE sipHash64(endless.number, stored.bucket) = 1`);
});
afterAll(() => server.close());

async function countsUnderWay() {
  const { statements } = await engine.row(sql`
    SELECT count() AS statements FROM system.processes WHERE query_id != queryID() AND position(query, ${"groupBitmapMergeStateIf"}) > 0`);
  return statements;
}

test.each([
  {
    caller: "a script",
    ask: (signal) =>
      fetch(`${server.url}/api/v1/estimate`, {
        method: "POST",
        headers: { authorization: `Bearer ${server.adminKey}` },
        body: JSON.stringify({ rule: { version: 1, root: inOslo } }),
        signal,
      }),
  },
  {
    caller: "a page",
    ask: (signal) =>
      server.trpc.estimates.count.query(
        { rule: { version: 1, root: { ...inOslo, id: "city" } } },
        { signal },
      ),
  },
])("a count that $caller gives up is stopped in the engine", async ({ ask }) => {
  const superseded = new AbortController();
  const answer = ask(superseded.signal);
  await expect.poll(countsUnderWay).toBe(1);

  superseded.abort();

  await expect(answer).rejects.toThrow(/abort/i);
  await expect.poll(countsUnderWay).toBe(0);
});

test("a long statement that is given up while it is put together is never sent", async () => {
  await engine.run(sql`CREATE TABLE lengths (length UInt64) ENGINE = Memory`);
  const codes = array("UInt32", [...Array(150_000).keys()]);
  const stop = new AbortController();
  const sent = engine.run(sql`INSERT INTO lengths SELECT length(${codes})`, stop);
  setImmediate(() => stop.abort());
  await expect(sent).rejects.toMatchObject({ name: "AbortError" });
  expect(await engine.rows(sql`SELECT length FROM lengths`)).toEqual([]);
});
