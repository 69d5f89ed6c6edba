// Codes travel between Node and the engine as plain 32-bit numbers, row after row, where they may be millions.
import { Readable } from "node:stream";
import type { Shard, StatementOptions } from "./shard";
import { type Sql, sql } from "./sql";

/** Every column of `select` must be a UInt32. */
export async function readNumbers(
  shard: Shard,
  select: Sql,
  options: StatementOptions = {},
): Promise<Uint32Array> {
  const chunks = await shard.read(sql`${select} FORMAT RowBinary`, (bytes) => bytes.toArray(), {
    ...options,
    settings: { wait_end_of_query: 1, ...options.settings },
  });
  const bytes = Buffer.concat(chunks);
  const numbers = new Uint32Array(bytes.length / Uint32Array.BYTES_PER_ELEMENT);
  bytes.copy(new Uint8Array(numbers.buffer));
  return numbers;
}

/** Every column of `table` must be a UInt32. */
export async function insertNumbers(
  shard: Shard,
  table: Sql,
  numbers: ArrayLike<number>,
  options?: StatementOptions,
): Promise<void> {
  if (numbers.length === 0) return;
  const bytes = Readable.from([Buffer.from(Uint32Array.from(numbers).buffer)]);
  await shard.write(sql`INSERT INTO ${table} FORMAT RowBinary`, bytes, options);
}
