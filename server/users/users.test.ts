import { hash } from "node:crypto";
import { afterAll, beforeAll, expect, test } from "vitest";
import { systemActor } from "../auth/actor";
import { toJson } from "../db/json";
import { startTestServer } from "../testing/server";
import { importCsv } from "../testing/stores";
import { sql } from "../warehouse/sql";
import { editWorkspace } from "../workspace/settings";
import { maskIdentifier } from "./mask";

const ODD_ID = "a/b?c=%20 #北京'\\";
const IDFA = "6D92078A-8246-4BA4-AE5B-76104861E7DC";
const ZEROS = "00000000-0000-0000-0000-000000000000";
const identifiers = ["email", "phone", "idfa"].map((type) => ({ type, column: type }));

let server;

beforeAll(async () => {
  server = await startTestServer({ bucketShift: 4 });
  await editWorkspace(server.stores, systemActor, { defaultCountry: "CN" });
  const rows = [
    "id,city,email,phone,idfa",
    `007,Lyon,Annabel@Example.com,138 0013 8000,${IDFA.toLowerCase()}`,
    "007,Lyon,second@example.com,,",
    `7,Porto,old@example.com,,${ZEROS}`,
    ...Array.from({ length: 120 }, (_, index) => `crowd${index},,office@example.com,,`),
    `${ODD_ID},Accra,annabel@example.com,,`,
    "search,Lyon,007,,",
  ];
  await importCsv(server.stores, rows.join("\n"), { identifiers });
  await importCsv(server.stores, "id,email\n7,new@example.com\ncrowd0,\n", {
    identifiers: identifiers.slice(0, 1),
  });
});
afterAll(() => server.close());

const search = (text, type?) => server.trpc.users.search.query({ text, type });
const idsOf = async (text, type?) => (await search(text, type)).users.map(({ id }) => id).sort();
const read = (id, options?) =>
  server.rest("GET", `/users/${encodeURIComponent(id)}`, undefined, options);

test.each([
  [" 007 ", ["007"], "user", "raw"],
  [hash("sha256", "7"), ["7"], "user", "sha256"],
  ["ANNABEL@example.com", ["007", ODD_ID], "email", "raw"],
  ["second@example.com", ["007"], "email", "raw"],
  [hash("md5", "annabel@example.com").toUpperCase(), ["007", ODD_ID], "email", "md5"],
  ["13800138000", ["007"], "phone", "raw"],
  [hash("sha256", "+8613800138000"), ["007"], "phone", "sha256"],
  [IDFA, ["007"], "idfa", "raw"],
  [hash("md5", IDFA), ["007"], "idfa", "md5"],
  ["new@example.com", ["7"], "email", "raw"],
])("%s finds %j", async (text, ids, type, form) => {
  const { users } = await search(text);
  expect(users.map(({ id }) => id).sort()).toEqual(ids);
  expect(users.map(({ matches }) => matches)).toEqual(ids.map(() => [{ type, form }]));
  expect(await idsOf(text, type)).toEqual(ids);
});

test.each(["old@example.com", ZEROS, hash("md5", ""), "CROWD1", " ", "\ud800", "\0"])(
  "%j finds nobody",
  async (text) => expect(await idsOf(text)).toEqual([]),
);

test("an exact user ID ends the search unless all types are asked for", async () => {
  expect(await search("007")).toMatchObject({ searched: ["user"] });
  expect(await idsOf("007", "all")).toEqual(["007", "search"]);
  expect(await idsOf("007", "phone")).toEqual([]);
  await expect(search("007", "fax")).rejects.toThrow("not an identifier type");
});

test("a widely shared identifier gives its first hundred users, and says there are more", async () => {
  const { users, more } = await search("office@example.com");
  expect([users.length, more]).toEqual([100, true]);
  expect(users.map(({ id }) => id)).not.toContain("crowd0");
});

test.each([ODD_ID, "search", "007"])("the ID %s travels in a path", async (id) => {
  expect(await (await read(id)).json()).toMatchObject({ id, tags: [{ key: "city" }] });
});

test("a code that was never published is nobody's", async () => {
  await server.stores.warehouse.home.run(
    sql`INSERT INTO dictionary SELECT xxh3(id), arrayJoin(['ghost', '7']) AS id, 5000 + length(id)`,
  );
  expect((await read("ghost")).status).toBe(404);
  expect(await idsOf(hash("md5", "ghost"))).toEqual([]);
  expect((await (await read("7")).json()).tags).toMatchObject([{ values: ["Porto"] }]);
});

test("identifiers are whole only with identifiers:read", async () => {
  const valuesOf = async (options?) => {
    const profile = await (await read("007", options)).json();
    return Object.fromEntries(profile.identifiers.map(({ type, values }) => [type, values]));
  };
  expect(await valuesOf()).toEqual({
    email: ["Annabel@Example.com", "second@example.com"],
    phone: ["138 0013 8000"],
    idfa: [IDFA.toLowerCase()],
  });
  expect(await valuesOf({ key: await server.keyWith(["users:read"]) })).toEqual({
    email: ["A••••@Example.com", "s••••@example.com"],
    phone: ["••••000"],
    idfa: ["••••e7dc"],
  });
  expect(["abc", "a@b.c"].map(maskIdentifier)).toEqual(["••••", "••••@b.c"]);
  expect((await (await read("crowd0")).json()).identifiers).toEqual([]);
});

test("look-ups are audited, without the identifier", async () => {
  const root = { type: "tag", tag: "city", in: ["Lyon"] };
  await server.trpc.audiences.save.mutate({ name: "Lyon/Rhône", rule: { version: 1, root } });
  await search("second@example.com");
  await read("007");
  const explained = await server.rest("GET", "/users/7/audiences/Lyon%2FRh%C3%B4ne");
  expect(await explained.json()).toMatchObject({ member: false, nodes: [{ node: root }] });

  const entries = await server.stores.db.auditEntry.findMany({ orderBy: { id: "desc" }, take: 3 });
  expect(entries).toMatchObject([
    { action: "user.explain", subjectId: "7", after: { audience: "Lyon/Rhône" } },
    { action: "user.view", subjectId: "007", after: { masked: false } },
    { action: "user.search", after: { found: ["007"] } },
  ]);
  expect(JSON.stringify(toJson(entries))).not.toContain("second@");
});
