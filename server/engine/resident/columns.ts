// Reads the engine's Native format, for columns that are all UInt32. Neither side then touches single rows.
import type { Shard, StatementOptions } from "#platform/warehouse/shard";
import { type Sql, sql } from "#platform/warehouse/sql";
import { readLength, readRecords } from "./rows";

/** A block is its numbers of columns and rows, and then each column's name, type and values. */
function readBlock(bytes: Buffer, from: number): { record?: Uint32Array[]; end: number } {
  const [count, afterCount] = readLength(bytes, from);
  let [rows, end] = readLength(bytes, afterCount);
  const spans: Buffer[] = [];
  while (spans.length < count && end <= bytes.length) {
    const [nameLength, name] = readLength(bytes, end);
    const [typeLength, type] = readLength(bytes, name + nameLength);
    end = type + typeLength + 4 * rows;
    spans.push(bytes.subarray(type + typeLength, end));
  }
  // Counting the columns still to come spares joining the chunks once for each.
  if (end > bytes.length)
    return { end: end + (spans.length > 0 ? 4 * rows * (count - spans.length) : 0) };
  return { record: spans.map((span) => new Uint32Array(new Uint8Array(span).buffer)), end };
}

/** Each block's columns have buffers of their own. */
export async function readColumns(
  shards: readonly Shard[],
  select: Sql,
  options: StatementOptions,
  onBlock: (...columns: Uint32Array[]) => void,
): Promise<void> {
  const consume = async (bytes: AsyncIterable<Buffer>): Promise<void> => {
    for await (const blocks of readRecords(bytes, readBlock))
      for (const columns of blocks) if (columns[0]?.length) onBlock(...columns);
  };
  await Promise.all(
    shards.map((shard) => shard.read(sql`${select} FORMAT Native`, consume, options)),
  );
}

/** The whole of a statement's only column. */
export async function readColumn(
  shard: Shard,
  select: Sql,
  options: StatementOptions,
): Promise<Uint32Array> {
  const blocks: Uint8Array[] = [];
  await readColumns([shard], select, options, (column) =>
    blocks.push(new Uint8Array(column.buffer)),
  );
  return new Uint32Array(new Uint8Array(Buffer.concat(blocks)).buffer);
}
