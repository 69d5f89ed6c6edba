// Holds Corral's requests against Klaviyo's own OpenAPI files: `openapi/stable/apis/` of the repository
// klaviyo/openapi, copied to `specs/klaviyo` beside the folder of data sets.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { z } from "zod";
import { drive } from "#testing/receivers/driver";
import { startKlaviyoReceiver } from "#testing/receivers/klaviyo";
import { ratesOf } from "#testing/receivers/klaviyo-requests";
import { klaviyo } from "./platform";

const folder = join(process.env.CORRAL_TEST_DATA, "../specs/klaviyo");

/** Points references to where Zod looks for them, and forbids the properties that Klaviyo does not name. */
function tighten(key, value) {
  if (key === "$ref") return value.replace("#/components/schemas/", "#/definitions/");
  const isObject = value?.type === "object" && value.properties;
  return isObject ? { ...value, additionalProperties: false } : value;
}

const operations = readdirSync(folder)
  .filter((name) => name.endsWith(".json"))
  .flatMap((name) => {
    const { paths, components } = JSON.parse(readFileSync(join(folder, name), "utf8"), tighten);
    const toZod = (schema) =>
      z.fromJSONSchema(
        { ...schema, definitions: components.schemas },
        { defaultTarget: "openapi-3.0" },
      );
    return Object.entries(paths).flatMap(([path, methods]) =>
      Object.entries(methods).map(([method, operation]) => ({
        ...operation,
        endpoint: `${method.toUpperCase()} ${path}`,
        toZod,
      })),
    );
  });

function operationOf({ method, url }) {
  const operation = operations.find(({ endpoint }) =>
    new RegExp(`^${endpoint.replace(/\{\w+\}/g, "[^/]+")}$`).test(`${method} ${url.pathname}`),
  );
  if (!operation) throw new Error(`Klaviyo has no ${method} ${url.pathname}`);
  return operation;
}

function check(call) {
  const { parameters, requestBody, toZod } = operationOf(call);
  const parameter = (name) => parameters.find((candidate) => candidate.name === name);
  expect(call.headers.revision).toBe(parameter("revision").schema.default);
  for (const [name, text] of call.url.searchParams) {
    const { schema, description } = parameter(name);
    toZod(schema).parse({ array: text.split(","), integer: Number(text) }[schema.type] ?? text);
    if (name !== "filter") continue;
    const [, operator, field] = /^(\w+)\((\w+),/.exec(text);
    expect(description).toMatch(new RegExp(`<br>\`${field}\`: [^<]*\`${operator}\``));
  }
  if (!requestBody) expect(call.text).toBe("");
  else toZod(requestBody.content[call.headers["content-type"]].schema).parse(JSON.parse(call.text));
}

let receiver;

beforeAll(async () => {
  receiver = await startKlaviyoReceiver();
  receiver.failsInImport.add("bob@example.com");
  for (let n = 0; n < 10; n++) receiver.addList(`List ${n}`);
  const sync = drive(klaviyo, receiver.settings, "email", "phone");
  const rows = [["ann@example.com", "+16505551212"], "bob@example.com"];
  await sync.check();
  await sync.create("VIP");
  await sync.list();
  await sync.send("add", rows);
  await sync.send("remove", rows);
});
afterAll(() => receiver.close());

test("each request has the parameters and the body that Klaviyo specifies", () => {
  for (const call of receiver.calls) check(call);
  expect(new Set(receiver.calls.map(operationOf)).size).toBe(8);
});

test("a request that departs from the specification is found out", () => {
  const call = receiver.calls.find(({ text }) => text.includes("phone_number"));
  expect(() => check({ ...call, text: call.text.replace("phone_number", "phone") })).toThrow(
    /phone/,
  );
});

test("the stand-in has the rates that Klaviyo specifies", () => {
  const units = { 1: "s", 60: "m", 86400: "d" };
  for (const { endpoint, "x-klaviyo-ratelimit": rates } of receiver.calls.map(operationOf))
    expect(ratesOf(endpoint).map(([most, seconds]) => `${most}/${units[seconds]}`)).toEqual(
      Object.values(rates),
    );
});
