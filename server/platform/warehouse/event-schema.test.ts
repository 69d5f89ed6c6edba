import { afterAll, beforeAll, expect, test } from "vitest";
import { openTestStores, type TestStores } from "#testing/stores";
import { EVENT_TABLES_OF_FORMAT_1, EVENT_TABLES_OF_FORMAT_2 } from "./event-schema";
import { type Sql, sql } from "./sql";

let stores: TestStores;

beforeAll(async () => {
  stores = await openTestStores();
});
afterAll(() => stores.close());

test("events of format 1 are read and written while their projection is dropped", async () => {
  const { home } = stores.warehouse;
  async function run(...statements: Sql[]) {
    for (const statement of statements) await home.run(statement);
  }
  const insert = sql`INSERT INTO events (batch, generation, code, event, time, properties)
    SELECT 1, 0, number, 'view', number * 86400, map() FROM numbers(100)`;
  const totals = () => home.row(sql`SELECT count() AS rows, sum(code) AS codes FROM events`);
  const projections = () =>
    home.countRows(sql`system.projection_parts WHERE database = currentDatabase() AND active`);
  await run(sql`DROP TABLE events SYNC`, ...EVENT_TABLES_OF_FORMAT_1, insert);
  expect(await projections()).toBe(4);

  // A crash before the new format is recorded makes the statements run twice.
  await run(sql`SYSTEM STOP MERGES events`, ...EVENT_TABLES_OF_FORMAT_2);
  await run(...EVENT_TABLES_OF_FORMAT_2, insert);
  expect(await totals()).toEqual({ rows: 200, codes: 9900 });

  await run(sql`SYSTEM START MERGES events`);
  const pending = sql`system.mutations WHERE database = currentDatabase() AND NOT is_done`;
  await expect.poll(() => home.countRows(pending), { timeout: 60_000 }).toBe(0);
  expect(await projections()).toBe(0);
  expect(await totals()).toEqual({ rows: 200, codes: 9900 });
});
