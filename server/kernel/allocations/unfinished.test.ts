import { Readable } from "node:stream";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { freezeTables } from "#admin/operations/backup/engine";
import { collect } from "#main/boot/collect";
import { identifier, sql } from "#platform/warehouse/sql";
import { importCsv, openTestStores } from "#testing/stores";
import { newRejectedRowsKey } from "../uploads/orphans";
import { withAllocation } from "./draft";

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

  const needed = { allocations: new Set(), codes: [] };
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

const write = (key) => stores.files.write(key, Readable.from([Buffer.from("ann@example.com")]));
const storedKeys = async () => (await stores.files.list()).map(({ key }) => key).sort();

test("files that no record names are removed, unless their writer is still at work", async () => {
  await importCsv(stores, "id,plan\nann,free\n,paid\n");
  const recorded = await storedKeys();
  expect(recorded).toHaveLength(2);
  await Promise.all(["rejected/left-behind", "uploads/left-behind"].map(write));

  await withAllocation(stores, "scratch", async (allocation) => {
    const key = newRejectedRowsKey(allocation);
    await write(key);
    await collect(stores);
    expect(await storedKeys()).toEqual([...recorded, key].sort());
  });
  await collect(stores);
  expect(await storedKeys()).toEqual(recorded);
});

test("a step that fails stops neither its own loop nor the later steps", async () => {
  await Promise.all(["uploads/a-stuck", "uploads/b-free"].map(write));
  const { remove } = stores.files;
  const removing = vi
    .spyOn(stores.files, "remove")
    .mockImplementation((key) =>
      key === "uploads/a-stuck" ? Promise.reject(new Error("Stuck")) : remove(key),
    );
  // As an erasure whose purge was cancelled leaves it.
  await stores.db.workspace.updateMany({ data: { erasures: 1, revision: { increment: 1 } } });
  stores.catalog.invalidate();

  await expect(collect(stores)).rejects.toThrow("Stuck");
  removing.mockRestore();
  expect(await storedKeys()).not.toContain("uploads/b-free");
  expect(await stores.db.job.count({ where: { kind: "purge" } })).toBe(1);
});
