import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { cookieOf, startTestServer } from "#testing/server";
import { importCsv, resultOf } from "#testing/stores";

let server;
beforeAll(async () => {
  server = await startTestServer();
});
afterAll(() => server.close());

const call = async (...request) => (await server.rest(...request)).json();
const post = (path, body, cookie = "") =>
  fetch(`${server.url}/api${path}`, {
    method: "POST",
    headers: { "content-type": "application/json", origin: server.url, cookie },
    body: JSON.stringify(body),
  });
const signIn = (email, password) => post("/auth/sign-in/email", { email, password });
const sessionStatus = async (cookie) => (await post("/trpc/workspace.get", {}, cookie)).status;
const keyStatus = async (key, path) => (await server.rest("GET", path, undefined, { key })).status;
const password = "another long password";
const redeem = ({ url }) =>
  post("/join", { token: new URL(url).searchParams.get("token"), password });

describe("invitations", () => {
  const invite = (email, role = "marketer") => call("POST", "/invitations", { email, role });

  test("only the newest link works, once, and gives the invited role", async () => {
    const stale = await invite("new@example.com", "admin");
    const link = await invite(" New@Example.com");
    expect((await redeem(stale)).status).toBe(403);
    const responses = await Promise.all([redeem(link), redeem(link)]);
    expect(responses.map(({ status }) => status).sort()).toEqual([200, 403]);
    expect((await call("GET", "/accounts")).accounts).toMatchObject([
      { email: "new@example.com", role: "marketer", methods: ["password"] },
    ]);
    expect((await invite("new@example.com")).code).toBe("account.exists");
  });

  test("a revoked or expired link creates nothing", async () => {
    const [revoked, expired] = [await invite("a@example.com"), await invite("b@example.com")];
    await call("DELETE", `/invitations/${revoked.id}`);
    await server.stores.db.accountLink.updateMany({ data: { expiresAt: new Date(0) } });
    expect([(await redeem(revoked)).status, (await redeem(expired)).status]).toEqual([403, 403]);
  });

  test("managing accounts is no way to more scopes", async () => {
    const key = await server.keyWith(["accounts:write"]);
    const [{ id }] = (await call("GET", "/accounts")).accounts;
    for (const [method, path, body] of [
      ["POST", "/invitations", { email: "c@example.com", role: "viewer" }],
      ["POST", `/accounts/${id}/reset`, {}],
      ["PATCH", `/accounts/${id}`, { role: "admin" }],
    ]) {
      expect((await call(method, path, body, { key })).code).toBe("auth.missingScope");
    }
  });
});

describe("passwords", () => {
  test("a change needs the current password, and ends the other sessions", async () => {
    const account = await server.signUp("change@example.com", "viewer");
    const elsewhere = cookieOf(await signIn(account.email, account.password));
    const change = (current) =>
      post("/trpc/accounts.changePassword", { current, password }, account.cookie);
    expect((await change("a wrong guess")).status).toBe(422);
    expect(await sessionStatus(elsewhere)).toBe(200);

    expect((await change(account.password)).status).toBe(200);
    expect([await sessionStatus(account.cookie), await sessionStatus(elsewhere)]).toEqual([
      200, 401,
    ]);
    expect((await signIn(account.email, account.password)).status).toBe(401);
    expect((await signIn(account.email, password)).status).toBe(200);
  });

  test("a reset link works once and ends every earlier session", async () => {
    const account = await server.signUp("reset@example.com", "viewer");
    const link = await call("POST", `/accounts/${account.id}/reset`);
    expect(await sessionStatus(account.cookie)).toBe(200);
    const cookie = cookieOf(await redeem(link));
    expect([await sessionStatus(account.cookie), await sessionStatus(cookie)]).toEqual([401, 200]);
    expect((await redeem(link)).status).toBe(403);
    expect((await signIn(account.email, account.password)).status).toBe(401);
  });
});

describe("roles and deactivation", () => {
  const edit = (id, fields) => call("PATCH", `/accounts/${id}`, fields);

  test("an account's sessions, keys and links follow it at once", async () => {
    const [staying, leaving] = [
      await server.signUp("staying@example.com", "admin"),
      await server.signUp("leaving@example.com", "admin"),
    ];
    const scopes = ["keys:write", "jobs:read"];
    const { key } = await (await post("/v1/keys", { name: "own", scopes }, leaving.cookie)).json();
    const child = await call("POST", "/keys", { name: "child", scopes }, { key });
    const invitation = { email: "friend@example.com", role: "admin" };
    const link = await (await post("/v1/invitations", invitation, leaving.cookie)).json();
    expect(await keyStatus(child.key, "/keys")).toBe(200);

    await edit(leaving.id, { role: "viewer" });
    expect([await keyStatus(child.key, "/keys"), await keyStatus(child.key, "/jobs")]).toEqual([
      403, 200,
    ]);
    expect((await post("/trpc/keys.list", {}, leaving.cookie)).status).toBe(403);
    expect((await redeem(link)).status).toBe(403);

    await edit(leaving.id, { active: false });
    expect([await sessionStatus(leaving.cookie), await keyStatus(key, "/jobs")]).toEqual([
      401, 401,
    ]);
    expect((await signIn(leaving.email, leaving.password)).status).toBe(403);
    for (const fields of [{ active: false }, { role: "operator" }]) {
      expect((await edit(staying.id, fields)).code).toBe("account.lastAdmin");
    }

    await edit(leaving.id, { active: true, role: "admin" });
    expect((await signIn(leaving.email, leaving.password)).status).toBe(200);
    expect([await sessionStatus(leaving.cookie), await keyStatus(child.key, "/jobs")]).toEqual([
      401, 401,
    ]);

    const race = await Promise.all(
      [staying, leaving].map(({ id }) => edit(id, { role: "viewer" })),
    );
    expect(race.map((outcome) => outcome.code ?? outcome.role).sort()).toEqual([
      "account.lastAdmin",
      "viewer",
    ]);
  });
});

describe("the audit log", () => {
  const search = async (query) =>
    (await call("GET", `/audit?${new URLSearchParams(query)}`)).entries;

  test("it is searched inside before and after, filtered and paged, and holds no secret", async () => {
    const [entry, ...others] = await search({ search: "LEAVING@", actions: "account.deactivate" });
    expect(others).toEqual([]);
    expect(await call("GET", `/audit/${entry.id}`)).toMatchObject({
      subjectName: "leaving@example.com",
      before: { active: true },
      after: { active: false },
    });
    expect(await search({ search: "%" })).toEqual([]);
    expect(await search({ search: "token=" })).toEqual([]);
    expect(await search({ from: entry.at, subjectId: entry.subjectId })).toContainEqual(entry);
    expect(await search({ to: entry.at })).not.toContainEqual(entry);
    expect(Math.abs(Date.parse(entry.at) - Date.now())).toBeLessThan(1_800_000);

    const paged = [];
    for (let query = ""; query !== undefined; ) {
      const { entries, next } = await call("GET", `/audit?limit=7${query}`);
      paged.push(...entries.map(({ id }) => id));
      query = next ? `&cursor=${next}` : undefined;
    }
    const stored = await server.stores.db.auditEntry.findMany({ orderBy: { id: "desc" } });
    expect(paged).toEqual(stored.map(({ id }) => Number(id)));
  });

  test("it follows an export from the package to each download", async () => {
    await importCsv(server.stores, "id,city\n1,Lyon");
    await call("POST", "/audiences", {
      name: "Exported",
      rule: { version: 1, root: { type: "all" } },
    });
    const made = await call("POST", "/packages", { audience: "Exported" });
    await resultOf(server.stores, made);
    const { url } = await call("POST", `/packages/${made.id}/links`, { name: "Agency" });
    await (await server.rest("GET", `/packages/${made.id}/file`)).text();
    await (await fetch(url)).text();
    expect(
      (await search({ search: "exported" })).map(({ action, actor }) => [action, actor.name]),
    ).toEqual([
      ["package.pull", "Agency"],
      ["package.download", "test"],
      ["link.create", "test"],
      ["package.create", "test"],
      ["audience.create", "test"],
    ]);
  });
});
