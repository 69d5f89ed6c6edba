import { hash } from "node:crypto";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { promisify } from "node:util";
import { DuckDBInstance } from "@duckdb/node-api";
import { parse } from "csv-parse/sync";
import { parquetReadObjects } from "hyparquet";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import yauzl from "yauzl";
import { itemsOfLine } from "#testing/ocean-engine";
import { linesOf, packageLines } from "#testing/packages";
import { startTestServer } from "#testing/server";
import { importCsv } from "#testing/stores";

const IDFA = "FF1999CD-7177-4937-A474-74937A102630";
const GAID = "5f3a2b18-9c4d-4e7f-b8e2-17d3a1e69b25";
const OAID = "1fe9a970-efbb-29e0-0bdd-f5dbbf751ab5";
const sha256 = (text) => hash("sha256", text);
const md5 = (text) => hash("md5", text);

/** Preset, type, hash, the identifier as imported, and the line. Written-out digests are the platforms' own. */
const VECTORS = `
google email sha256 ALEXZ@example.com 509e933019bb285a134a9334b8bb679dff79d0ce023d529af4bd744d47b4fd8a
google phone sha256 +1-800-555-0100 fb4f73a6ec5fdb7077d564cdd22c3554b43ce49168550c3b12c547b78c517b30
google email sha256 cloudy.sanfrancisco+shopping@gmail.com 223ebda6f6889b1494551ba902d9d381daf2f642bae055888e96343d53e9f9c4
google email sha256 user.name+NYC@Example.com f109a2a632fbcea5fc82049f50beed3d8621bf9034399f437fb622222acccdac
google idfa none ${IDFA.toLowerCase()} ${IDFA}
meta email sha256 mary@example.com f1904cf1a9d73a55fa5de0ac823c4403ded71afd4c3248d00bdcd0866552bb79
meta phone sha256 15559876543 1ef970831d7963307784fa8688e8fce101a15685d62aa765fed23f3a2c576a4e
meta email sha256 John_Smith@gmail.com 62a14e44f765419d10fea99367361a727c12365e2520f32218d505ed9aa0f62f
meta phone sha256 (650)555-1212 e323ec626319ca94ee8bff2e4c87cf613be6ea19919ed1364124e16807ab3176
meta idfa none ${IDFA} ${IDFA.toLowerCase()}
tiktok email sha256 janedoe@gmail.com d6117306485ed0e50afab3ac871e98f81699151f30281527d63ff5f233656c69
tiktok phone sha256 +37493828222 65b7e6dcf6f4310f8d7cbfbd78289a753062fb054d6664fb9aaac5df66a422d4
tiktok gaid sha256 ${GAID.toUpperCase()} 83dc3f5f32b9472613b0f038d36f22585a609d018af6f6067f50da318bf354bd
tencent idfa md5 ${IDFA.toLowerCase().replaceAll("-", "")} 2c010ed96aef2fc34983e1e7e9176b7e
tencent imei md5 A000002C9060F7 f2d5a650733ca8c27d502b1c08da14e5
tencent imei md5 868049039501257 8d3ebd3654fb46a2832296669cf1b536
tencent oaid md5 ${OAID} 83e9158a4fb54c0e1ef0b238639a23ae
tencent oaid md5 ${OAID.toUpperCase()} ${md5(OAID.toUpperCase())}
tencent oaid md5_sha256 ${OAID} a58f9fffa86c12e6fb43f5232a46d53ef06196f4be138d185a09b1294c736c50
tencent phone md5 +86-138-0013-8000 ${md5("13800138000")}
oceanengine imei none 356145080566857 ChMQABoPMzU2MTQ1MDgwNTY2ODU3
oceanengine oaid md5 ${OAID} CiQQCBogODNlOTE1OGE0ZmI1NGMwZTFlZjBiMjM4NjM5YTIzYWU=
klaviyo email none Mary.Ann+shop@Gmail.com mary.ann+shop@gmail.com
klaviyo phone none (650)555-1212 +16505551212`
  .trim()
  .split("\n")
  .map((line, index) => [...line.split(" "), `vector ${index}`]);

const TYPES = ["email", "phone", "idfa", "gaid", "imei", "oaid"];

let server;
let api;

async function unzip(content) {
  const zip = await promisify(yauzl.fromBuffer)(content, { lazyEntries: true });
  expect(zip.entryCount).toBe(1);
  const entry = await new Promise((resolve) => zip.once("entry", resolve).readEntry());
  return buffer(await promisify(zip.openReadStream.bind(zip))(entry));
}

const identifiersOf = (...types) => types.map((type) => ({ type, column: type }));
const codesOf = ({ figures }) => figures.warnings.map(({ code }) => code);

/** A package of the users whose `group` is given. */
async function build(group, request) {
  const rule = { version: 1, root: { type: "tag", tag: "group", in: [group] } };
  await api.audiences.save.mutate({ name: group, rule });
  return packageLines(server.stores, { audience: group, ...request });
}

beforeAll(async () => {
  server = await startTestServer({ bucketShift: 14 });
  api = server.trpc;
  await api.workspace.update.mutate({ defaultCountry: "US" });
  const rows = VECTORS.map(([, idType, , input, , group]) =>
    [group, group, ...TYPES.map((type) => (type === idType ? input : ""))].join(),
  );
  await importCsv(server.stores, [`id,group,${TYPES}`, ...rows].join("\n"), {
    identifiers: identifiersOf(...TYPES),
  });
});
afterAll(() => server.close());

test.each(VECTORS)("%s, %s, %s: %s", async (preset, idType, algorithm, _, expected, group) => {
  const { files } = await build(group, { preset, idType, hash: algorithm });
  const [{ name, content }] = files;
  const headers = {
    google: { email: "Email", phone: "Phone", idfa: "Mobile Device ID" },
    meta: { email: "email", phone: "phone", idfa: "madid" },
    tiktok: { email: "Email_SHA256", phone: "Phone_SHA256", gaid: "MAID_SHA256" },
    klaviyo: { email: "Email Address", phone: "Phone Number" },
  }[preset];
  expect(name).toMatch(headers ? /\.csv$/ : /\.zip$/);
  expect(linesOf(headers ? content : await unzip(content))).toEqual(
    headers ? [headers[idType], expected] : [expected],
  );
});

test("a request's option beats the workspace's, which beats the default", async () => {
  const request = { preset: "tiktok", idType: "phone" };
  await api.presets.setOptions.mutate({ key: "tiktok", options: { phoneForm: "e164" } });
  expect((await build("vector 11", request)).lines[1]).toBe(
    "241371e614f8650dfae0f111361c69de1bb4829a72b71bb8044daae8b2e7791d",
  );
  const own = await build("vector 11", { ...request, options: { phoneForm: "digits" } });
  expect(own.lines[1]).toBe(sha256("37493828222"));
});

test("placeholders, duplicates and malformed IDs are dropped, and a small package is warned of", async () => {
  await importCsv(
    server.stores,
    `id,group,email,idfa
m1,messy,a.b@gmail.com,00000000-0000-0000-0000-000000000000
m2,messy,AB+shop@gmail.com,${IDFA}
m3,messy,no at sign,${IDFA.toLowerCase()}
m4,messy,,unknown`,
    { identifiers: identifiersOf("email", "idfa") },
  );
  const emails = await build("messy", { preset: "google", idType: "email" });
  expect(emails.lines).toEqual(["Email", sha256("ab@gmail.com")]);
  expect(emails.figures).toMatchObject({ members: 4, withoutId: 2, lines: 1 });
  expect(codesOf(emails)).toEqual(["package.belowMinimum", "package.malformed"]);
  const devices = await build("messy", { preset: "meta", idType: "idfa" });
  expect(devices.lines).toEqual(["madid", IDFA.toLowerCase()]);
});

test.each([
  [{ preset: "snapchat" }, "preset.unknown"],
  [{ preset: "tencent", idType: "email" }, "preset.noSuchType"],
  [{ preset: "meta", idType: "email", hash: "md5" }, "preset.noSuchHash"],
  [{ preset: "meta", idType: "email", columns: ["group"] }, "preset.noColumns"],
  [{ preset: "meta", idType: "email", options: { idfaCase: "lower" } }, "preset.noSuchOption"],
])("%j is refused", async (request, code) => {
  await expect(build("vector 0", request)).rejects.toMatchObject({ code });
});

test("identifiers come on their own, several per user or already hashed", async () => {
  const load = (type, rows, options = {}) =>
    importCsv(server.stores, `id,value,note\n${rows.map((row) => `${row},x`).join("\n")}`, {
      identifiers: [{ type, column: "value" }],
      identifiersOnly: true,
      ...options,
    });
  await importCsv(server.stores, "id,group\nh1,hashed\nh2,hashed\nh3,hashed");
  await load("caid:md5", [`h1,${md5("one").toUpperCase()}`, `h2,${md5("")}`]);
  await expect(build("hashed", { idType: "caid", hash: "sha256" })).rejects.toMatchObject({
    code: "package.cannotConvert",
    message: expect.stringMatching(/MD5.*SHA-256/),
  });

  await load("caid", ["h2,two", "h2,three"]);
  await load("caid", ["h2,four", "h3,one"], { addIdentifiers: true });
  const asMd5 = await build("hashed", { idType: "caid", hash: "md5" });
  expect(asMd5.lines.sort()).toEqual(["one", "two", "three", "four"].map(md5).sort());
  const asSha256 = await build("hashed", { idType: "caid", hash: "sha256" });
  expect(asSha256.figures).toMatchObject({ withoutId: 1, lines: 4 });
  expect(codesOf(asSha256)).toEqual(["package.digestsLeftOut"]);
  expect((await server.stores.catalog.read()).findTag("note")).toBeUndefined();
});

describe("a package past the platform's size limit", () => {
  const devices = Array.from({ length: 70_000 }, (_, index) => md5(`device ${index}`));
  const digests = devices.map(md5).sort();
  const options = { mostMegabytes: 1 };

  beforeAll(async () => {
    const rows = devices.map((device, index) => `big${index},big,${device},${device}@example.com`);
    await importCsv(server.stores, ["id,group,oaid,email", ...rows].join("\n"), {
      identifiers: identifiersOf("oaid", "email"),
    });
  });

  async function partsOf(request) {
    const { files } = await build("big", { ...request, options });
    expect(files.length).toBeGreaterThan(1);
    for (const { content, bytes, ...sums } of files) {
      expect(bytes).toBeLessThanOrEqual(1_000_000);
      expect(sums).toMatchObject({ sha256: sha256(content), md5: md5(content) });
    }
    return files;
  }

  test("is split into CSV files that each have the header", async () => {
    const files = await partsOf({ preset: "tiktok", idType: "email" });
    const parts = files.map(({ content }) => linesOf(content));
    expect(parts.map((lines) => lines.shift())).toEqual(files.map(() => "Email_SHA256"));
    expect(parts.map(({ length }) => length)).toEqual(files.map(({ lines }) => lines));
    expect(parts.flat().sort()).toEqual(
      devices.map((device) => sha256(`${device}@example.com`)).sort(),
    );
  });

  test("is split into zip files", async () => {
    const files = await partsOf({ preset: "tencent", idType: "oaid" });
    const texts = await Promise.all(files.map(({ content }) => unzip(content)));
    expect(texts.flatMap(linesOf).sort()).toEqual(digests);
  });

  test("is split into zipped protobuf messages of at most 10,000 IDs", async () => {
    const files = await partsOf({ preset: "oceanengine", idType: "oaid" });
    const texts = await Promise.all(files.map(({ content }) => unzip(content)));
    const lists = texts.flatMap(linesOf).map(itemsOfLine);
    expect(Math.max(...lists.map(({ length }) => length))).toBe(10_000);
    expect(new Set(lists.flat().map(({ dataType }) => dataType))).toEqual(new Set([8]));
    expect(lists.flatMap((list) => list.map(({ id }) => id)).sort()).toEqual(digests);
  });
});

describe("tag columns", () => {
  const columns = ["=note", "spend", "born", "vip", "likes", "traits"];

  beforeAll(async () => {
    await importCsv(
      server.stores,
      `id,group,=note,spend,born,vip,likes
+t1,table,"=SUM(A1,""x"")",-2.5,1969-07-20,yes,tea|茶
t2,table,@home,10,,no,
t3,table,"two
lines",,2024-02-29,,-x`,
      { multi: ["likes"] },
    );
    const has = (tag) => ({ value: tag, rule: { version: 1, root: { type: "has", tag } } });
    const definition = { match: "all", values: [has("born"), has("vip")] };
    await api.tags.create.mutate({ key: "traits", definition });
  });

  test("in CSV, nothing starts like a formula but a negative number", async () => {
    const { files } = await build("table", { preset: "csv", columns });
    const [header, ...rows] = parse(files[0].content, { bom: true });
    expect(header).toEqual(["user", "'=note", ...columns.slice(1)]);
    expect(rows.sort()).toEqual([
      ["'+t1", '\'=SUM(A1,"x")', "-2.5", "1969-07-20", "yes", "tea|茶", "born|vip"],
      ["t2", "'@home", "10", "", "no", "", "vip"],
      ["t3", "two\nlines", "", "2024-02-29", "", "'-x", "born"],
    ]);
  });

  test("in Parquet, values keep their types and their text", async () => {
    const { files } = await build("table", { preset: "parquet", columns });
    const rows = await parquetReadObjects({ file: new Uint8Array(files[0].content).buffer });
    expect(Object.keys(rows[0])).toEqual(["user", ...columns]);
    expect(rows.map(Object.values).sort()).toEqual([
      ["+t1", '=SUM(A1,"x")', -2.5, new Date("1969-07-20"), true, ["tea", "茶"], ["born", "vip"]],
      ["t2", "@home", 10, null, false, [], ["vip"]],
      ["t3", "two\nlines", null, new Date("2024-02-29"), null, ["-x"], ["born"]],
    ]);
  });
});

test("Parquet rounds no number", async () => {
  const columns = {
    short: ["0.1", "-123456789012.345"],
    long: ["1234567890123456789", "-9007199254740993"],
    huge: ["98765432109876543210", "1"],
    fine: ["0.12345678901234567891", "12"],
  };
  const keys = Object.keys(columns);
  const rows = [0, 1].map((row) => [`n${row}`, ...keys.map((key) => columns[key][row])].join());
  await importCsv(server.stores, [["id", ...keys].join(), ...rows].join("\n"), {
    kinds: keys.map((column) => ({ column, kind: "number" })),
  });
  const rule = { version: 1, root: { type: "has", tag: "long" } };
  await api.audiences.save.mutate({ name: "Numbers", rule });
  const { files } = await packageLines(server.stores, {
    audience: "Numbers",
    preset: "parquet",
    columns: keys,
  });

  const path = join(server.stores.settings.dataDirectory, "files", files[0].key);
  const duck = await (await DuckDBInstance.create()).connect();
  const result = await duck.runAndReadAll(
    "SELECT COLUMNS(*)::VARCHAR FROM read_parquet($1) ORDER BY 1",
    [path],
  );
  expect(result.getColumnsObject()).toEqual({
    ...columns,
    user: ["n0", "n1"],
    fine: [columns.fine[0], `12.${"0".repeat(20)}`],
  });
});
