import { z } from "zod";

type JsonSchema = z.core.JSONSchema.JSONSchema;

const DECIMAL = /^-?\d+(\.\d+)?$/;

function typeOf(schema: JsonSchema | undefined): unknown {
  return [schema?.type].flat()[0] ?? schema?.anyOf?.[0]?.type;
}

/** Text that does not fit is left as it is, for the schema to refuse by name. */
function coerce(text: string, schema: JsonSchema | undefined): unknown {
  const type = typeOf(schema);
  if ((type === "integer" || type === "number") && DECIMAL.test(text)) {
    return Number(text);
  }
  if (type === "boolean" && (text === "true" || text === "false")) {
    return text === "true";
  }
  return text;
}

export function pathParameterNames(path: string): string[] {
  return [...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => name as string);
}

/** Turns the text of a path or query into what the schema expects. A list repeats its name. */
export function createParameterReader(
  schema: z.ZodType | undefined,
): (parameters: URLSearchParams) => Record<string, unknown> {
  const described = schema && z.toJSONSchema(schema, { io: "input", unrepresentable: "any" });
  const fields = new Map(
    Object.entries((described?.properties ?? {}) as Record<string, JsonSchema>),
  );

  function read(texts: string[], field: JsonSchema | undefined): unknown {
    if (typeOf(field) === "array") {
      return texts.map((text) => coerce(text, field?.items as JsonSchema));
    }
    return texts.length === 1 ? coerce(texts[0] as string, field) : texts;
  }

  return (parameters) =>
    Object.fromEntries(
      [...new Set(parameters.keys())].map((name) => [
        name,
        read(parameters.getAll(name), fields.get(name)),
      ]),
    );
}
