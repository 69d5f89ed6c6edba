// What is written is read back, however it is cut into chunks. Damaged input is read or refused, and never crashes.
import { Readable } from "node:stream";
import { parse } from "csv-parse/sync";
import { stringify } from "csv-stringify/sync";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import writeExcelFile from "write-excel-file/node";
import { isCorralError } from "#shared/errors";
import { parquetOf, workbookOf, workbookParts } from "#testing/files";
import { cutLine, findLayout } from "./aligned";
import { conversions } from "./conversions";
import { findDelimiter, readHead } from "./head";
import { readRecords } from "./json-records";
import { openParquet } from "./parquet/pieces";
import { RowGuard } from "./row-guard";
import { openZip } from "./zip";

const check = (numRuns, ...property) => fc.assert(fc.asyncProperty(...property), { numRuns });
const all = (items) => Readable.from(items).toArray();
const textOf = (characters, limits) =>
  fc.string({ unit: fc.constantFrom(...characters), maxLength: 8, ...limits });
const cell = textOf('ab1 ,;"\\\n{}[]<&北😀');
const tableOf = (cells, minLength = 1) =>
  fc.integer({ min: minLength, max: 5 }).chain((width) =>
    fc.array(fc.array(cells, { minLength: width, maxLength: width }), {
      minLength,
      maxLength: 8,
    }),
  );
const chunkSize = fc.integer({ min: 1, max: 40 });
const edits = fc.array(fc.tuple(fc.nat(), fc.nat(3), fc.uint8Array({ maxLength: 3 })), {
  minLength: 1,
  maxLength: 3,
});

function* chunksOf(whole, size) {
  for (let start = 0; start < whole.length; start += size) yield whole.slice(start, start + size);
}

/** Each edit removes some bytes and puts in others, or as many others if the length is to be kept. */
function damage(original, changes, keepsLength = false) {
  return changes.reduce((bytes, [place, removed, added]) => {
    const at = place % (bytes.length + 1);
    return Buffer.concat([
      bytes.subarray(0, at),
      added,
      bytes.subarray(at + (keepsLength ? added.length : removed)),
    ]);
  }, Buffer.from(original));
}

async function orRefusal(work) {
  try {
    return await work();
  } catch (error) {
    if (!isCorralError(error)) throw error;
    return "refused";
  }
}

const stored = (bytes) => ({
  size: bytes.length,
  read: async ({ start, end }) => Readable.from([Buffer.from(bytes.subarray(start, end + 1))]),
});

describe("JSON", () => {
  const records = fc.array(
    fc.dictionary(cell, fc.oneof(cell, fc.jsonValue({ maxDepth: 2 })), { maxKeys: 4 }),
    { minLength: 1, maxLength: 5 },
  );
  const read = async (text, size) => (await all(readRecords(chunksOf(text, size)))).flat();

  test("records come back from lines and from an array", () =>
    check(200, records, chunkSize, async (given, size) => {
      const expected = JSON.parse(JSON.stringify(given));
      expect(await read(given.map((record) => JSON.stringify(record)).join("\n"), size)).toEqual(
        expected,
      );
      expect(await read(JSON.stringify([...given, "a,]", 5, null], null, 1), size)).toEqual([
        ...expected,
        "a,]",
        5,
        null,
      ]);
    }));

  test("no digit of a whole number is lost", () =>
    check(200, fc.bigInt(), async (number) => {
      const [{ id }] = await read(`{"a":"1e5 \\" 2","id": ${number}}`, 7);
      expect(String(id)).toBe(String(number));
    }));

  test("an array is refused exactly when JSON.parse refuses it", () =>
    check(
      1500,
      textOf(['{"a":', '"b"', ...'{}[]," 1\\'], { maxLength: 7 }),
      chunkSize,
      async (inside, size) => {
        const text = `[${inside}]`;
        const expected = await Promise.resolve(text)
          .then(JSON.parse)
          .catch(() => "refused");
        expect(await orRefusal(() => read(text, size))).toEqual(expected);
      },
    ));
});

describe("text", () => {
  test("the guard refuses the first row that is too long, and no other", () =>
    check(
      500,
      tableOf(cell),
      chunkSize,
      fc.integer({ min: 5, max: 50 }),
      async (rows, size, limit) => {
        const written = rows.map((row) => stringify([row]).replace(/\n$/, ',5" disk\n'));
        const guard = new RowGuard(",", "\n", limit);
        let refused = 0;
        try {
          for (const chunk of chunksOf(written.join(""), size)) guard.check(chunk);
        } catch (error) {
          refused = error.notice.params.row;
        }
        expect(refused).toBe(written.findIndex((line) => line.length - 1 > limit) + 1);
      },
    ));

  test("the head ends where the first row begins", () =>
    check(
      300,
      tableOf(
        cell.map((text) => `x${text}`),
        2,
      ),
      fc.constantFrom(...",;\t|"),
      async (rows, delimiter) => {
        const text = stringify(rows, { delimiter, quoted: true, record_delimiter: "\r\n" });
        const head = readHead(
          { format: "delimited", delimiter, start: { text, isWholeFile: true } },
          {},
        );
        expect(parse(Buffer.from(text).subarray(head.bytesBefore), { delimiter })).toEqual(
          rows.slice(1),
        );
      },
    ));

  test("padded columns come back, aligned to either side and with blank cells", () => {
    const phrase = fc
      .array(textOf("ab1,.", { minLength: 1, maxLength: 5 }), { maxLength: 2 })
      .map((words) => words.join(" "));
    return check(
      500,
      tableOf(phrase, 2),
      fc.constantFrom("padEnd", "padStart"),
      async (table, pad) => {
        const rows = [table[0].map((_, index) => `h${index}`), table[0].map(() => "1"), ...table];
        const widths = rows[0].map((_, index) => Math.max(...rows.map((row) => row[index].length)));
        const lines = rows.map((row) =>
          row.map((text, index) => text[pad](widths[index])).join("  "),
        );
        const layout = findLayout(lines.join("\n"), true, { isDeclared: false });
        const isFilled = (row) => row.some(Boolean);
        expect(lines.map((line) => cutLine(line, layout)).filter(isFilled)).toEqual(
          rows.filter(isFilled),
        );
      },
    );
  });

  test("any text has a head and a layout, or is refused", () =>
    check(
      1000,
      textOf([...'a1 ,;|\t"\r\n-北', "  ", "sep=;\n"], { maxLength: 60 }),
      fc.boolean(),
      async (text, isWholeFile) => {
        const start = { text, isWholeFile };
        await orRefusal(() =>
          readHead(
            { format: "delimited", delimiter: findDelimiter(start).delimiter ?? ",", start },
            {},
          ),
        );
        const layout = findLayout(text, isWholeFile, { isDeclared: true });
        for (const line of layout ? text.split(/[\r\n]/) : []) {
          const kept = cutLine(line, layout).join("");
          if (kept !== "") expect(kept.replace(/[\s"]/g, "")).toBe(line.replace(/[\s"]/g, ""));
        }
      },
    ));
});

describe("XLSX", () => {
  async function readSheet(read) {
    const [workbook] = await all(conversions.workbook(read, {}));
    const [sheet] = workbook.sheets;
    const csv = sheet ? await all(conversions.sheet(read, { workbook, sheet, spelling: {} })) : [];
    return parse(csv.join(""), { relax_column_count: true });
  }
  async function readZipped(bytes) {
    const parts = await openZip(stored(bytes));
    return readSheet((path) => parts.get(path)?.() ?? []);
  }
  const sample = {
    sst: "<si><t>id</t></si><si><r><t>b</t></r></si>",
    styleSheet: '<cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs>',
    sheetData:
      '<row r="1"><c r="A1" t="s"><v>0</v></c><c r="B1" t="s"><v>1</v></c></row><row r="2"><c r="A2"><v>17</v></c><c r="B2" s="1"><v>45356</v></c></row>',
  };

  test("cells come back", () =>
    check(
      40,
      tableOf(
        fc.oneof(
          cell.map((text) => `x${text}x`),
          fc.integer(),
        ),
      ),
      async (rows) => {
        expect(await readZipped(await writeExcelFile(rows).toBuffer())).toEqual(
          rows.map((row) => row.map(String)),
        );
      },
    ));

  test("a damaged archive is refused, or gives the same cells", () =>
    check(100, edits, async (changes) => {
      const rows = await orRefusal(() => readZipped(damage(workbookOf(sample), changes, true)));
      expect([
        "refused",
        [
          ["id", "b"],
          ["17", "2024-03-05"],
        ],
      ]).toContainEqual(rows);
    }));

  test("damaged XML is read or refused", () => {
    const parts = workbookParts(sample);
    const token = fc.constantFrom(
      "-1",
      "9999999999",
      "1e400",
      "NaN",
      "ZZZZZZZZ",
      "",
      "<row>",
      "</c>",
      '"',
      "&x;",
    );
    return check(
      500,
      fc.constantFrom(...Object.keys(parts)),
      fc.nat(),
      token,
      chunkSize,
      async (changed, place, text, size) => {
        const pieces = Buffer.from(parts[changed])
          .toString()
          .split(/([<>"])/);
        const files = {
          ...parts,
          [changed]: Buffer.from(pieces.with(place % pieces.length, text).join("")),
        };
        await orRefusal(() => readSheet((path) => chunksOf(files[path] ?? [], size * 8)));
      },
    );
  });
});

test("a damaged Parquet footer is read or refused", async () => {
  const file = await parquetOf(
    "SELECT range AS id, TIME '10:00' AS at, {'a': [1]} AS nested FROM range(3)",
  );
  const footerStart = file.length - 8 - file.readUInt32LE(file.length - 8);
  await check(400, edits, async (changes) => {
    const bytes = Buffer.concat([
      file.subarray(0, footerStart),
      damage(file.subarray(footerStart), changes, true),
    ]);
    await orRefusal(async () => {
      for (const piece of (await openParquet(stored(bytes))).pieces()) await all(piece.bytes());
    });
  });
});
