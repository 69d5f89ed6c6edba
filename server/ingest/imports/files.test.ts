import { Readable } from "node:stream";
import { gzipSync } from "node:zlib";
import { zipSync } from "fflate";
import { parquetReadObjects } from "hyparquet";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import writeExcelFile from "write-excel-file/node";
import { sql } from "#platform/warehouse/sql";
import { IMPORT_LIMITS } from "#shared/limits/imports";
import { parquetOf, workbookOf } from "#testing/files";
import { importsOf } from "#testing/imports";
import { startTestServer } from "#testing/server";
import { importCsv } from "#testing/stores";
import { openParquet } from "../formats/parquet/pieces";

let server;
let stores;

beforeAll(async () => {
  server = await startTestServer({ bucketShift: 4 });
  stores = server.stores;
});
afterAll(() => server.close());

const { call, run, upload, preview, tryImport, valuesOf, holdersOf } = importsOf(() => server);
const lines = (records) => records.map((record) => JSON.stringify(record)).join("\n");

describe("formats", () => {
  const BIG = "1234567890123456789";
  const csv = `id,place,spent,joined\n007,"Oslo, NO",1.234,2024-03-05\n${BIG},北京 市,,2023-12-31\n`;
  const json = `{"id":"007","place":"Oslo, NO","spent":1.234,"joined":"2024-03-05"}\r\n{"joined":"2023-12-31","id":${BIG},"place":"北京 市"}`;
  const day = (text) => ({ value: new Date(text), format: "dd/mm/yyyy" });
  const sheet = [
    ["Customers"],
    [],
    ["id", "place", "spent", "joined"],
    ["007", "Oslo, NO", 1.234, day("2024-03-05")],
    [BIG, "北京 市", null, day("2023-12-31")],
  ];

  test.each([
    ["gzip", () => gzipSync(csv)],
    ["ZIP", () => zipSync({ "a.csv": Buffer.from(csv), "__MACOSX/._a.csv": Buffer.from("x") })],
    ["JSON Lines", () => json],
    ["a packed JSON array", () => gzipSync(`\uFEFF[\n${json.replace("\r\n", ",")}\n]`)],
    ["XLSX", () => writeExcelFile(sheet).toBuffer()],
    [
      "aligned text",
      () =>
        [
          "id                   place     spent  joined",
          "-------------------  --------  -----  ----------",
          "007                  Oslo, NO  1.234  2024-03-05",
          `${BIG}  北京 市          2023-12-31`,
        ].join("\n"),
    ],
    [
      "Parquet",
      () =>
        parquetOf(
          `FROM (VALUES ('007', 'Oslo, NO', 1.234::DOUBLE, DATE '2024-03-05'), ('${BIG}', '北京 市', NULL, '2023-12-31')) t(id, place, spent, joined)`,
        ),
    ],
    [
      "a row for each user and tag",
      () =>
        `id,tag,value\n007,place,"Oslo, NO"\n${BIG},Place,北京 市\n007,spent,1.234\n${BIG},joined,2023-12-31\n007,joined,2024-03-05\n`,
    ],
  ])("%s gives what the CSV says", async (_, make) => {
    const { users, rejected, tags } = await importCsv(stores, await make(), { replace: true });

    expect([users, rejected, tags.map(({ kind }) => kind)]).toEqual([
      2,
      0,
      ["choice", "number", "date"],
    ]);
    expect(await holdersOf("place")).toEqual(["007", BIG]);
    expect(await valuesOf("place")).toEqual({ "Oslo, NO": 1, "北京 市": 1 });
    expect(await valuesOf("spent")).toEqual({ 1.234: 1 });
    expect(await valuesOf("joined")).toEqual({ "2024-03-05": 1, "2023-12-31": 1 });
  });

  test.each([
    ["XLSX with no heading", () => writeExcelFile([["007"], ["nobody"], [BIG]]).toBuffer()],
    [
      "XLSX with columns",
      () =>
        writeExcelFile([
          ["n", "User ID"],
          [1, "007"],
          [2, "nobody"],
          [3, BIG],
        ]).toBuffer(),
    ],
    ["a JSON array", () => `["007", "nobody", ${BIG}]`],
    ["gzip", () => gzipSync(`007\nnobody\n${BIG}`)],
    ["Parquet", () => parquetOf(`SELECT unnest(['007', 'nobody', '${BIG}']) AS anything`)],
  ])("a list and a file of suppressions may be %s", async (name, make) => {
    const uploadId = await upload(await make());
    expect(await run("/lists", { uploadId, name })).toMatchObject({ rows: 3, matched: 2 });
    expect(await run("/suppressions", { uploadId, action: "remove" })).toMatchObject({
      entries: 3,
    });
  });

  test("a workbook with several sheets needs one chosen, and an empty one does not count", async () => {
    const file = await writeExcelFile([
      { sheet: "Notes", data: [["Read me"]] },
      { sheet: "Blank", data: [[null]] },
      { sheet: "用户", data: [["id"], ["a"]] },
    ]).toBuffer();

    await expect(preview(file)).rejects.toThrow(/Notes, 用户.*--sheet/);
    expect(await call("GET", `/uploads/${await upload(file)}`)).toEqual({
      type: "xlsx",
      sheets: ["Notes", "用户"],
    });
    expect((await preview(file, { sheet: "用户" })).rows).toEqual([["a"]]);
  });

  test("a workbook's cells read as it shows them", async () => {
    const cells = {
      '<c s="1"><v>43894.4375</v></c>': "2024-03-05T10:30:00",
      '<c s="2"><v>0.155</v></c>': "15.5%",
      '<c s="3"><v>123</v></c>': "00123",
      '<c s="4"><v>1.5</v></c>': "36:00:00",
      '<c s="5"><v>3</v></c>': "3",
      "<c><f>0.1+0.2</f><v>0.30000000000000004</v></c>": "0.3",
      "<c><v>1234567890123450000</v></c>": "1.23456789012345E+18",
      '<c t="b"><v>1</v></c>': "TRUE",
      '<c t="e"><v>#N/A</v></c>': "#N/A",
      '<c t="s"><v>0</v></c>': "東京\r",
      '<c t="inlineStr"><is><r><t>a &amp; </t></r><r><t>"b"</t></r></is></c>': 'a & "b"',
    };
    const formats = { 164: "00000", 165: "[h]:mm", 166: "[Red]0 &quot;days&quot;" };
    const file = workbookOf({
      workbook: '<workbookPr date1904="1"/>',
      styleSheet: `<numFmts>${Object.entries(formats).map(([id, code]) => `<numFmt numFmtId="${id}" formatCode="${code}"/>`)}</numFmts>
        <cellXfs>${[0, 22, 10, 164, 165, 166].map((id) => `<xf numFmtId="${id}"/>`)}</cellXfs>`,
      sst: "<si><t>東京_x000D_</t><rPh><t>トウキョウ</t></rPh></si>",
      sheetData: `<row>${Object.keys(cells).join("")}</row>`,
    });
    const columns = Object.keys(cells).map((_, index) => `c${index}`);
    expect((await preview(file, { columns })).rows).toEqual([Object.values(cells)]);
  });

  test("Parquet's types read as text, and a float that has lost digits is no ID", async () => {
    const cells = {
      "DATE '9999-12-31'": "9999-12-31",
      "TIMESTAMP '2024-03-05 23:30:00'": "2024-03-05T23:30:00",
      "TIMESTAMPTZ '2024-03-05 23:30:00.25+08'": "2024-03-05T15:30:00.250000Z",
      "TIME '09:05:00'": "09:05:00",
      "12.50::DECIMAL(9, 2)": "12.5",
      "'NaN'::DOUBLE": "",
      "123e15::DOUBLE": "1.23E+17",
      [`${BIG}::BIGINT`]: BIG,
      "['a', 'b']": "a|b",
      "{'city': 'Oslo'}": "Oslo",
    };
    const { rows, columns } = await preview(
      await parquetOf(
        `SELECT ${Object.keys(cells).map((cell, index) => `${cell} AS "a\`${index}"`)}`,
      ),
    );
    expect(rows).toEqual([Object.values(cells)]);
    expect(columns.slice(-2)).toMatchObject([{ likelyMultiple: true }, { name: "a`9.city" }]);
  });

  test("a Parquet file is cut into whole files, which hold its rows in order", async () => {
    const file = await parquetOf(
      "SELECT range::INT AS n, 'v' || range % 7 AS word FROM range(7000)",
      "ROW_GROUP_SIZE 2048",
    );
    const read = async ({ start, end }) => Readable.from([file.subarray(start, end + 1)]);
    const pieces = [...(await openParquet({ size: file.length, read }, 1)).pieces()];
    const rows = [];
    for (const piece of pieces) {
      const bytes = new Uint8Array(Buffer.concat(await Readable.from(piece.bytes()).toArray()));
      rows.push(...(await parquetReadObjects({ file: bytes.buffer })));
    }
    expect(pieces).toHaveLength(4);
    expect(rows).toEqual(Array.from({ length: 7000 }, (_, n) => ({ n, word: `v${n % 7}` })));
  });

  test("a JSON list gives several values, and a key may first appear at the very end", async () => {
    const padding = { id: "j1", note: "x".repeat(4000) };
    const last = { id: "j1", home: { town: "Lima" }, likes: ["tea", "a|b"] };
    const content = lines([...Array(2200).fill(padding), last]);
    await expect(importCsv(stores, lines([last]))).rejects.toThrow(/likes.*--multi-separator/);

    await importCsv(stores, content, { multiSeparator: ";" });
    expect(await valuesOf("home.town")).toEqual({ Lima: 1 });
    expect(await valuesOf("likes")).toEqual({ tea: 1, "a|b": 1 });
  });

  test("decimal commas in text never turn a number cell into thousands", async () => {
    const content = lines([
      { id: "j1", weight: 1.234 },
      { id: "j2", weight: "1,5" },
    ]);
    await expect(importCsv(stores, content)).rejects.toThrow(/--decimal-mark/);
    await expect(tryImport(lines([{ id: "j1", a: "1.500", b: "1,5" }]))).rejects.toThrow(
      /--decimal-mark/,
    );
    await importCsv(stores, content, { decimalMark: "," });
    expect(await valuesOf("weight")).toEqual({ 1.234: 1, 1.5: 1 });
  });

  test.each([
    [
      "pandas",
      " id    full name  age                seen\n001 Ada Lovelace 31.0 2024-03-05 10:00:00\n002           Bo  4.0 2024-03-06 11:00:00",
    ],
    [
      "a report",
      "Customer export\n\nid   full name     age   seen\n001  Ada Lovelace  31.0  2024-03-05 10:00:00\n002  Bo            4.0   2024-03-06 11:00:00",
    ],
    [
      "single spaces",
      'id "full name" age seen\n001 "Ada Lovelace" 31.0 "2024-03-05 10:00:00"\n002 Bo 4.0 "2024-03-06 11:00:00"',
    ],
  ])("aligned text as in %s", async (_, content) => {
    const { columns, rows } = await preview(content);
    expect([columns.map(({ name }) => name), rows[0]]).toEqual([
      ["id", "full name", "age", "seen"],
      ["001", "Ada Lovelace", "31.0", "2024-03-05 10:00:00"],
    ]);
  });

  test("one column of names is not cut at its spaces", async () => {
    expect((await preview("full name\nAda Byron\nBob Smith\n")).rows).toEqual([
      ["Ada Byron"],
      ["Bob Smith"],
    ]);
  });

  test("a first row of data is not taken for a header, and repeated headings can be renamed", async () => {
    await expect(tryImport("17,Oslo\n18,Lima\n", { id: undefined, rowIds: true })).rejects.toThrow(
      /--columns/,
    );
    const { tags } = await tryImport("id,x,x\na,1,b\n", {
      headerRow: 1,
      columns: ["id", "x", "y"],
    });
    expect(tags).toMatchObject([
      { key: "x", kind: "number" },
      { key: "y", kind: "choice" },
    ]);
  });

  test("a spreadsheet's day numbers are pointed out, and are dates in a column of dates", async () => {
    const { warnings } = await tryImport("id,due date,pay\nj1,45356,45356\n");
    expect(warnings).toMatchObject([{ code: "import.mayBeDays", params: { column: "due date" } }]);
    await importCsv(stores, "id,due\nj1,45356\nj2,45356.75\n", {
      kinds: [{ column: "due", kind: "date" }],
    });
    expect(await valuesOf("due")).toEqual({ "2024-03-05": 2 });
  });
});

describe("refusals", () => {
  const { columns, rowCharacters, unpackedBytesAlways } = IMPORT_LIMITS;
  const filler = `id,a\n${"u,1\n".repeat(150_000)}`;
  const cell = (text) => `<c t="inlineStr"><is><t>${text}</t></is></c>`;
  const withByteChanged = (bytes, index) =>
    Uint8Array.from(bytes, (byte, at) => byte ^ Number(at === index));
  const claimingSize = (zip, size) => {
    const bytes = Buffer.from(zip);
    bytes.writeUInt32LE(size, bytes.indexOf("PK\x01\x02") + 24);
    return bytes;
  };

  test.each([
    ["file.longRow", () => `${filler}x,${"y".repeat(rowCharacters)}\n`, /Row 150,002/],
    ["file.longRow", () => `${filler}x,"${"y,z\n".repeat(rowCharacters / 2)}`, /Row 150,002/],
    ["file.longRow", () => `{"id":"${"y".repeat(rowCharacters)}"}`, /Row 1 /],
    [
      "file.longCell",
      () => workbookOf({ sheetData: `<row>${cell("y".repeat(2 * rowCharacters))}</row>` }),
      /4,194,304/,
    ],
    [
      "file.tooManyColumns",
      () => Array.from({ length: columns + 1 }, (_, n) => `c${n}`).join(),
      /1,000/,
    ],
    [
      "file.tooManyColumns",
      () => lines(Array.from({ length: columns + 1 }, (_, n) => ({ [n]: 1 }))),
      /1,000/,
    ],
    [
      "file.tooManyColumns",
      () => workbookOf({ sheetData: '<row><c r="XFD1"><v>1</v></c></row>' }),
      /1,000/,
    ],
    [
      "import.tooManyTags",
      () => `id,tag,value\n${Array.from({ length: columns }, (_, n) => `u,t${n},1\n`).join("")}`,
      /999/,
    ],
    [
      "file.unpacksTooFar",
      () => claimingSize(zipSync({ a: Buffer.from("id\n1\n") }), unpackedBytesAlways + 1),
      /256 MiB/,
    ],
    ["file.damaged", () => claimingSize(zipSync({ a: Buffer.from(filler) }), 10), /ZIP/],
    [
      "file.damaged",
      () => withByteChanged(zipSync({ a: Buffer.from("id\n1\n") }, { level: 0 }), 34),
      /ZIP/,
    ],
    ["file.damaged", () => gzipSync(filler).subarray(0, -9), /gzip/],
    ["file.damaged", async () => (await parquetOf("SELECT 1 AS id")).subarray(0, -1), /Parquet/],
    ["file.nestedTooDeep", () => "[".repeat(100_000), /32/],
    ["file.badJson", () => '[{"id":1},{"id":2}', /Record 3/],
    ["file.wrappedJson", () => '{"data":[{"id":1}]}', /“data”/],
    [
      "file.formulaWithoutValue",
      () => workbookOf({ sheetData: `<row>${cell("id")}<c><f>1+1</f></c></row>` }),
      /row 1, column 2/,
    ],
    ["file.oldWorkbook", () => Buffer.from("d0cf11e0a1b11ae1", "hex"), /XLSX/],
  ])("%s (%#)", async (code, make, message) => {
    await expect(tryImport(await make())).rejects.toMatchObject({
      code,
      message: expect.stringMatching(message),
    });
  });

  test("a small gzip file that unpacks without end is stopped at the limit", async () => {
    const member = gzipSync(`u,${"y".repeat(4000)}\n`.repeat(4000));
    const bomb = Buffer.concat([gzipSync("id,a\n"), ...Array(30).fill(member)]);
    await expect(tryImport(bomb)).rejects.toMatchObject({ code: "file.unpacksTooFar" });
  });
});

test("a list whose lines end in a lone CR loses its heading, and tells its unmatched entries", async () => {
  await importCsv(stores, "id,mac\nm1,1\nm2,1\n");
  const uploadId = await upload("id\rm1\rnobody9\rm2\r");
  expect(await run("/lists", { uploadId, name: "Mac" })).toMatchObject({
    rows: 3,
    matched: 2,
    unmatched: 1,
    count: 2,
  });
});

test("a dry run says what the import then does, and keeps nothing", async () => {
  const content =
    "id,place,visits,unused\n007,Rome,1,\nd1,,2,\nd1,Bern,,\nd2.0,,3,\n5.0,,4,\n,,5,\n";
  const state = async () => [
    (await stores.catalog.read()).workspace.revision,
    await stores.warehouse.home.rows(sql`SELECT count() FROM dictionary`),
  ];
  const before = await state();
  const { jobId, tags, ...trial } = await tryImport(content);
  expect(await state()).toEqual(before);
  expect(tags).toEqual([
    { key: "place", kind: "choice", created: false, users: 2 },
    { key: "visits", kind: "number", created: true, users: 3 },
  ]);
  expect(trial).toMatchObject({ rows: 6, users: 4, newUsers: 3, rejected: 1 });
  expect((await server.rest("GET", `/imports/${jobId}/rejected`)).status).toBe(200);
  expect(await importCsv(stores, content)).toMatchObject(trial);
});
