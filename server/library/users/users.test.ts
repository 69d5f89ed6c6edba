import { hash } from "node:crypto";
import { Readable } from "node:stream";
import { afterAll, beforeAll, expect, test } from "vitest";
import { editWorkspace } from "#admin/workspace/settings";
import { systemActor } from "#kernel/actor/actor";
import { maskIdentifier } from "#kernel/masking/mask";
import { storeUpload } from "#kernel/uploads/uploads";
import { toJson } from "#platform/db/json";
import { sql } from "#platform/warehouse/sql";
import { startTestServer } from "#testing/server";
import { importCsv, resultOf } from "#testing/stores";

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
  expect((await (await read("7")).json()).tags).toMatchObject([{ values: [{ value: "Porto" }] }]);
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

test("labels, merges and derived tags are applied, and restricted tags left out", async () => {
  const { tags, audiences } = server.trpc;
  const ruleOf = (tag, value) => ({ version: 1, root: { type: "tag", tag, in: [value] } });
  await importCsv(server.stores, "id,income\n007,high\n7,low\n");
  await tags.editValues.mutate({
    key: "city",
    merge: [{ into: "Europe", values: ["lyon", "Porto"] }],
    labels: [{ value: "europe", label: "In Europe" }],
    confirm: true,
  });
  const values = [
    { value: "Top", rule: ruleOf("income", "high") },
    { value: "Rest", rule: { version: 1, root: { type: "all" } } },
  ];
  await tags.create.mutate({
    key: "tier",
    name: "Tier",
    definition: { type: "rules", match: "first", values },
  });
  await audiences.save.mutate({ name: "Top tier", rule: ruleOf("tier", "Top") });
  await tags.update.mutate({ key: "income", restricted: true });

  async function summary(id, options?) {
    const profile = await (await read(id, options)).json();
    return {
      ...Object.fromEntries(profile.tags.map(({ key, values }) => [key, values])),
      audiences: profile.audiences.map(({ name }) => name),
      undecided: profile.undecided,
    };
  }
  const open = {
    city: [{ value: "Europe", label: "In Europe" }],
    audiences: ["Lyon/Rhône"],
    undecided: [],
  };
  expect(await summary("007")).toEqual({
    ...open,
    income: [{ value: "high" }],
    tier: [{ value: "Top" }],
    audiences: ["Lyon/Rhône", "Top tier"],
  });
  expect(await summary("7")).toEqual({
    ...open,
    income: [{ value: "low" }],
    tier: [{ value: "Rest" }],
  });

  const limited = { key: await server.keyWith(["users:read", "audit:read"]) };
  const explain = (options?) =>
    server.rest("GET", "/users/007/audiences/Top tier", undefined, options);
  expect(await summary("007", limited)).toEqual(open);
  expect([(await explain()).status, (await explain(limited)).status]).toEqual([200, 404]);
  const log = await server.rest("GET", "/audit?search=Top tier", undefined, limited);
  expect((await log.json()).entries).toEqual([]);
});

test("a fixed list is explained by being on it, and a rule by the nodes that decide", async () => {
  const upload = await storeUpload(server.stores, "list.txt", Readable.from([Buffer.from("7\n")]));
  await resultOf(
    server.stores,
    await server.trpc.lists.import.mutate({ uploadId: upload.id, name: "Listed" }),
  );
  const listed = { type: "audience", audience: "Listed", id: "listed" };
  const children = [
    { type: "has", tag: "city", id: "city" },
    { type: "not", child: listed, id: "not" },
    { type: "tag", tag: "city", in: ["Accra"], id: "accra" },
  ];
  const root = { type: "atLeast", count: 2, children, id: "root" };
  await server.trpc.audiences.save.mutate({ name: "Two of three", rule: { version: 1, root } });

  async function reasons(id, audience) {
    const { member, nodes } = await server.trpc.users.explain.query({ id, audience });
    return [member, ...nodes.flatMap(({ node, decisive }) => (decisive ? node.id : []))];
  }
  expect(await reasons("7", "Listed")).toEqual([true]);
  expect(await reasons("007", "Listed")).toEqual([false]);
  expect(await reasons("7", "Two of three")).toEqual([false, "root", "not", "listed", "accra"]);
  expect(await reasons("007", "Two of three")).toEqual([true, "root", "city", "not", "listed"]);
});
