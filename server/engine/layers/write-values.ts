// Copies a new layer's values from the scratch table into `tag_values`, with how many users have each.
import { partition } from "es-toolkit";
import { among, raw, type Sql, sql } from "#platform/warehouse/sql";
import type { Workbench } from "./workbench";

function isAmong(fields: readonly number[]): Sql {
  return sql`field IN ${among("UInt32", fields)}`;
}

/** Only values that someone has get a row. */
async function countAndCopy(bench: Workbench, fields: readonly number[]): Promise<void> {
  const { allocation, stores } = bench;
  const { warehouse } = stores;
  if (fields.length === 0) return;
  const own = sql`version = ${allocation} AND ${isAmong(fields)}`;
  const counts = warehouse.gathered(sql`
    SELECT field, low AS ordinal, sum(bitmapCardinality(members)) AS users FROM ${warehouse.local(raw("bitmaps"))}
    WHERE ${own} AND low = high GROUP BY field, ordinal
    UNION ALL
    SELECT field, arrayJoin(ordinals) AS ordinal, count() AS users FROM ${warehouse.local(raw("postings"))}
    WHERE ${own} GROUP BY field, ordinal`);
  await bench.run(
    sql`INSERT INTO tag_values
      SELECT ${allocation}, field, number, key, label, ordinal, total
      FROM (SELECT * FROM ${bench.table("values")} WHERE ${isAmong(fields)}) AS numbered
      JOIN (SELECT field, ordinal, sum(users) AS total FROM ${counts} GROUP BY field, ordinal) AS counted
        USING (field, ordinal)`,
    ONE_PART,
  );
}

/** One part per statement, so that a value's rows are not scattered. */
export const ONE_PART = {
  min_insert_block_size_rows: 2 ** 26,
  min_insert_block_size_bytes: 2 ** 30,
};

/**
 * `assignments` says, by field, how many values the layer's users have in all. No value has more users than its weight,
 * so where the weights add up to that, each is exact. Those fields can be copied `early`, and need no counting.
 * The others are counted `late`, once their bitmaps and postings are written.
 */
export async function planValues(
  bench: Workbench,
  assignments: ReadonlyMap<number, number>,
): Promise<{ early(): Promise<void>; late(): Promise<void> }> {
  const values = bench.table("values");
  const weighed =
    assignments.size === 0
      ? []
      : await bench.rows<{ field: number; total: number }>(
          sql`SELECT field, sum(weight) AS total FROM ${values} GROUP BY field`,
        );
  const [exact = [], others = []] = partition(
    weighed,
    ({ field, total }) => assignments.get(field) === total,
  ).map((rows) => rows.map(({ field }) => field));
  return {
    async early() {
      if (exact.length === 0) return;
      await bench.run(
        sql`INSERT INTO tag_values SELECT ${bench.allocation}, field, number, key, label, ordinal, weight
          FROM ${values} WHERE ${isAmong(exact)} AND weight > 0`,
        ONE_PART,
      );
    },
    late: () => countAndCopy(bench, others),
  };
}
