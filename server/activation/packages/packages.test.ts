import { hash } from "node:crypto";
import { afterAll, beforeAll, expect, test } from "vitest";
import { measureReach, sampleMembers } from "#engine/counts/members";
import { systemActor } from "#kernel/actor/actor";
import { saveAudience } from "#library/audiences/save";
import { collect } from "#main/boot/collect";
import { packageLines } from "#testing/packages";
import { startTestServer } from "#testing/server";
import { importCsv } from "#testing/stores";

const IDFA = "ff1999cd-7177-4937-a474-74937a102630";
const USERS = `id,wanted,idfa,email,phone
a,yes,${IDFA},Mary@Example.com|second@example.com,138 0013 8000
b,yes,00000000-0000-0000-0000-000000000000,mary@example.com,+1 (650) 555-1212
c,yes,,,call me
d,no,aaaaaaaa-7177-4937-a474-74937a102630,other@example.com,+8613900139000
e,yes,NULL,,+8613800138000
`;
const rule = { version: 1, root: { type: "tag", tag: "wanted", in: ["yes"] } };
let server;
let stores;

beforeAll(async () => {
  server = await startTestServer({ bucketShift: 2 });
  stores = server.stores;
  const identifiers = ["idfa", "email", "phone"].map((type) => ({ type, column: type }));
  await importCsv(stores, USERS, { identifiers, multi: ["email"], country: "cn" });
  await saveAudience(stores, systemActor, { name: "Wanted", rule });
});
afterAll(() => server.close());

const build = (request) => packageLines(stores, { audience: "Wanted", ...request });
const link = async (id, body = {}) =>
  (await server.rest("POST", `/packages/${id}/links`, body)).json();

test.each([
  ["user", undefined, 4, ["a", "b", "c", "e"]],
  ["user", "sha256", 4, ["a", "b", "c", "e"]],
  ["idfa", undefined, 1, [IDFA]],
  ["idfa", "md5", 1, [IDFA.toUpperCase()]],
  ["email", "sha256", 2, ["mary@example.com", "second@example.com"]],
  ["phone", "sha256", 3, ["+8613800138000", "+16505551212"]],
])("%s as %s", async (idType, algorithm, membersWithId, canonical) => {
  const { figures, lines } = await build({ idType, hash: algorithm });
  expect(lines.sort()).toEqual(
    canonical.map((text) => (algorithm ? hash(algorithm, text) : text)).sort(),
  );
  expect(figures).toMatchObject({ members: 4, membersWithId, lines: canonical.length });
});

test("reach and the sample agree with the file", async () => {
  const { identifiers } = await measureReach(stores, rule);
  expect(Object.fromEntries(identifiers.map(({ type, users }) => [type, users]))).toEqual({
    idfa: 1,
    email: 2,
    phone: 4,
  });
  expect(await sampleMembers(stores, rule)).toEqual({ users: ["a", "b", "c", "e"] });
});

test("a link needs no account, counts its pulls, and stops when revoked, expired or deleted", async () => {
  const { id, lines } = await build();
  const [revoked, expired, deleted] = [await link(id), await link(id), await link(id)];
  expect(await (await fetch(revoked.url)).text()).toBe(`${lines.join("\n")}\n`);
  expect((await fetch(revoked.url.replace("/p/", "/p/x"))).status).toBe(404);

  expect(await (await server.rest("DELETE", `/links/${revoked.id}`)).json()).toMatchObject({
    state: "revoked",
    url: null,
    pulls: 1,
  });
  await stores.db.packageLink.update({
    where: { id: expired.id },
    data: { expiresAt: new Date(0) },
  });
  expect([
    (await fetch(revoked.url)).status,
    (await fetch(expired.url)).status,
    (await fetch(deleted.url)).status,
  ]).toEqual([410, 410, 200]);
  await server.rest("DELETE", `/packages/${id}`);
  expect((await fetch(deleted.url)).status).toBe(404);
});

test("a link may ask for a password, and its manifest describes the file", async () => {
  const { id, files } = await build({ preset: "google", idType: "email" });
  const { url, manifestUrl, password } = await link(id, { userName: "google" });
  const signedIn = (secret) => ({
    headers: { authorization: `Basic ${btoa(`google:${secret}`)}` },
  });
  expect(url).toMatch(/\.csv$/);
  for (const response of [await fetch(url), await fetch(manifestUrl, signedIn("guess"))]) {
    expect([response.status, response.headers.get("www-authenticate")]).toEqual([
      401,
      expect.stringMatching(/^Basic/),
    ]);
  }
  const manifest = await (await fetch(manifestUrl, signedIn(password))).json();
  const content = await (await fetch(manifest.files[0].url, signedIn(password))).text();
  expect(content).toBe(String(files[0].content));
  expect(manifest).toMatchObject({
    members: 4,
    lines: 2,
    files: [{ bytes: content.length, sha256: hash("sha256", content) }],
  });
});

test("HEAD, ETag and Range work, and ranges add up to a complete pull", async () => {
  const { id, files } = await build({ hash: "md5" });
  const content = String(files[0].content);
  const { url, id: linkId } = await link(id);
  const get = async (headers) => {
    const response = await fetch(url, { headers });
    return [response.status, await response.text()];
  };
  const completedAt = async () =>
    (await server.trpc.packages.get.query({ id })).links[0].completedAt;

  const { headers } = await fetch(url, { method: "HEAD" });
  expect(Number(headers.get("content-length"))).toBe(content.length);
  expect(await get({ "if-none-match": headers.get("etag") })).toEqual([304, ""]);
  expect(await get({ range: "bytes=999-" })).toEqual([416, ""]);
  expect(await get({ range: "bytes=-100" })).toEqual([206, content.slice(-100)]);
  expect(await completedAt()).toBeNull();
  expect(await get({ range: "bytes=0-39" })).toEqual([206, content.slice(0, 40)]);
  expect(await completedAt()).not.toBeNull();
  expect(await get({ range: "bytes=5-", "if-range": '"another"' })).toEqual([200, content]);
  const { pulls } = await server.trpc.links.pulls.query({ id: linkId });
  expect(pulls.map(({ start, end }) => [start, end])).toEqual([
    [0, 132],
    [0, 40],
    [32, 132],
  ]);
});

test("memberships are found by user ID or by an identifier in any spelling", async () => {
  const key = await server.keyWith(["memberships:read"]);
  const ask = async (query) =>
    (
      await server.rest("GET", `/memberships/Wanted?${new URLSearchParams(query)}`, undefined, {
        key,
      })
    ).json();
  const answer = (member, users) => ({ member, users, suppressed: false });
  expect(await ask({ id: "a" })).toEqual(answer(true, 1));
  expect(await ask({ id: "d" })).toEqual(answer(false, 1));
  expect(await ask({ id: "stranger" })).toEqual(answer(false, 0));
  expect(await ask({ type: "email", id: " MARY@example.com" })).toEqual(answer(true, 2));
  expect(await ask({ type: "phone", id: "+86 139 0013 9000" })).toEqual(answer(false, 1));
  expect(await ask({ type: "idfa", id: hash("md5", IDFA.toUpperCase()) })).toEqual(answer(true, 1));
  expect((await server.rest("GET", "/users/a", undefined, { key })).status).toBe(403);
});

test("no token is stored in the clear", async () => {
  const token = (await link((await build()).id)).url.split("/").at(-2);
  const stored = [
    await stores.db.packageLink.findMany(),
    await stores.db.job.findMany(),
    await stores.db.auditEntry.findMany(),
  ];
  expect(
    JSON.stringify(stored, (_, value) => (typeof value === "bigint" ? 0 : value)),
  ).not.toContain(token);
});

test("raw identifiers need their own scope on every path", async () => {
  const key = await server.keyWith(["packages:read", "packages:write"]);
  const { id } = await build({ idType: "email" });
  await link(id);
  const status = async (method, path, body) =>
    (await server.rest(method, path, body, { key })).status;
  expect(await status("POST", "/packages", { audience: "Wanted", idType: "email" })).toBe(403);
  expect(await status("POST", `/packages/${id}/links`, {})).toBe(403);
  expect(await status("GET", `/packages/${id}/file`)).toBe(403);
  expect(
    (await (await server.rest("GET", `/packages/${id}`, undefined, { key })).json()).links,
  ).toMatchObject([{ url: null }]);
  expect(
    await status("POST", "/packages", { audience: "Wanted", idType: "email", hash: "md5" }),
  ).toBe(200);
});

test("a package stays frozen while the data changes, and the next one has the new identifiers", async () => {
  const { id, lines } = await build({ idType: "email" });
  const { url } = await link(id);
  await importCsv(stores, "id,wanted,email\na,yes,new@example.com\nb,no,\n", {
    identifiers: [{ type: "email", column: "email" }],
  });
  await collect(stores, new Date(Date.now() + 3_600_000));
  expect(await (await fetch(url)).text()).toBe(`${lines.join("\n")}\n`);
  expect((await build({ idType: "email" })).lines).toEqual(["new@example.com"]);
  const { results } = await server.trpc.memberships.batch.query({
    type: "email",
    ids: ["new@example.com", "mary@example.com"],
  });
  expect(results.map(({ users }) => users)).toEqual([1, 0]);
});

test("an ID of nothing but zeros is dropped at any length, raw or hashed", async () => {
  const zeros = (length) => "0".repeat(length);
  const rows = [`a,${zeros(16)},`, `c,${zeros(64)},${hash("md5", zeros(14))}`, `e,${zeros(15)}1,`];
  await importCsv(stores, ["id,oaid,oaid:md5", ...rows].join("\n"), {
    identifiers: ["oaid", "oaid:md5"].map((type) => ({ type, column: type })),
  });
  const { lines, figures } = await build({ idType: "oaid", hash: "md5" });
  expect([lines, figures.membersWithId]).toEqual([[hash("md5", `${zeros(15)}1`)], 1]);
});

test("our own export imports again", async () => {
  const { lines } = await build();
  expect(await importCsv(stores, `${lines.join("\n")}\n`, { columns: ["id"] })).toMatchObject({
    users: lines.length,
    newUsers: 0,
    rejected: 0,
  });
});
