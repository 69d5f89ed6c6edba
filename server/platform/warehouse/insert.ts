import { Readable } from "node:stream";
import { chunk } from "es-toolkit";
import { takeTurns } from "../runtime/turns";
import type { Shard, StatementOptions } from "./shard";
import { type Sql, sql } from "./sql";

const ROWS_PER_PIECE = 2000;

/** For the few rows that start out in Node. Their texts must be well-formed. */
export async function insertRows(
  shard: Shard,
  table: Sql,
  rows: readonly object[],
  options: StatementOptions = {},
): Promise<void> {
  if (rows.length === 0) return;
  async function* lines(): AsyncIterable<Buffer> {
    const turns = takeTurns();
    for (const some of chunk(rows, ROWS_PER_PIECE)) {
      if (turns.isOver()) await turns.next();
      yield Buffer.from(`${some.map((row) => JSON.stringify(row)).join("\n")}\n`);
    }
  }
  await shard.write(
    sql`INSERT INTO ${table} FORMAT JSONEachRow`,
    Readable.from(lines(), { objectMode: false }),
    options,
  );
}
