import { afterAll, beforeAll, expect, test } from "vitest";
import { sql } from "#platform/warehouse/sql";
import { userIds } from "#testing/population";
import { importCsv, importWithoutJob, openTestStores } from "#testing/stores";
import { countRule } from "../counts/count-rules";
import { committedCodes, withCodeBatch } from "./allocator";
import { codeIn } from "./ranges";

const { signal } = new AbortController();
let stores;

beforeAll(async () => {
  stores = await openTestStores({ bucketShift: 6 });
});
afterAll(() => stores.close());

async function dictionary() {
  return stores.warehouse.home.row(sql`
    SELECT count() AS entries, uniqExact(id) AS ids, uniqExact(code) AS codes
    FROM dictionary WHERE ${codeIn(await committedCodes(stores.db))}`);
}

test("imports of overlapping IDs at the same time give each user one code, and all are published", async () => {
  const files = [userIds(0, 600), userIds(300, 900), userIds(0, 1000, 2)];
  await Promise.all(
    files.map((ids, index) =>
      importWithoutJob(stores, [`id,file${index}`, ...ids.map((id) => `${id},x`)].join("\n")),
    ),
  );

  const everyone = new Set(files.flat()).size;
  expect(await dictionary()).toEqual({ entries: everyone, ids: everyone, codes: everyone });
  const children = files.map((_, index) => ({ type: "has", tag: `file${index}` }));
  expect(await countRule(stores, { version: 1, root: { type: "and", children } })).toMatchObject({
    count: 150,
    everyone,
  });
});

test("a writer that stalls is fenced out, its rows are ignored and its codes are never used again", async () => {
  const before = await dictionary();
  let abandoned;
  const stalled = withCodeBatch(stores.db, 10, signal, async (firstCode) => {
    abandoned = firstCode;
    await stores.warehouse.home.run(
      sql`INSERT INTO dictionary SELECT xxh3('late'), 'late', ${firstCode}`,
    );
    await stores.db.codeBatch.updateMany({
      where: { state: "open" },
      data: { leaseUntil: new Date(0) },
    });
    await importCsv(stores, "id,other\nlate,x\n");
    return 1;
  });
  await expect(stalled).rejects.toMatchObject({ code: "dictionary.fenced" });

  expect(await dictionary()).toEqual({
    entries: before.entries + 1,
    ids: before.ids + 1,
    codes: before.codes + 1,
  });
  expect((await committedCodes(stores.db)).at(-1)).toEqual({
    from: abandoned + 10,
    to: abandoned + 11,
  });
  expect(await importCsv(stores, "id,other\nlate,y\n")).toMatchObject({ newUsers: 0 });
});
