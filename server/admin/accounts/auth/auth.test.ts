import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { cookieOf, startTestServer } from "#testing/server";
import { issueSetupLink } from "./setup";

const admin = { name: "Admin", email: "admin@example.com", password: "a long test password" };
let server;

beforeAll(async () => {
  server = await startTestServer({ pages: async (_request, response) => response.end("page") });
});
afterAll(() => server.close());

function post(path, body, headers = {}, base = server.url) {
  return fetch(base + path, {
    method: "POST",
    headers: { "content-type": "application/json", origin: base, ...headers },
    body: JSON.stringify(body),
  });
}

const openPage = (path, cookie = "") =>
  fetch(server.url + path, { headers: { cookie }, redirect: "manual" });
const newToken = async () =>
  new URL(await issueSetupLink(server.stores.db, server.url)).searchParams.get("token");

describe("accounts, from the first start on", () => {
  let cookie;

  test("nobody can sign up", async () => {
    expect((await post("/api/auth/sign-up/email", admin)).ok).toBe(false);
    expect(await server.stores.db.account.count()).toBe(0);
  });

  test("only the newest set-up link works, and only for one of those who race for it", async () => {
    const stale = await newToken();
    const token = await newToken();
    expect((await post("/api/setup", { ...admin, token: stale })).status).toBe(403);
    expect((await post("/api/setup", { ...admin, token, password: "short" })).status).toBe(400);

    const responses = await Promise.all(
      [1, 2, 3].map(() => post("/api/setup", { ...admin, token })),
    );

    expect(responses.map(({ status }) => status).sort()).toEqual([200, 409, 409]);
    expect(await server.stores.db.account.findMany()).toMatchObject([{ role: "admin" }]);
    expect(await issueSetupLink(server.stores.db, server.url)).toBeUndefined();
    cookie = cookieOf(responses.find(({ ok }) => ok));
  });

  test("pages need a session, except those that lead to one", async () => {
    expect((await openPage("/tags?tag=a")).headers.get("location")).toBe(
      "/sign-in?next=%2Ftags%3Ftag%3Da",
    );
    expect((await openPage("/tags", "corral.session_token=made.up")).status).toBe(302);
    expect((await openPage("/tags", cookie)).status).toBe(200);
    expect((await openPage("/sign-in")).status).toBe(200);
  });

  test("a signed-in write must come from our own origin, port included", async () => {
    const draft = { name: "a", scopes: ["jobs:read"] };
    for (const path of ["/api/v1/keys", "/api/trpc/keys.create"]) {
      expect((await post(path, draft, { cookie })).status).toBe(200);
      for (const origin of ["https://example.com", "http://127.0.0.1:1", "null", ""]) {
        expect((await post(path, draft, { cookie, origin })).status).toBe(403);
      }
    }
    expect(
      (await post("/api/auth/sign-out", {}, { cookie, origin: "https://example.com" })).status,
    ).toBe(403);
  });

  test("an account cannot change its own role", async () => {
    await post("/api/auth/update-user", { role: "viewer" }, { cookie });
    expect((await server.stores.db.account.findFirst()).role).toBe("admin");
  });

  test("signing in works under another name for the server, with the scopes of the role", async () => {
    await server.stores.db.account.updateMany({ data: { role: "viewer" } });
    const base = server.url.replace("127.0.0.1", "localhost");

    const headers = { cookie: cookieOf(await post("/api/auth/sign-in/email", admin, {}, base)) };

    expect((await post("/api/trpc/jobs.list", {}, headers, base)).status).toBe(200);
    expect((await fetch(`${base}/api/v1/keys`, { headers })).status).toBe(403);
  });

  test("signing out ends the session at once", async () => {
    expect((await openPage("/", cookie)).status).toBe(200);
    await post("/api/auth/sign-out", {}, { cookie });
    expect((await openPage("/", cookie)).status).toBe(302);
  });

  test("guessing passwords is throttled, whatever address the caller claims", async () => {
    const guesses = await Promise.all(
      Array.from({ length: 12 }, (_, n) => {
        const claimed = {
          "x-forwarded-for": `192.0.2.${n}`,
          "x-corral-client-address": `192.0.2.${n}`,
        };
        return post(
          "/api/auth/sign-in/email",
          { ...admin, password: `guess number ${n}` },
          claimed,
        );
      }),
    );
    expect(new Set(guesses.map(({ status }) => status))).toEqual(new Set([401, 429]));
  });

  test("somebody else at the same address can still sign in", async () => {
    const { email, password } = await server.signUp("colleague@example.com", "viewer");
    expect((await post("/api/auth/sign-in/email", { email, password })).status).toBe(200);
    const shouted = { ...admin, email: admin.email.toUpperCase() };
    expect((await post("/api/auth/sign-in/email", shouted)).status).toBe(429);
  });

  test("sign-ins are audited, and failures are counted without keeping what was typed", async () => {
    const { email, password } = await server.signUp("audited@example.com", "viewer");
    const [{ id: start }] = await server.stores.db.auditEntry.findMany({ orderBy: { id: "desc" } });
    const signIn = (body) => post("/api/auth/sign-in/email", { password: "mistyped", ...body });
    await signIn({ email });
    await signIn({ email: email.toUpperCase() });
    await Promise.all([1, 2, 3].map((n) => signIn({ email: `mistyped${n}@example.com` })));
    await signIn({ email, password });
    await signIn({ email });

    const entries = await server.stores.db.auditEntry.findMany({
      where: { id: { gt: start } },
      orderBy: { id: "asc" },
      omit: { id: true },
    });
    const { id } = await server.stores.db.account.findUnique({ where: { email } });
    const failed = { action: "account.failSignIn", actorId: "anonymous" };
    expect(entries).toMatchObject([
      { ...failed, subjectId: id, after: { attempts: 2, addresses: ["127.0.0.1"] } },
      { ...failed, subjectId: "unknown", after: { attempts: 3, methods: ["password"] } },
      {
        action: "account.signIn",
        actorId: id,
        after: { method: "password", address: "127.0.0.1" },
      },
      { ...failed, subjectId: id, after: { attempts: 1 } },
    ]);
    expect(JSON.stringify(entries)).not.toMatch(/mistyped/);
  });
});

describe("API keys", () => {
  test("a key is shown once, notes its use, and stops working the moment it is revoked", async () => {
    const { id, key } = await server.trpc.keys.create.mutate({
      name: "nightly",
      scopes: ["jobs:read"],
    });
    const status = async () => (await server.rest("GET", "/jobs", undefined, { key })).status;
    expect(await status()).toBe(200);

    const revoked = await server.trpc.keys.revoke.mutate({ id });

    expect(await status()).toBe(401);
    expect(revoked.lastUsedAt).not.toBeNull();
    const { db } = server.stores;
    const audit = await db.auditEntry.findMany({
      where: { subjectId: id },
      omit: { id: true },
      orderBy: { id: "asc" },
    });
    expect(audit.map(({ action }) => action)).toEqual(["key.create", "key.revoke"]);
    expect(JSON.stringify([audit, await db.apiKey.findMany()])).not.toContain(key);
  });

  test("a key cannot make a stronger key", async () => {
    const trpc = server.trpcWith(await server.keyWith(["keys:write"]));
    await expect(
      trpc.keys.create.mutate({ name: "a", scopes: ["identifiers:export"] }),
    ).rejects.toThrow("identifiers:export");
  });
});
