// Several types of ID on one row, against rows that are worked out in plain JavaScript.
import { hash } from "node:crypto";
import { parse } from "csv-parse/sync";
import { parquetReadObjects } from "hyparquet";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { sql } from "#platform/warehouse/sql";
import { formatSchema } from "#shared/packages";
import { packageLines } from "#testing/packages";
import { startTestServer } from "#testing/server";
import { importCsv, resultOf } from "#testing/stores";
import { lineOfCells } from "./files/row-cells";
import { idsOfLine } from "./id-rows";
import { storedLines } from "./lines";

const IDFA = "ff1999cd-7177-4937-a474-74937a102630";
const GAID = "5f3a2b18-9c4d-4e7f-b8e2-17d3a1e69b25";
const ODD_ID = '=odd,"%09%25';
const mail = (name) => `${name}@example.com`;
const phone = (last) => `+1650555120${last}`;
const USERS = [
  { user: "both", email: [mail("both")], phone: [phone(0)], idfa: [IDFA], gaid: [GAID] },
  { user: "many", email: ["m1", "m2", "m3"].map(mail), phone: [phone(1), phone(2)] },
  { user: "twin1", email: [mail("twin")], phone: [phone(3)] },
  { user: "twin2", email: [mail("twin")], phone: [phone(3)] },
  { user: "mailOnly", email: [mail("both")] },
  { user: "phoneOnly", phone: [phone(4)], idfa: ["00000000-0000-0000-0000-000000000000"] },
  { user: "neither" },
  { user: "leaver", email: [mail("leaver")], phone: [phone(5)] },
  { user: "partner", email: [mail("partner")], phone: [phone(6)] },
  { user: ODD_ID, email: [mail("odd")] },
  { user: "outsider", email: [mail("m2")], phone: [phone(6)] },
];
const MEMBERS = USERS.filter(({ user }) => user !== "outsider");

const sha256 = (text) => hash("sha256", text);
const plain = (text) => text;
/** A column is a type, and how an ID of it is written. */
const GOOGLE = [
  ["email", sha256],
  ["phone", sha256],
];
const TABLE = [
  ["email", plain],
  ["phone", plain],
  ["user", plain],
];
const CONTACT = { idType: "email", moreIds: [{ idType: "phone" }] };
const WITH_USER = { idType: "email", moreIds: [{ idType: "phone" }, { idType: "user" }] };

const idsOf = (person, [type, write]) =>
  [person[type] ?? []]
    .flat()
    .filter((id) => !id.startsWith("0000"))
    .map(write)
    .sort();
const heldBy = (people, column) => people.flatMap((person) => idsOf(person, column));
const distinct = (rows) =>
  [...new Map(rows.map((row) => [JSON.stringify(row), row])).values()].sort();

function rowsOf(person, columns, barred = []) {
  const lists = columns.map((column) =>
    idsOf(person, column).filter((id) => !heldBy(barred, column).includes(id)),
  );
  const length = Math.max(...lists.map((list) => list.length));
  return Array.from({ length }, (_, row) => lists.map((list) => list[row] ?? list.at(-1) ?? ""));
}
const built = (columns, barred = []) =>
  distinct(MEMBERS.flatMap((person) => rowsOf(person, columns, barred)));

function blanked(rows, columns, barred) {
  return rows
    .map((row) => row.map((id, place) => (heldBy(barred, columns[place]).includes(id) ? "" : id)))
    .filter(
      (row) => row.some(Boolean) && columns.every(([type], at) => type !== "user" || row[at]),
    );
}

let server;
let api;
const finish = async (starting) => resultOf(server.stores, await starting);
const build = (request) => packageLines(server.stores, { audience: "Members", ...request });
const download = async (url) => Buffer.from(await (await fetch(url)).arrayBuffer());

async function read(content, preset) {
  if (preset === "parquet") {
    const rows = await parquetReadObjects({ file: new Uint8Array(content).buffer });
    const cells = rows.map((row) => Object.values(row).map((cell) => cell ?? ""));
    return { header: Object.keys(rows[0]), rows: cells.sort() };
  }
  const [header, ...rows] = parse(content, { bom: true });
  const unguarded = (cell) => (preset === "csv" ? cell.replace(/^'/, "") : cell);
  return { header, rows: rows.map((row) => row.map(unguarded)).sort() };
}

function load(people) {
  const types = ["email", "phone", "idfa", "gaid"];
  const rows = people.map((person) =>
    [person.user, `of ${person.user}`, ...types.map((type) => (person[type] ?? []).join("|"))]
      .map((cell) => `"${cell.replaceAll('"', '""')}"`)
      .join(),
  );
  return importCsv(server.stores, [`id,note,${types}`, ...rows].join("\n"), {
    identifiers: types.map((type) => ({ type, column: type })),
    multi: ["email", "phone"],
  });
}

beforeAll(async () => {
  server = await startTestServer({ bucketShift: 2 });
  api = server.trpc;
  await load(USERS);
  const root = { type: "tag", tag: "note", in: MEMBERS.map(({ user }) => `of ${user}`) };
  await api.audiences.save.mutate({ name: "Members", rule: { version: 1, root } });
});
afterAll(() => server.close());

const digits = (number) => sha256(number.slice(1));
test.each([
  ["google", CONTACT, "Email,Phone", GOOGLE],
  [
    "meta",
    { idType: "email", moreIds: ["phone", "idfa", "gaid", "user"].map((idType) => ({ idType })) },
    "email,phone,madid,madid,extern_id",
    [
      ["email", sha256],
      ["phone", digits],
      ["idfa", plain],
      ["gaid", plain],
      ["user", plain],
    ],
  ],
  [
    "tiktok",
    {
      idType: "phone",
      moreIds: [
        { idType: "email", hash: "none" },
        { idType: "idfa", hash: "md5" },
      ],
    },
    "Phone_SHA256,Email,MAID_MD5",
    [
      ["phone", digits],
      ["email", plain],
      ["idfa", (id) => hash("md5", id)],
    ],
  ],
  ["csv", WITH_USER, "email,phone,user", TABLE],
  ["parquet", WITH_USER, "email,phone,user", TABLE],
])("%s has a column for each type", async (preset, request, header, columns) => {
  const { files, figures } = await build({ preset, ...request });
  const rows = built(columns);
  expect(await read(files[0].content, preset)).toEqual({ header: header.split(","), rows });
  const withoutId = MEMBERS.filter((person) => rowsOf(person, columns).length === 0).length;
  expect(figures).toMatchObject({ withoutId, lines: rows.length });
});

test.each([
  [{ preset: "text", ...CONTACT }, "preset.oneIdOnly"],
  [{ preset: "tencent", idType: "phone", moreIds: [{ idType: "idfa" }] }, "preset.oneIdOnly"],
  [{ preset: "google", ...WITH_USER }, "preset.notOnOneRow"],
  [{ preset: "google", idType: "idfa", moreIds: [{ idType: "email" }] }, "preset.notOnOneRow"],
  [
    { preset: "csv", idType: "email", moreIds: [{ idType: "EMAIL", hash: "md5" }] },
    "package.typeTwice",
  ],
  [{ preset: "meta", moreIds: [{ idType: "phone", hash: "none" }] }, "preset.noSuchHash"],
  [{ preset: "csv", moreIds: [{ idType: "imei" }] }, "package.noIdentifiers"],
])("%j is refused", async (request, code) => {
  await expect(build(request)).rejects.toMatchObject({ code });
});

test("a further ID that is raw takes the scope for raw identifiers", async () => {
  const key = await server.keyWith(["packages:write"]);
  const body = { audience: "Members", preset: "csv", moreIds: [{ idType: "phone" }] };
  expect((await server.rest("POST", "/packages", body, { key })).status).toBe(403);
});

test("no ID's text can break a stored line", async () => {
  const texts = ["a\tb", "", "%09%25\t%"];
  const format = formatSchema.parse({
    preset: "csv",
    idType: "user",
    hash: null,
    moreIds: ["email", "phone"].map((idType) => ({ idType, hash: null })),
    columns: [],
    options: {},
  });
  const ids = idsOfLine(format, lineOfCells(texts.map((text) => sql`${text}`)));
  expect(await server.stores.warehouse.home.row(sql`SELECT ${ids} AS ids`)).toEqual({ ids: texts });
});

describe("opt-outs after the build", () => {
  const barred = USERS.filter(({ user }) => ["leaver", "outsider"].includes(user));
  const tables = {};
  let latest;
  let changes;

  const rowsAt = async (url, preset) => (await read(await download(url), preset)).rows;
  const pullChanges = async () => {
    const { add, remove } = await (await fetch(changes.changesUrl)).json();
    return { add: await rowsAt(add.files[0].url), remove: await rowsAt(remove.files[0].url) };
  };

  beforeAll(async () => {
    const outputs = [{ preset: "google", ...CONTACT }];
    await finish(api.deliveries.create.mutate({ name: "Feed", audience: "Members", outputs }));
    const [{ id }] = (await api.deliveries.get.query({ id: "Feed" })).outputs;
    latest = await api.links.toLatest.mutate({ id });
    changes = await api.links.toLatest.mutate({ id });
    expect(await pullChanges()).toEqual({ add: built(GOOGLE), remove: [] });
    for (const [preset, request] of [
      ["csv", { ...CONTACT, columns: ["note"] }],
      ["parquet", WITH_USER],
    ]) {
      const { id: packageId } = await build({ preset, ...request });
      tables[preset] = await (await server.rest("POST", `/packages/${packageId}/links`, {})).json();
    }
    await finish(api.privacy.suppress.mutate({ ids: barred.map(({ user }) => user) }));
  });

  test("blank their IDs in a link's file, and leave the rest of each row", async () => {
    expect(await rowsAt(latest.url)).toEqual(distinct(blanked(built(GOOGLE), GOOGLE, barred)));
    const { linesId } = await server.stores.db.trim.findFirstOrThrow();
    const withoutCodes = sql`${storedLines(linesId)} WHERE empty(codes)`;
    expect(await server.stores.warehouse.home.countRows(withoutCodes)).toBe(0);
  });

  test("leave untouched rows out of the changes, unless a removal could take them along", async () => {
    const before = built(GOOGLE);
    const after = distinct(blanked(before, GOOGLE, barred));
    const less = (rows, others) => rows.filter((row) => !others.map(String).includes(String(row)));
    const remove = less(before, after);
    const overlapping = after.filter((row) => row.some((id) => id && remove.flat().includes(id)));
    const add = distinct([...less(after, before), ...overlapping]);
    expect(add.length).toBeLessThan(after.length);
    expect(await pullChanges()).toEqual({ add, remove });
  });

  test("take a row with its user ID, and keep tags beside the right rows", async () => {
    expect(await rowsAt(tables.parquet.url, "parquet")).toEqual(
      distinct(blanked(built(TABLE), TABLE, barred)),
    );
    const contact = TABLE.slice(0, 2);
    const noted = MEMBERS.flatMap((person) =>
      blanked(rowsOf(person, contact), contact, barred).map((row) => [...row, `of ${person.user}`]),
    );
    expect(await rowsAt(tables.csv.url, "csv")).toEqual(distinct(noted));
  });

  test("are withheld from a new package", async () => {
    const { files, figures } = await build({ preset: "google", ...CONTACT });
    expect((await read(files[0].content)).rows).toEqual(built(GOOGLE, barred));
    expect(figures).toMatchObject({ members: 10, suppressed: 1, withoutId: 1, withheld: 2 });
  });

  test("are noticed when a suppressed user gains only a further ID of a member", async () => {
    const moved = { ...barred[0], phone: [phone(5), phone(0)] };
    await load([moved]);
    expect(await rowsAt(latest.url)).toEqual(
      distinct(blanked(built(GOOGLE), GOOGLE, [...barred, moved])),
    );
  });
});
