import { readdirSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { PAGE_ACCESS } from "#shared/pages";
import { SCOPES } from "#shared/scopes";
import { startTestServer } from "#testing/server";
import { listOperations } from "./operations";
import { listProcedures } from "./procedures";

// Written out rather than imported, so that widening a role takes a change here too.
const viewer = [
  "workspace:read",
  "tags:read",
  "audiences:read",
  "reports:read",
  "metrics:read",
  "jobs:read",
];
const marketer = [
  ...viewer,
  "audiences:write",
  "packages:read",
  "packages:write",
  "jobs:write",
  "reports:write",
];
const operator = [
  ...marketer,
  "syncs:approve",
  "users:read",
  "identifiers:read",
  "identifiers:export",
  "memberships:read",
  "features:read",
];
const ROLES = { viewer, marketer, operator, admin: SCOPES };

/** Every route that answers without a scope. */
const OPEN_ROUTES = [
  "GET /api/health",
  "GET /api/v1/openapi.json",
  "GET /api/auth/get-session",
  "GET /api/auth/callback/oidc",
  "POST /api/auth/sign-in/email",
  "POST /api/auth/sign-in/social",
  "POST /api/auth/sign-out",
  "GET /api/setup",
  "POST /api/setup",
  "GET /api/join",
  "POST /api/join",
  "GET /p/:token/:name",
  "GET /p/:token/:edition{[1-9][0-9]{0,8}}/:name",
];

/** Segment's calls, each also under its first letter, and a batch's older name. */
const TRACKING_PATHS = [
  "/v1/import",
  "/v1/import/",
  ...new Set(
    ["batch", "track", "identify", "page", "screen", "group", "alias"].flatMap((call) => [
      `/v1/${call}`,
      `/v1/${call[0]}`,
    ]),
  ),
];

const appFiles = readdirSync("app", { recursive: true });
const pages = appFiles
  .filter((file) => /(^|\/)page\.\w+$/.test(file))
  .map((file) => `/${file.replace(/\(\w+\)\//g, "").replace(/\/?page\.\w+$/, "")}`);

let server;
const cookies = {};
const keysLacking = {};
let writeKey;

beforeAll(async () => {
  server = await startTestServer({ pages: async (_request, response) => response.end("page") });
  for (const scope of SCOPES) {
    keysLacking[scope] = await server.keyWith(SCOPES.filter((other) => other !== scope));
  }
  writeKey = await server.keyWith(["events:write"]);
  for (const role of Object.keys(ROLES)) {
    cookies[role] = (await server.signUp(`${role}@example.com`, role)).cookie;
  }
});
afterAll(() => server.close());

const calls = [
  ...listProcedures().map(({ name, scope }) => ({
    method: "POST",
    path: `/api/trpc/${name}`,
    scope,
  })),
  ...listOperations().map(({ method, path, scope }) => ({ method, path: `/api/v1${path}`, scope })),
];

test.each(calls)("$method $path needs $scope", async ({ method, path, scope }) => {
  async function verdict(headers) {
    const response = await fetch(server.url + path.replace(/\{\w+\}/g, "x"), {
      method,
      headers: { "content-type": "application/json", origin: server.url, ...headers },
      // No object, so that most of those who are let in change nothing.
      body: method === "GET" ? undefined : "[]",
    });
    const text = await response.text();
    if (response.status !== 401 && response.status !== 403) {
      return response.status < 500 ? "admitted" : response.status;
    }
    const body = JSON.parse(text);
    return (body.error?.data.notice ?? body).code;
  }

  expect(SCOPES).toContain(scope);
  expect(await verdict({})).toBe("auth.required");
  expect(await verdict({ authorization: "Bearer corral_unknown" })).toBe("auth.badKey");
  expect(await verdict({ authorization: `Bearer ${keysLacking[scope]}` })).toBe(
    "auth.missingScope",
  );
  for (const [role, scopes] of Object.entries(ROLES)) {
    const expected = scopes.includes(scope) ? "admitted" : "auth.missingScope";
    expect(await verdict({ cookie: cookies[role] }), role).toBe(expected);
  }
});

test.each(TRACKING_PATHS)("POST %s needs a key with events:write", async (path) => {
  async function verdict(headers, fields = {}) {
    const response = await fetch(server.url + path, {
      method: "POST",
      headers: { origin: server.url, ...headers },
      // It names no user, so nothing is stored.
      body: JSON.stringify({ batch: [], ...fields }),
    });
    return response.ok ? "admitted" : (await response.json()).code;
  }

  expect(await verdict({})).toBe("tracking.noKey");
  // Any page may call these routes, so a session must count for nothing.
  expect(await verdict({ cookie: cookies.admin })).toBe("tracking.noKey");
  for (const [key, expected] of [
    ["corral_unknown", "auth.badKey"],
    [keysLacking["events:write"], "auth.missingScope"],
    [writeKey, "admitted"],
  ]) {
    const verdicts = await Promise.all([
      verdict({}, { writeKey: key }),
      verdict({ authorization: `Bearer ${key}` }),
      verdict({ authorization: `Basic ${btoa(`${key}:`)}` }),
    ]);
    expect(verdicts).toEqual([expected, expected, expected]);
  }
});

test.each(pages)("the page %s declares who may open it", async (page) => {
  async function destination(cookie = "") {
    const url = server.url + page.replace(/\[\w+\]/g, "x");
    const response = await fetch(url, { headers: { cookie }, redirect: "manual" });
    return response.headers.get("location")?.split("?")[0] ?? (await response.text());
  }

  const access = PAGE_ACCESS[page];
  expect(["open", "account", ...SCOPES]).toContain(access);
  expect(await destination()).toBe(access === "open" ? "page" : "/sign-in");
  for (const [role, scopes] of Object.entries(ROLES)) {
    const allowed = ["open", "account", ...scopes].includes(access);
    expect(await destination(cookies[role]), role).toBe(allowed ? "page" : "/forbidden");
  }
});

test("nothing answers but what was walked above and the open routes", () => {
  const walked = calls.map(({ method, path }) => `${method} ${path.replace(/\{(\w+)\}/g, ":$1")}`);
  const others = server.routes
    .map(({ method, path }) => `${method} ${path}`)
    // These two hand over to the procedures, and refuse unknown paths and methods.
    .filter((route) => !/^(\w+ \/api\/trpc\/\*$|ALL \/api\/v1\/)/.test(route))
    .filter((route) => !walked.includes(route))
    // Its key is in its path, and `browser-settings.test.ts` tries it.
    .filter((route) => route !== "GET /v1/projects/:key/settings")
    .filter((route) => !TRACKING_PATHS.some((path) => route === `POST ${path}`));
  // Tracking's CORS headers and its limit on the body.
  const middleware = ["ALL /v1/*", "ALL /v1/*"];
  expect(others.sort()).toEqual([...OPEN_ROUTES, ...middleware].sort());
  expect(appFiles.filter((file) => /(^|\/)route\.\w+$/.test(file))).toEqual([]);
  expect(pages.toSorted()).toEqual(Object.keys(PAGE_ACCESS).sort());
});
