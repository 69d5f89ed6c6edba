import { afterAll, beforeAll, expect, test } from "vitest";
import { sql } from "#platform/warehouse/sql";
import { importCsv, openTestStores } from "#testing/stores";

let stores;

beforeAll(async () => {
  stores = await openTestStores({ bucketShift: 9 });
});
afterAll(() => stores.close());

test("a restricted tag has no say in the order of new codes", async () => {
  await importCsv(stores, "id,ill\n0,b\n");
  await stores.db.tag.updateMany({ data: { restrictedAt: new Date() } });
  await importCsv(stores, "id,town\n0,Oslo\n");
  const ids = Array.from({ length: 600 }, (_, index) => String(index + 1));
  await importCsv(stores, ["id,ill", ...ids.map((id) => `${id},${"ab"[id % 2]}`)].join("\n"));
  const coded = await stores.warehouse.home.rows(sql`SELECT id FROM dictionary ORDER BY code`);
  expect(coded.map(({ id }) => id)).toEqual(["0", ...ids]);
});
