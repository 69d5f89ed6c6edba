// What is left of each kind of file once someone has been taken out of it.
import { hash } from "node:crypto";
import { unzipSync } from "fflate";
import { parquetReadObjects } from "hyparquet";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { bytesOf, json, prepareLinks, sorted } from "#testing/links";
import { itemsOfLine } from "#testing/ocean-engine";
import { emailOf, idsOf } from "#testing/opt-outs";
import { linesOf } from "#testing/packages";
import { startTestServer } from "#testing/server";

let server;
let group;
let setIdentifiers;
let suppress;
let linkTo;

beforeAll(async () => {
  server = await startTestServer({ bucketShift: 12 });
  ({ group, setIdentifiers, suppress, linkTo } = await prepareLinks(server));
});
afterAll(() => server.close());

describe("each kind of file is read back whole", () => {
  const TEXTS = ["plain", '=1+1,"x"', "it's; so", "漢字", "-5", "gone"];
  const unzipped = (bytes) => linesOf(Buffer.from(Object.values(unzipSync(bytes))[0]));
  const left = TEXTS.slice(0, -1);
  const CASES = [
    [{ preset: "tencent", hash: "none" }, unzipped, left],
    [
      { preset: "oceanengine", hash: "none" },
      (bytes) => unzipped(bytes).flatMap((line) => itemsOfLine(line).map(({ id }) => id)),
      left,
    ],
    [
      { preset: "csv", columns: ["group"] },
      linesOf,
      ["\uFEFFoaid,group", "plain,c", `"'=1+1,""x""",c`, `"it's; so",c`, "漢字,c", "'-5,c"],
    ],
    [
      { preset: "parquet", columns: ["group"] },
      async (bytes) =>
        (await parquetReadObjects({ file: new Uint8Array(bytes).buffer })).map(
          ({ oaid, group }) => `${oaid} ${group}`,
        ),
      left.map((text) => `${text} c`),
    ],
    [
      { preset: "google", idType: "email", hash: "none" },
      linesOf,
      ["Email", ...idsOf("c", 5).map(emailOf)],
    ],
  ];
  const links = new Map();

  beforeAll(async () => {
    await group("c", idsOf("c", 6));
    await setIdentifiers(
      "oaid",
      TEXTS.map((text, n) => [`c${n}`, text]),
    );
    for (const [format] of CASES)
      links.set(format, await linkTo("c", { idType: "oaid", ...format }));
    await suppress(["c5"]);
  });

  test.each(CASES)("%j", async (format, read, expected) => {
    expect(sorted(await read(await bytesOf(links.get(format).url)))).toEqual(sorted(expected));
  });
});

test("parts that are fetched between opt-outs still fit together", async () => {
  const ids = idsOf("d", 18_000);
  await group("d", ids);
  const link = await linkTo("d", {
    preset: "google",
    idType: "email",
    options: { mostMegabytes: 1 },
  });
  const digestOf = (id) => hash("sha256", emailOf(id));
  const { files } = await json(link.manifestUrl);
  expect(files).toHaveLength(2);
  const parts = [];
  for (const { url } of files) parts.push(linesOf(await bytesOf(url)).slice(1));
  const leaving = parts.map(([line]) => ids.find((id) => digestOf(id) === line));

  await suppress(leaving);

  for (const listing of [files, (await json(link.manifestUrl)).files]) {
    for (const [index, { url }] of listing.entries()) {
      expect(linesOf(await bytesOf(url)).slice(1)).toEqual(parts[index].slice(1));
    }
  }
});
