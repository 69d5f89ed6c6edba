import { afterAll, beforeAll, expect, test } from "vitest";
import { SCOPES } from "../shared/scopes";
import { startTestServer } from "../testing/server";
import { listProcedures } from "../trpc/list";
import { listOperations } from "./operations";

let server;
const keysLacking = new Map();

beforeAll(async () => {
  server = await startTestServer();
  for (const scope of SCOPES) {
    keysLacking.set(scope, await server.keyWith(SCOPES.filter((other) => other !== scope)));
  }
});
afterAll(() => server.close());

test.each(listProcedures())("the procedure $name needs $scope", async ({ name, scope }) => {
  async function call(key) {
    const response = await fetch(`${server.url}/api/trpc/${name}`, {
      method: "POST",
      headers: {
        "content-type": "application/json",
        ...(key && { authorization: `Bearer ${key}` }),
      },
      body: "{}",
    });
    return [response.status, (await response.json()).error?.data.notice.code];
  }

  expect(SCOPES).toContain(scope);
  expect(await call()).toEqual([401, "auth.required"]);
  expect(await call(keysLacking.get(scope))).toEqual([403, "auth.missingScope"]);
});

test.each(listOperations())("$method $path needs $scope", async ({ method, path, scope }) => {
  async function call(key) {
    const response = await server.rest(method, path.replace(/\{\w+\}/g, "x"), undefined, { key });
    return [response.status, (await response.json()).code];
  }

  expect(await call(null)).toEqual([401, "auth.required"]);
  expect(await call("corral_unknown")).toEqual([401, "auth.badKey"]);
  expect(await call(keysLacking.get(scope))).toEqual([403, "auth.missingScope"]);
});
