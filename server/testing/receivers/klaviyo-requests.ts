// The shapes and rates that Klaviyo documents for the calls that its stand-in answers.
import { z } from "zod";

const resource = <Shape extends z.ZodRawShape>(type: string, shape: Shape) =>
  z.strictObject({ type: z.literal(type), ...shape });

export const listCreationSchema = z.strictObject({
  data: resource("list", { attributes: z.strictObject({ name: z.string().min(1) }) }),
});

export const relationshipSchema = z.strictObject({
  data: z
    .array(resource("profile", { id: z.string() }))
    .min(1)
    .max(1000),
});

const identifiersSchema = z
  .strictObject({ email: z.string().optional(), phone_number: z.string().optional() })
  .refine(({ email, phone_number }) => email || phone_number, "A profile needs an identifier");
export type Identifiers = z.infer<typeof identifiersSchema>;

/** Klaviyo would take a relationship to a list too. Corral must never send one. */
export const importSchema = z.strictObject({
  data: resource("profile-bulk-import-job", {
    attributes: z.strictObject({
      profiles: z.strictObject({
        data: z
          .array(resource("profile", { attributes: identifiersSchema }))
          .min(1)
          .max(10_000),
      }),
    }),
  }),
});

const QUOTED = String.raw`"(?:[^"\\]|\\["\\])*"`;
const ANY = new RegExp(String.raw`^any\((id|email|phone_number),\[(${QUOTED}(?:,${QUOTED})*)\]\)$`);

export function parseFilter(filter: string): {
  attribute: keyof Identifiers | "id";
  values: string[];
} {
  const [, attribute, list = ""] = ANY.exec(filter) ?? [];
  const values = list.match(new RegExp(QUOTED, "g")) ?? [];
  if (values.length < 1 || values.length > 100) throw new Error(`A bad filter: ${filter}`);
  return {
    attribute: attribute as keyof Identifiers,
    values: values.map((value) => value.slice(1, -1).replace(/\\(.)/g, "$1")),
  };
}

/** Each limit of an endpoint, as calls in so many seconds. */
export function ratesOf(endpoint: string): [most: number, seconds: number][] {
  if (["GET /api/lists", "GET /api/profiles"].includes(endpoint))
    return [
      [75, 1],
      [750, 60],
    ];
  const daily: [number, number][] = endpoint === "POST /api/lists" ? [[150, 86_400]] : [];
  return [[10, 1], [150, 60], ...daily];
}
