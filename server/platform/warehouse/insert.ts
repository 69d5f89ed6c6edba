import { Readable } from "node:stream";
import type { Shard, StatementOptions } from "./shard";
import { type Sql, sql } from "./sql";

/** For the few rows that start out in Node. Their texts must be well-formed. */
export async function insertRows(
  shard: Shard,
  table: Sql,
  rows: readonly object[],
  options: StatementOptions = {},
): Promise<void> {
  if (rows.length === 0) return;
  const bytes = Buffer.from(rows.map((row) => JSON.stringify(row)).join("\n"));
  await shard.write(
    sql`INSERT INTO ${table} FORMAT JSONEachRow`,
    Readable.from([bytes], { objectMode: false }),
    options,
  );
}
