import { Readable } from "node:stream";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readRows } from "./rows";

const SHAPE = { numbers: 1, widths: [1, 2] };

function encode([number, text, pairs]) {
  const length = (count) => (count < 128 ? [count] : [128 + (count % 128), count >> 7]);
  const numbers = new Uint8Array(Uint32Array.of(number).buffer);
  const wide = new Uint8Array(pairs.buffer);
  return [...numbers, ...length(text.length), ...text, ...length(pairs.length), ...wide];
}

async function read(bytes, size) {
  const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, index) =>
    Buffer.from(bytes.slice(index * size, (index + 1) * size)),
  );
  const rows = (await Readable.from(readRows(Readable.from(chunks), SHAPE)).toArray()).flat();
  return rows.map(({ numbers, lists }) => [
    numbers[0],
    new Uint8Array(lists[0]),
    new Uint16Array(lists[1]),
  ]);
}

test("rows come out whole wherever the chunks are cut", async () => {
  const list = { maxLength: 300, size: "max" };
  const row = fc.tuple(fc.nat(), fc.uint8Array(list), fc.uint16Array(list));
  await fc.assert(
    fc.asyncProperty(
      fc.array(row, { maxLength: 4 }),
      fc.integer({ min: 1, max: 700 }),
      async (rows, size) => {
        expect(await read(rows.flatMap(encode), size)).toEqual(rows);
      },
    ),
    { numRuns: 50 },
  );
});

test("an answer that ends inside a row is an error", async () => {
  const bytes = encode([7, new Uint8Array(200), new Uint16Array(3)]);
  for (const end of [2, 4, 5, 100, bytes.length - 1]) {
    await expect(read(bytes.slice(0, end), 64)).rejects.toThrow("inside a row");
  }
});
