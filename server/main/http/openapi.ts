import { z } from "zod";
import { PROBLEM_TYPE, problemSchema } from "#kernel/procedure/problem";
import type { Operation } from "./operations";
import { pathParameterNames } from "./parameters";
import { JSON_TYPE } from "./send-json";

type JsonSchema = z.core.JSONSchema.JSONSchema;
type Schemas = Record<string, JsonSchema>;

const COMPONENTS = "#/components/schemas/";

/** Converted in one go, so that a named schema is written once however often it is used. */
function convertSchemas(operations: Operation[]): { properties: Schemas; $defs: Schemas } {
  const all: Record<string, z.ZodType> = { problem: problemSchema };
  for (const { id, input, output } of operations) {
    Object.assign(all, input && { [`${id} input`]: input }, output && { [`${id} output`]: output });
  }
  // As input, objects stay open to the fields that a later release may add to an answer.
  const converted = z.toJSONSchema(z.object(all), { io: "input", unrepresentable: "any" });
  return JSON.parse(JSON.stringify(converted).replaceAll('"#/$defs/', `"${COMPONENTS}`));
}

function describeRequest({ path, requestType }: Operation, input: JsonSchema = {}): object {
  const inPath = pathParameterNames(path);
  const fields = (input.properties ?? {}) as Schemas;
  const others = Object.entries(fields).filter(([name]) => !inPath.includes(name));
  const required = (input.required ?? []).filter((name) => !inPath.includes(name));
  const parameters = inPath.map((name) => ({
    name,
    in: "path",
    required: true,
    schema: fields[name] ?? { type: "string" },
  }));

  if (requestType === JSON_TYPE) {
    const schema = { ...input, properties: Object.fromEntries(others), required };
    const requestBody = { required: required.length > 0, content: { [JSON_TYPE]: { schema } } };
    return others.length > 0 ? { parameters, requestBody } : { parameters };
  }
  const inQuery = others.map(([name, schema]) => ({
    name,
    in: "query",
    required: required.includes(name),
    description: schema.description,
    schema,
  }));
  return {
    parameters: [...parameters, ...inQuery],
    requestBody: requestType && { required: true, content: { [requestType]: {} } },
  };
}

export function describeApi(operations: Operation[]): object {
  const { properties, $defs } = convertSchemas(operations);
  const paths: Record<string, Record<string, object>> = {};
  for (const operation of operations) {
    const { id, method, path, summary, scope, responseType } = operation;
    const input = properties[`${id} input`];
    const named = input?.$ref && $defs[input.$ref.slice(COMPONENTS.length)];
    paths[path] = {
      ...paths[path],
      [method.toLowerCase()]: {
        operationId: id,
        summary,
        description: `Needs the scope \`${scope}\`.`,
        tags: [path.split("/")[1]],
        security: [{ apiKey: [scope] }],
        ...describeRequest(operation, named || input),
        responses: {
          200: {
            description: "Success",
            content: { [responseType]: { schema: properties[`${id} output`] } },
          },
          default: {
            description: "Failure",
            content: { [PROBLEM_TYPE]: { schema: properties.problem } },
          },
        },
      },
    };
  }
  return {
    openapi: "3.1.0",
    info: { title: "Corral", version: "1" },
    servers: [{ url: "/api/v1" }],
    paths,
    components: { schemas: $defs, securitySchemes: { apiKey: { type: "http", scheme: "bearer" } } },
  };
}
