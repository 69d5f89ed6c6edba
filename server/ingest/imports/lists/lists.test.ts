import { createHash } from "node:crypto";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { collect } from "#main/boot/collect";
import { sql } from "#platform/warehouse/sql";
import { startTestServer } from "#testing/server";
import { importCsv, resultOf } from "#testing/stores";

const digest = (algorithm, text) => createHash(algorithm).update(text).digest("hex");
const HEX_ID = digest("md5", "a user whose ID looks like a digest");
const users = [
  ...Array.from({ length: 40 }, (_, n) => `u${n}`),
  "007",
  "7",
  "auth0|17",
  "auth0|18",
  "a,b",
  "it's",
  "用户甲",
  "id",
  HEX_ID,
].map((id, n) => ({
  id,
  city: n % 2 ? "Lyon" : "Porto",
  email: n < 2 ? "Shared@Example.com" : `Person${n}@Example.com`,
  phone: `+86138001380${String(n).padStart(2, "0")}`,
  idfa: `abcdef00-0000-0000-0000-0000000000${String(n).padStart(2, "0")}`,
}));

let server;
let lists = 0;

beforeAll(async () => {
  server = await startTestServer({ bucketShift: 3 });
  const rows = users.map((user) => `"${Object.values(user).join('","')}"`);
  await importCsv(server.stores, ["id,city,email,phone,idfa", ...rows].join("\n"), {
    identifiers: ["email", "phone", "idfa"].map((type) => ({ type, column: type })),
  });
});
afterAll(() => server.close());

async function upload(body, options = {}, key = server.adminKey) {
  const response = await fetch(`${server.url}/api/v1/lists/uploads?fileName=list.csv`, {
    method: "POST",
    headers: { authorization: `Bearer ${key}` },
    body,
  });
  const input = { uploadId: (await response.json()).id, name: `List ${++lists}`, ...options };
  return resultOf(server.stores, await server.trpcWith(key).lists.import.mutate(input));
}

async function exported(audience, options = {}) {
  const started = await server.trpc.packages.create.mutate({ audience, ...options });
  await resultOf(server.stores, started);
  return (await server.rest("GET", `/packages/${started.id}/file`)).text();
}
const membersOf = async (audience) => (await exported(audience)).split("\n").slice(0, -1).sort();

describe("matching", () => {
  test.each([
    ["no header, blanks and repeats", "u1\r\n\r\n u2 \r\nu1\r\nnobody9", {}, 4, 3, ["u1", "u2"]],
    ["old Mac line ends", "u1\ru2\r", {}, 2, 2, ["u1", "u2"]],
    ["a heading", '\uFEFFUser ID\n"u1"\n007\nU2\n', {}, 3, 2, ["007", "u1"]],
    ["digits that an export guarded", '="007"\nu1\n"=""007"""\n', {}, 3, 3, ["007", "u1"]],
    ["an unmatched first line", "nobody9\nu3\n", {}, 2, 1, ["u3"]],
    ["a first line that is a user's ID", "id\nu3\n", {}, 2, 2, ["id", "u3"]],
    ["IDs that split evenly", "auth0|17\nauth0|18\n", {}, 2, 2, ["auth0|17", "auth0|18"]],
    ["a table", 'note;user_id\n"x;\ny";u4\nz;\n', {}, 2, 1, ["u4"]],
    ["a named column", "a,b\nu1,u5\nu2,u6\n", { id: "B" }, 2, 2, ["u5", "u6"]],
    ["a table with no header", "x,u5\ny,u6\n", { columns: ["a", "id"] }, 2, 2, ["u5", "u6"]],
    ["an ID shaped like a digest", `${HEX_ID}\n${digest("md5", "u9")}`, {}, 2, 2, [HEX_ID, "u9"]],
    ["such an ID in another case", HEX_ID.toUpperCase(), {}, 1, 0, []],
    [
      "e-mail, raw and hashed, one of them shared",
      [
        "SHARED@example.com",
        digest("md5", "person5@example.com").toUpperCase(),
        digest("sha256", "person6@example.com"),
        digest("sha256", "Person7@Example.com"),
      ].join("\n"),
      { idType: "email" },
      4,
      3,
      ["u0", "u1", "u5", "u6"],
    ],
    [
      "phones in any spelling",
      `手机号\n138 0013 8003\n+86 138-0013-8004\n${digest("sha256", "+8613800138005")}\n${digest("md5", "")}`,
      { idType: "phone", country: "cn" },
      4,
      3,
      ["u3", "u4", "u5"],
    ],
    [
      "IDFA, which is hashed in upper case",
      `${users[8].idfa}\n${digest("md5", users[30].idfa.toUpperCase())}`,
      { idType: "IDFA" },
      2,
      2,
      ["u30", "u8"],
    ],
  ])("%s", async (_name, content, options, rows, matched, members) => {
    const result = await upload(content, options);
    expect(result).toMatchObject({ rows, matched, unmatched: rows - matched });
    expect(result.count).toBe(members.length);
    expect(await membersOf(result.id)).toEqual(members.toSorted());
  });

  test("an export imports again, raw or hashed", async () => {
    const rule = { version: 1, root: { type: "all" } };
    await server.trpc.audiences.save.mutate({ name: "All", rule });
    for (const { hash, idType } of [{}, { hash: "sha256" }, { hash: "md5", idType: "phone" }]) {
      const result = await upload(await exported("All", { hash, idType }), { idType });
      expect(result).toMatchObject({ count: users.length, unmatched: 0, warnings: [] });
    }
  });

  test.each([
    ["x,y\n1,2\n3,4\n", {}, /several columns: x, y/],
    ["id,user_id\nu1,u2\n", {}, /several columns/],
    ["user_id\n", {}, /no entries/],
    [Buffer.from([0x75, 0x31, 0x0a, 0xd3, 0xc3]), {}, /utf-8/i],
    ["x", { idType: "gaid" }, /No user has an identifier/],
  ])("refuses %j and saves nothing", async (content, options, cause) => {
    await expect(upload(content, { ...options, name: "Refused" })).rejects.toThrow(cause);
    expect((await server.rest("GET", "/audiences/Refused")).status).toBe(404);
  });

  test("unmatched entries are for their uploader, and stay text in a spreadsheet", async () => {
    const [own, other] = await Promise.all([1, 2].map(() => server.keyWith(["audiences:write"])));
    const { id } = await upload("user_id\nu1\n\n=1+1\n+33 6 12\nx'); --", {}, own);
    const get = (key) =>
      server.rest("GET", `/audiences/${id}/versions/1/unmatched`, undefined, { key });
    expect(await (await get(own)).text()).toBe(`row,entry\n4,"'=1+1"\n5,"+33 6 12"\n6,"x'); --"\n`);
    expect([(await get(other)).status, (await get(server.adminKey)).status]).toEqual([403, 200]);
  });
});

describe("a list is an audience", () => {
  const name = "Fair";

  test("append or replace must be chosen, and appends that race all count", async () => {
    await upload("u1\nu2", { name });
    await expect(upload("u3", { name })).rejects.toThrow(/append/);
    await Promise.all(["u2\nu3", "u20", "u33"].map((ids) => upload(ids, { name, mode: "append" })));
    expect(await membersOf(name)).toEqual(["u1", "u2", "u20", "u3", "u33"]);
    await expect(upload("u9", { name, mode: "replace", expectedVersion: 1 })).rejects.toThrow(
      /Nothing was overwritten/,
    );
    await upload("u3\nu4", { name, mode: "replace" });
    expect(
      await server.trpc.audiences.movement.query({ audience: name, from: 4, version: 5 }),
    ).toEqual({
      joined: 1,
      left: 4,
      stayed: 1,
    });
    await expect(upload("u1", { name: "All", mode: "append" })).rejects.toThrow(/by a rule/);
  });

  test("a list keeps its type, and a replacement that matches nobody changes nothing", async () => {
    const mails = { name: "Mails", mode: "replace" };
    await upload("person5@example.com", { name: "Mails", idType: "email" });
    await upload("u9", { ...mails, mode: "append", idType: "user" });
    expect(await upload("person6@example.com", mails)).toMatchObject({ version: 3, count: 1 });
    for (const idType of [undefined, "user"]) {
      await expect(upload("nobody@example.com", { ...mails, idType })).rejects.toMatchObject({
        code: "list.emptyReplacement",
      });
    }
    expect(await membersOf("Mails")).toEqual(["u6"]);
  });

  test("rules and TGI use it", async () => {
    const root = { type: "not", id: "rest", child: { type: "audience", audience: name } };
    const estimate = await server.rest("POST", "/estimate", { rule: { version: 1, root } });
    expect((await estimate.json()).count).toBe(users.length - 2);
    const report = await server.trpc.reports.tgi.query({ audiences: [name], tags: ["city"] });
    expect(report.rows.map(({ count }) => count)).toEqual([1, 1]);
  });

  test("the collector spares what can be restored, and frees what the last user leaves", async () => {
    const { db, warehouse } = server.stores;
    const { audiences } = server.trpc;
    const collectLater = () => collect(server.stores, new Date(Date.now() + 3_600_000));
    const versions = await db.audienceVersion.findMany({ where: { name } });
    const storedSets = async () => {
      const rows = await warehouse.rowsOfEveryShard(sql`SELECT DISTINCT version FROM bitmaps`);
      return versions.filter(({ membersId }) => rows.some((row) => row.version === membersId))
        .length;
    };

    await collectLater();
    await audiences.restore.mutate({ audience: name, version: 1 });
    expect(await membersOf(name)).toEqual(["u1", "u2"]);
    expect(await storedSets()).toBe(5);

    await audiences.duplicate.mutate({ audience: name, name: "Copy" });
    await audiences.delete.mutate({ audience: name });
    await collectLater();
    expect(await storedSets()).toBe(1);
    expect(await membersOf("Copy")).toEqual(["u1", "u2"]);

    await audiences.delete.mutate({ audience: "Copy" });
    await collectLater();
    expect(await storedSets()).toBe(0);
  });
});
