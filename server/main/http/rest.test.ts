import { afterAll, beforeAll, expect, test } from "vitest";
import { BODY_LIMIT_MEGABYTES } from "#kernel/procedure/body";
import { startTestServer } from "#testing/server";

let server;

beforeAll(async () => {
  server = await startTestServer();
});
afterAll(() => server.close());

async function problemOf(pending) {
  const response = await pending;
  const problem = await response.json();
  expect(response.headers.get("content-type")).toBe("application/problem+json");
  expect(problem.status).toBe(response.status);
  return problem;
}

function postRaw(path, body) {
  const headers = {
    authorization: `Bearer ${server.adminKey}`,
    "content-type": "application/json",
  };
  return fetch(server.url + path, { method: "POST", headers, body, duplex: "half" });
}

test("health and the API's description need no key", async () => {
  expect((await fetch(`${server.url}/api/health`)).status).toBe(200);
  expect((await fetch(`${server.url}/api/v1/openapi.json`)).status).toBe(200);
});

test("numbers and lists in a query reach the procedure as such", async () => {
  await server.stores.db.job.createMany({
    data: ["failed", "failed", "cancelled", "succeeded"].map((state) => ({
      state,
      kind: "7",
      lane: "bulk",
      scope: "jobs:write",
      title: "",
      input: {},
      actor: { name: "" },
    })),
  });

  const response = await server.rest("GET", "/jobs?states=failed&states=cancelled&limit=2&kind=7");

  expect(await response.json()).toMatchObject({ total: 3, jobs: [{}, {}] });
});

test.each([
  ["GET", "/jobs?limit=ten", undefined, 400, "limit"],
  ["GET", "/jobs?limit=1&limit=2", undefined, 400, "limit"],
  ["GET", "/jobs?limt=1", undefined, 400, "limt"],
  ["GET", "/jobs/a%2Fb%25", undefined, 404, "a/b%"],
  ["GET", "/jobs/%00", undefined, 400, "NUL"],
  ["POST", "/keys", { name: "a", scopes: ["everything"] }, 400, "scopes[0]"],
  ["POST", "/keys", [], 400, "JSON object"],
  ["POST", "/keys?name=a", {}, 400, "query string"],
  ["GET", "/nothing", undefined, 404, "/api/v1/nothing"],
  ["PUT", "/keys", {}, 405, "GET, POST"],
])("%s %s with %j is a %i that says %j", async (method, path, body, status, cause) => {
  expect(await problemOf(server.rest(method, path, body))).toMatchObject({
    status,
    detail: expect.stringContaining(cause),
  });
});

test("a body that is not JSON, or not UTF-8, is refused", async () => {
  const latin1 = Buffer.from('{"name":"é","scopes":["jobs:read"]}', "latin1");
  for (const body of ["{", latin1]) {
    expect(await problemOf(postRaw("/api/v1/keys", body))).toMatchObject({
      code: "request.notJson",
    });
  }
});

test("an oversized body is refused, whether or not it announces its length", async () => {
  const body = new Blob([" ".repeat(BODY_LIMIT_MEGABYTES * 2 ** 20 + 1)]);

  expect((await problemOf(postRaw("/api/v1/keys", body))).status).toBe(413);
  expect((await problemOf(postRaw("/api/v1/keys", body.stream()))).status).toBe(413);
  expect((await postRaw("/api/trpc/keys.create", body)).status).toBe(413);
});

test("a tRPC error carries its notice and no stack", async () => {
  const error = await server.trpc.jobs.get.query({ id: "none" }).catch((thrown) => thrown);

  expect(error.data).toEqual({
    httpStatus: 404,
    notice: { code: "job.notFound", params: { id: "none" }, message: error.message },
  });
});

test("the OpenAPI document describes parameters, bodies and answers, and its references resolve", async () => {
  const text = await (await server.rest("GET", "/openapi.json")).text();
  const { paths, components } = JSON.parse(text);

  expect(paths["/jobs/{id}"].get.parameters).toMatchObject([
    { name: "id", in: "path", required: true },
    { name: "wait", in: "query", required: false, schema: { type: "number" } },
  ]);
  expect(paths["/estimate"].post.requestBody.content["application/json"].schema.required).toEqual([
    "rule",
  ]);
  expect(Object.keys(components.schemas)).toEqual(
    expect.arrayContaining(["Job", "Problem", "RuleContent"]),
  );
  for (const [, reference] of text.matchAll(/"\$ref":"([^"]+)"/g)) {
    expect(components.schemas).toHaveProperty([reference.replace("#/components/schemas/", "")]);
  }
});
