// A small file is read in Node and a large one in SQL. Both must make the same of the same cells.
import { stringify } from "csv-stringify/sync";
import fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import { HeldValues } from "#engine/layers/small/held-values";
import { listValues } from "#library/tags/values";
import { array, sql, tuple } from "#platform/warehouse/sql";
import { carefully } from "#testing/careful";
import { sample } from "#testing/random";
import { importCsv, openTestStores } from "#testing/stores";
import { readInEngine, readPlainly, toEvidence } from "./small-readings";
import { selectEvidence, withReadings } from "./spellings";

let stores;
beforeAll(async () => {
  stores = await openTestStores({ bucketShift: 3 });
});
afterAll(() => stores.close());

const PIECES = [
  ..."0 1 5 00 12 345 2024 45356 20240305 2024-03-05 2024-02-30 05/03/2024 10:30 . , - + / e E % $ ( )".split(
    " ",
  ),
  ..."yes No T off 是 n/a NaN Mar may sept x 年 ５ ／ − ſ K".split(" "),
  " ",
];
const spelling = fc
  .array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 4 })
  .map((pieces) => pieces.join("").trim())
  .filter((text) => text !== "");

test("what Node reads by itself, and the evidence that it draws, are the engine's", async () => {
  const texts = [...new Set([...PIECES.slice(0, -1), ...sample(spelling, 4000, 1)])];
  const read = await readInEngine(stores.warehouse, texts, "UTC", {});
  const plain = texts.filter((text) => readPlainly(text));
  expect(plain.length).toBeGreaterThan(texts.length / 5);
  for (const text of plain) {
    const { notApplicable, codeLike, ...others } = read.get(text);
    expect({ ...others, notApplicable: !!notApplicable, codeLike: !!codeLike }, text).toMatchObject(
      readPlainly(text),
    );
  }

  const columns = sample(
    fc.uniqueArray(fc.constantFrom(...texts.slice(0, 400)), { minLength: 1, maxLength: 4 }),
    300,
    2,
  );
  const cells = columns.flatMap((own, field) =>
    own.map((text, place) => tuple(field, text, place + 1)),
  );
  const source = sql`(SELECT cell.1 AS field, cell.2 AS spelling, cell.3 AS cells, cell.3 AS firstPlace
    FROM (SELECT arrayJoin(${array("Tuple(UInt32, String, UInt32)", cells)}) AS cell))`;
  expect(
    columns.map((own, field) =>
      toEvidence(
        field,
        own.map((text, place) => ({ ...read.get(text), text, cells: place + 1 })),
      ),
    ),
  ).toEqual(
    await stores.warehouse.home.rows(
      sql`${selectEvidence(sql`(${withReadings(source, [], "UTC")})`)} ORDER BY field`,
    ),
  );
});

const some = (...texts: string[]) => fc.constantFrom(...texts, ...texts, "", "NULL");
const CELLS = {
  city: some(
    "Oslo",
    " OSLO ",
    "São Paulo",
    "Sa\u0303o Paulo",
    'a "b", c',
    "two\nlines",
    "NA",
    "İzmir",
    "7",
  ),
  code: some("Ab", "ab", "007"),
  likes: fc
    .array(some("tea", "Tea ", "jazz", "3"), { maxLength: 3 })
    .map((items) => items.join("|")),
  spend: some("0", "-0.5", "12.50", "12.5", "$1,234.5", "1e3", "n/a", "123456789012345678901234.5"),
  seen: some(
    "2024-03-05",
    "5 Mar 2024",
    "2024-03-05T23:30:00-05:00",
    "13/01/2024",
    "1969-12-31",
    "-",
  ),
  vip: some("yes", "No", "TRUE", "否"),
  blank: fc.constant(""),
};
const IDENTIFIERS = {
  phone: some("+12025550101", "(202) 555-0102", "N/A"),
  device: some("A1", "b2|A1", "unknown", "0000"),
};

test("the same files leave the same tags and identifiers, and are answered alike", async () => {
  const { warehouse } = stores;
  const paths = [
    { name: "small", run: (work) => work() },
    { name: "large", run: (work) => carefully(stores, work) },
  ];
  const types = ["phone", "caid"];
  const row = fc.record({ ...CELLS, ...IDENTIFIERS });
  const files = [
    { users: [...Array(20).keys()], replace: false },
    { users: [3, 18, 20, 7, 21, 11], replace: false },
    // Node leaves the reading of this one to the engine, and writes the layer itself.
    { users: [4, 5, 23, 4, 3], replace: false, rejected: "x,too few\n" },
    { users: [1, 20, 22], replace: true },
  ];
  for (const [index, { users, replace, rejected = "" }] of files.entries()) {
    const rows = sample(row, users.length, 10 + index);
    const states = [];
    for (const { name, run } of paths) {
      const own = (key) => `${name} ${key}`;
      // A cell of each kind that leaves no doubt, so that no draw makes the file ambiguous.
      const plain = {
        ...rows[0],
        spend: "1.5",
        seen: "13/01/2024",
        vip: "yes",
        city: "Oslo",
        code: "x",
        likes: "tea",
      };
      const content = stringify([
        ["id", ...Object.keys(CELLS).map(own), ...Object.keys(IDENTIFIERS)],
        ...users.map((user, place) => [
          own(user),
          ...Object.values(place === 0 ? plain : rows[place]),
        ]),
      ]);
      const { jobId, ...result } = await run(() =>
        importCsv(stores, content + rejected, {
          replace,
          override: true,
          country: "US",
          multi: [own("likes"), "device"],
          caseSensitive: [own("code")],
          identifiers: Object.keys(IDENTIFIERS).map((column, place) => ({
            column,
            type: types[place],
          })),
        }),
      );
      const catalog = await stores.catalog.read();
      const tags = catalog.tags.filter(({ key }) => key.startsWith(name));
      expect(tags.map(({ layers }) => !!layers.at(-1).small)).toEqual(
        Array(6).fill(name === "small"),
      );

      const coded = await warehouse.home.rows(
        sql`SELECT code FROM dictionary WHERE startsWith(id, ${name}) ORDER BY id`,
      );
      const codes = coded.map(({ code }) => code);
      const holders = [...tags, ...types.map((type) => catalog.requireIdentifierType(type))];
      const held = await new HeldValues(stores, catalog).read(holders, codes);
      const lists = await Promise.all(
        tags.map(({ key }) => listValues(stores, { key, limit: 100, offset: 0 })),
      );
      const state = {
        result,
        tags: tags.map(({ kind, multiple, caseSensitive, users, valueCount }) => ({
          kind,
          multiple,
          caseSensitive,
          users,
          valueCount,
        })),
        // Which spelling an updated value keeps depends on when its layers are merged.
        lists:
          index > 0 && !replace
            ? lists.map(({ values }) => values.map(({ count }) => count))
            : lists,
        cells: holders.map((holder) =>
          codes.map((code) =>
            held
              .of(holder, code)
              .map(({ number, key, label }) => ("form" in holder ? [key, label] : [number, key]))
              .sort(),
          ),
        ),
      };
      states.push(JSON.parse(JSON.stringify(state).replaceAll(`${name} `, "")));
    }
    expect(states[0]).toEqual(states[1]);
  }
});
