// Cuts a stream of lines into pieces that a file may end after.
import type { Packing } from "../../presets/define";

export interface Piece {
  readonly bytes: Buffer;
  readonly ids: number;
}

const LINE_FEED = 10;

/** `lineBytes` is set when all lines are equally long, and then nothing is searched. */
export async function* counted(
  chunks: AsyncIterable<Buffer>,
  lineBytes?: number,
): AsyncIterable<Piece> {
  let total = 0;
  for await (const bytes of chunks) {
    let ids = 0;
    if (lineBytes) {
      ids = Math.floor((total + bytes.length) / lineBytes) - Math.floor(total / lineBytes);
    } else {
      for (let at = bytes.indexOf(LINE_FEED); at >= 0; at = bytes.indexOf(LINE_FEED, at + 1)) ids++;
    }
    total += bytes.length;
    yield { bytes, ids };
  }
}

/** Every line of the stream ends in a line feed, the last one too. */
export async function* wholeLines(chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
  const most = 2 ** 15;
  let rest: Buffer = Buffer.alloc(0);
  for await (const chunk of chunks) {
    for (let start = 0; start < chunk.length; start += most) {
      const bytes = Buffer.concat([rest, chunk.subarray(start, start + most)]);
      const end = bytes.lastIndexOf(LINE_FEED) + 1;
      rest = bytes.subarray(end);
      if (end > 0) yield bytes.subarray(0, end);
    }
  }
}

export async function* packed(
  lines: AsyncIterable<Buffer>,
  packing: Packing,
  label: string,
): AsyncIterable<Piece> {
  const waiting: string[] = [];
  function pack(): Piece {
    const ids = waiting.splice(0, packing.idsPerLine);
    return { bytes: Buffer.from(`${packing.pack(ids, label)}\n`), ids: ids.length };
  }
  for await (const bytes of lines) {
    waiting.push(...bytes.toString().split("\n").slice(0, -1));
    while (waiting.length >= packing.idsPerLine) yield pack();
  }
  if (waiting.length > 0) yield pack();
}
