// Gives the parsed events their users' codes, and adds those that are not stored yet.

import { partition } from "es-toolkit";
import type { NewLayer } from "#engine/layers/outcome";
import { writeUsersOnly } from "#engine/layers/users-only";
import { inPairs, type Workbench, withWorkbench } from "#engine/layers/workbench";
import { isCommitted } from "#engine/rules/conditions/event-sql";
import { EVENT_PARTITION } from "#platform/warehouse/event-schema";
import { among, raw, type Sql, sql } from "#platform/warehouse/sql";
import type { EventImport } from "#shared/events";
import { notice } from "#shared/notices";
import { Coder } from "../../imports/codes";
import { allowForCopies } from "./ambiguous";
import { acceptedRows } from "./parse";
import { selectNewRows } from "./same-events";

// Work that needs all IDs at once goes by slices of their hashes, so memory does not grow with the file.
const USERS_PER_SLICE = 4_000_000;
const USERS_PER_BATCH = 2 ** 20;
const EVENTS_PER_COMPARISON = 2_000_000;
const SMALL_MONTH = 20_000;

function slicesFor(users: number): Sql[] {
  const slices = Math.ceil(users / USERS_PER_SLICE);
  return Array.from({ length: slices }, (_, slice) => sql`hash % ${slices} = ${slice}`);
}

/** Fills the scratch table `users` with each ID and its code, and returns their number. */
export async function codeUsers(bench: Workbench): Promise<number> {
  const { catalog } = bench;
  const coded = await bench.createTable("users", sql`id String, hash UInt64, code UInt32`, "code");
  // The coder takes a staged table with a row for each user, so it gets a workbench of its own.
  return withWorkbench(bench, catalog, "scratch", async (own) => {
    const staged = await own.createTable("staged", sql`row UInt32, id String, hash UInt64`, "row");
    await own.createTable("skipped", sql`row UInt32`, "row");
    const { about } = await bench.row<{ about: number }>(
      sql`SELECT uniq(hash) AS about FROM ${acceptedRows(bench)}`,
    );
    let users = 0;
    for (const slice of slicesFor(about)) {
      await bench.run(sql`
        INSERT INTO ${staged} SELECT ${users} + row_number() OVER (ORDER BY first), id, xxh3(id)
        FROM (SELECT id, min(row) AS first FROM ${acceptedRows(bench)} WHERE ${slice} GROUP BY id)`);
      users = await bench.countRows(staged);
    }
    const coder = new Coder(own, users);
    await coder.findKnownUsers();
    for (let first = 1; first <= users; first += USERS_PER_BATCH) {
      const rows = await coder.codeRows({
        first,
        last: Math.min(users, first + USERS_PER_BATCH - 1),
      });
      await bench.run(sql`INSERT INTO ${coded} SELECT id, hash, code FROM ${rows}`);
    }
    return users;
  });
}

/** A layer with no tags, which adds the users that `codeUsers` found to everyone. */
export async function writeUsers(bench: Workbench, batch: number): Promise<NewLayer> {
  const codes = await bench.createEverywhere("joined", sql`code UInt32`);
  await bench.run(
    sql`INSERT INTO ${bench.stores.warehouse.spread(codes)} SELECT code FROM ${bench.table("users")}`,
  );
  return { ...(await writeUsersOnly(bench, codes)), eventBatch: batch };
}

/**
 * Tests that divide the rows by month. The engine is slow to split a block of events among partitions, so a month is
 * written by itself if that outweighs reading the users once more.
 */
async function divideByMonth(bench: Workbench, users: number): Promise<Sql[]> {
  const month = raw(EVENT_PARTITION);
  const months = await bench.rows<{ month: number; rows: number }>(
    sql`SELECT ${month} AS month, count() AS rows FROM ${acceptedRows(bench)} GROUP BY month ORDER BY month`,
  );
  const [large, small] = partition(months, ({ rows }) => rows >= Math.max(SMALL_MONTH, users / 10));
  return [...large.map((own) => [own]), small]
    .filter((group) => group.length > 0)
    .map((group) => group.map((own) => own.month))
    .map((group) => sql`${month} IN ${among("UInt32", group)}`);
}

export async function writeCoded(
  bench: Workbench,
  target: Sql,
  batch: number,
  users: number,
  generation = 0,
): Promise<void> {
  const coded = bench.table("users");
  const slices = slicesFor(users);
  const months = await divideByMonth(bench, users);
  let written = 0;
  for (const slice of slices) {
    // Joining on the hash takes a quarter of the time, and is the same unless two of these users share one.
    const shared = sql`(SELECT hash FROM ${coded} WHERE ${slice} GROUP BY hash HAVING count() > 1)`;
    const key = raw((await bench.hasRows(shared)) ? "id" : "hash");
    await inPairs(
      months.map((month) => () => {
        const share = written++ / (slices.length * months.length);
        bench.progress(0.65 + 0.25 * share, notice("event.writing"));
        return bench.run(
          sql`INSERT INTO ${bench.stores.warehouse.spread(target)}
            SELECT ${batch}, ${generation}, code, event, time, properties, 0
            FROM (SELECT * FROM ${acceptedRows(bench)} WHERE ${month} AND ${slice}) AS parsed
            ANY LEFT JOIN (SELECT ${key}, code FROM ${coded} WHERE ${slice}) AS coded USING ${key}`,
          { max_insert_threads: 1 },
        );
      }),
    );
  }
}

/** The stored events that could equal one of the file's, as a test of their rows. */
async function findOverlap(bench: Workbench): Promise<{ test: Sql; stored: number }> {
  const extent = await bench.row<{ names: string[]; first: string; last: string }>(
    sql`SELECT groupUniqArray(event) AS names, min(time) AS first, max(time) AS last FROM ${acceptedRows(bench)}`,
  );
  const time = (text: string): Sql => sql`toDateTime64(${text}, 3, 'UTC')`;
  const test = sql`event IN ${among("String", extent.names)} AND time BETWEEN ${time(extent.first)} AND ${time(extent.last)}
    AND mirror = 0 AND ${isCommitted(bench.catalog.workspace.events)}`;
  const rows = sql`events WHERE ${test}`;
  return { test, stored: await bench.stores.warehouse.countOnEveryShard(rows, bench.options) };
}

/**
 * Equal rows are separate events, so a row is new if the file has more of it than are stored.
 * That holds for the same file again, for a mended one and for exports that overlap. Returns how many it adds.
 */
export async function writeEvents(
  bench: Workbench,
  batch: number,
  {
    users,
    rows,
    append,
    match,
  }: Pick<EventImport, "append" | "match"> & Record<"users" | "rows", number>,
): Promise<number> {
  const { warehouse } = bench.stores;
  const overlap = append ? undefined : await findOverlap(bench);
  if (!overlap?.stored) {
    await writeCoded(bench, raw("events"), batch, users);
    return rows;
  }

  const incoming = bench.table("incoming");
  await warehouse.runOnEveryShard(
    sql`CREATE TABLE ${incoming} ENGINE = MergeTree ORDER BY code AS SELECT * FROM events LIMIT 0`,
    bench.options,
  );
  await writeCoded(bench, incoming, batch, users);
  const { end } = await bench.row<{ end: number }>(
    sql`SELECT toUInt64(max(code)) + 1 AS end FROM ${bench.table("users")}`,
  );
  const { formerEventBatches } = await bench.stores.db.workspace.findFirstOrThrow();
  const isFormer = sql`batch <= ${formerEventBatches}`;
  const hasFormer =
    formerEventBatches > 0 &&
    (await warehouse.countOnEveryShard(
      sql`events WHERE ${isFormer} AND ${overlap.test}`,
      bench.options,
    )) > 0;
  const withCopies = match && (await allowForCopies(bench));
  const step = Math.ceil((end * EVENTS_PER_COMPARISON) / (rows + overlap.stored));
  for (let from = 0; from < end; from += step) {
    bench.progress(0.9 + (0.07 * from) / end, notice("event.comparing"));
    const within = sql`code >= ${from} AND code < ${from + step}`;
    const tallies = sql`(
      SELECT code, event, time, sorted AS properties, sum(weight) AS surplus, sum(isFormer) AS former FROM (
        SELECT code, event, time, mapSort(properties) AS sorted, 1 AS weight, 0 AS isFormer FROM ${incoming} WHERE ${within}
        UNION ALL
        SELECT code, event, time, mapSort(properties), -1, ${isFormer} FROM events WHERE ${within} AND ${overlap.test}
      ) GROUP BY code, event, time, sorted HAVING surplus != 0)`;
    await warehouse.runOnEveryShard(
      sql`INSERT INTO events SELECT ${batch}, 0, *, 0 FROM (${selectNewRows(withCopies?.(tallies) ?? tallies, hasFormer)})`,
      bench.options,
    );
  }
  return warehouse.countOnEveryShard(sql`events WHERE batch = ${batch}`, bench.options);
}
