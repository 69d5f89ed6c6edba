import { afterAll, beforeAll, expect, test } from "vitest";
import { openTestStores } from "#testing/stores";
import { repartitionForPool } from "./pool-migration";
import { FIRST_POOLED } from "./schema";
import { raw, sql } from "./sql";

let stores;
beforeAll(async () => {
  stores = await openTestStores();
});
afterAll(() => stores.close());

test("the tables keep their rows wherever a crash cut their copying short", async () => {
  const { home } = stores.warehouse;
  for (const statement of [
    // This one's copy was half written.
    "RENAME TABLE tag_values TO tag_values_copy",
    "CREATE TABLE tag_values AS tag_values_copy ENGINE = MergeTree PARTITION BY (version, field) ORDER BY key",
    "INSERT INTO tag_values (version, field, key) VALUES (1, 1, 'a'), (1, 2, 'b')",
    "INSERT INTO tag_values_copy (version, field, key) VALUES (1, 1, 'a')",
    // This one had been dropped, and its copy not yet renamed.
    "INSERT INTO value_totals (version, field, key) VALUES (2, 1, 'c')",
    "RENAME TABLE value_totals TO value_totals_copy",
  ])
    await home.run(raw(statement));

  await repartitionForPool(home);
  await home.run(
    sql`INSERT INTO tag_values (version, field, key) SELECT ${FIRST_POOLED} + number, number, 'd' FROM numbers(2)`,
  );

  expect(
    await home.rows(
      sql`SELECT key, _partition_id AS partition FROM merge('^(tag_values|value_totals)') ORDER BY key`,
    ),
  ).toEqual([
    { key: "a", partition: "1-1" },
    { key: "b", partition: "1-2" },
    { key: "c", partition: "2-1" },
    { key: "d", partition: "0-0" },
    { key: "d", partition: "0-0" },
  ]);
});
