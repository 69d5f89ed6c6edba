// Google's own definitions of the Data Manager API, as the judge of what is sent to it and by its stand-in.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import protobuf from "protobufjs";
import protojson from "protobufjs/ext/protojson.js";

const require = createRequire(import.meta.url);
const entry = require.resolve("@google-ads/datamanager");
const root = protobuf.Root.fromJSON(
  JSON.parse(readFileSync(join(dirname(entry), "../protos/protos.json"), "utf8")),
).resolveAll() as protobuf.Root;

function requireFields(type: protobuf.Type, json: Record<string, unknown>): void {
  for (const { name, options, resolvedType } of type.fieldsArray) {
    const values = [json[name] ?? []].flat().filter((value) => value !== "");
    if (options?.["(google.api.field_behavior)"] === "REQUIRED" && values.length === 0)
      throw new Error(`${type.name} lacks ${name}`);
    if (resolvedType instanceof protobuf.Type && resolvedType.fullName.includes("datamanager"))
      for (const value of values) requireFields(resolvedType, value as Record<string, unknown>);
  }
}

/** Throws at an unknown field or value, a wrong type, or a required field that is missing. */
export function conforming<Json extends object>(message: string, json: Json): Json {
  const type = root.lookupType(`google.ads.datamanager.v1.${message}`);
  protojson.fromJson(type, json);
  requireFields(type, json as Record<string, unknown>);
  return json;
}
