// Reads RowBinary whose rows are some UInt32 columns and then some strings or arrays.

export interface Row {
  readonly numbers: readonly number[];
  /** Each is a copy with a buffer of its own, which can be handed to a thread. */
  readonly lists: readonly ArrayBuffer[];
}

export interface RowShape {
  readonly numbers: number;
  /** The bytes of one element in each list. A string's are 1. */
  readonly widths: readonly number[];
}

/** A list's length, and where its elements start. If the bytes end too soon, that is past their end. */
export function readLength(bytes: Buffer, from: number): [length: number, start: number] {
  let length = 0;
  for (let offset = from, scale = 1; offset < bytes.length; scale *= 128) {
    const byte = bytes[offset++] as number;
    length += (byte & 0x7f) * scale;
    if (byte < 0x80) return [length, offset];
  }
  return [0, bytes.length + 1];
}

function readRow(bytes: Buffer, from: number, shape: RowShape): { record?: Row; end: number } {
  const spans: Buffer[] = [];
  let end = from + 4 * shape.numbers;
  for (const width of shape.widths) {
    const [length, start] = readLength(bytes, end);
    end = start + length * width;
    if (end > bytes.length) return { end };
    spans.push(bytes.subarray(start, end));
  }
  const numbers = Array.from({ length: shape.numbers }, (_, index) =>
    bytes.readUInt32LE(from + 4 * index),
  );
  return { record: { numbers, lists: spans.map((span) => new Uint8Array(span).buffer) }, end };
}

/** Yields the rows that each chunk completes. */
export function readRows(chunks: AsyncIterable<Buffer>, shape: RowShape): AsyncIterable<Row[]> {
  return readRecords(chunks, (bytes, from) => readRow(bytes, from, shape));
}

/** Where `read` gives no `record`, the bytes have to reach its `end` before it is worth trying again. */
export async function* readRecords<Item>(
  chunks: AsyncIterable<Buffer>,
  read: (bytes: Buffer, from: number) => { record?: Item; end: number },
): AsyncIterable<Item[]> {
  let pending: Buffer[] = [];
  let held = 0;
  let needed = 1;
  for await (const chunk of chunks) {
    pending.push(chunk);
    held += chunk.length;
    if (held < needed) continue;
    const bytes = pending.length === 1 ? chunk : Buffer.concat(pending);
    const records: Item[] = [];
    for (let from = 0; ; ) {
      const { record, end } = read(bytes, from);
      if (!record) {
        [pending, held, needed] = [[bytes.subarray(from)], bytes.length - from, end - from];
        break;
      }
      records.push(record);
      from = end;
    }
    yield records;
  }
  if (held > 0) throw new Error("The engine's answer ends inside a row");
}
