import { hash } from "node:crypto";
import { afterAll, beforeAll, expect, test } from "vitest";
import { sql } from "#platform/warehouse/sql";
import { openTestStores } from "#testing/stores";
import { IdIndex } from "./id-index";

let stores;
beforeAll(async () => {
  stores = await openTestStores();
});
afterAll(() => stores.close());

// Sizes around a page of 256 records, and an ID whose users fill several pages.
test.each([
  [0, 0],
  [1, 0],
  [256, 0],
  [257, 0],
  [5000, 900],
])("among %i users, of whom %i share an ID, each ID finds just its own", async (users, sharing) => {
  const index = await IdIndex.build(
    stores.warehouse,
    stores.settings.dataDirectory,
    sql`SELECT if(number < ${sharing}, 'shared', toString(number)) AS text, toUInt32(number) AS code
      FROM numbers(5000) WHERE number < ${users}`,
    "md5",
  );
  const find = (id) => index.codesOf(hash("md5", id, "buffer")).sort((a, b) => a - b);
  const asked = Array.from({ length: 6000 }, (_, code) => code);

  expect(find("shared")).toEqual(asked.slice(0, sharing));
  expect(asked.map((code) => find(String(code)))).toEqual(
    asked.map((code) => (code >= sharing && code < users ? [code] : [])),
  );
  index.closeSoon();
});
