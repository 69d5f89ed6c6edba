import { afterAll, beforeAll, expect, test } from "vitest";
import { freezeTables } from "../operations/backup/engine";
import { openTestStores } from "../testing/stores";
import { identifier, sql } from "../warehouse/sql";
import { collect } from "./collect";

let stores;

beforeAll(async () => {
  stores = await openTestStores();
});
afterAll(() => stores.close());

test("a table that the engine is still filling is in no backup, and goes once it must be dead", async () => {
  const { home } = stores.warehouse;
  const unfinished = () => home.rows(sql`SHOW TABLES LIKE '%tmp%'`);
  const stop = new AbortController();
  const filling = home
    .run(
      sql`CREATE TABLE scratch_7_slow ENGINE = MergeTree ORDER BY tuple()
        AS SELECT sleepEachRow(0.1) AS slept FROM system.numbers`,
      { signal: stop.signal, settings: { max_block_size: 1 } },
    )
    .catch(() => {});
  await expect.poll(unfinished).toHaveLength(1);
  const [{ name }] = await unfinished();

  const needed = { versions: new Set(), codes: [] };
  const frozen = (await freezeTables(home, 8, needed, stop.signal)).map((table) => table.name);
  expect(frozen).toContain("bitmaps");
  expect(frozen).not.toContain(name);

  stop.abort();
  await filling;
  await expect.poll(unfinished).toEqual([]);
  // As a killed engine leaves it.
  await home.run(
    sql`CREATE TABLE ${identifier(name)} (slept UInt8) ENGINE = MergeTree ORDER BY tuple()`,
  );
  await collect(stores, new Date(Date.now() + 3_600_000));
  expect(await unfinished()).toEqual([{ name }]);
  await collect(stores, new Date(Date.now() + 25 * 3_600_000));
  expect(await unfinished()).toEqual([]);
});
