import { z } from "zod";
import { TAG_LIMITS, tagKindSchema, tagStateSchema, whenMergedSchema } from "./tags";

export const printableSchema = (longest: number): z.ZodString =>
  z
    .string()
    .trim()
    .min(1)
    .max(longest)
    .refine((text) => !/[\p{Cc}\p{Cs}]/u.test(text), "Must be one line of printable text");

const valueSchema = z
  .string()
  .trim()
  .min(1)
  .max(4096)
  .refine((text) => !/[\0\p{Cs}]/u.test(text), "Must be well-formed text");

export const confirmSchema = z
  .boolean()
  .optional()
  .describe("Go ahead although the members of saved audiences may change");

export const personalMarkSchema = z
  .boolean()
  .nullable()
  .describe("Null leaves it to how the values look. Only `true` does without `identifiers:read`.");

export const tagReferenceSchema = z.strictObject({ key: z.string() });

/** What can be set on many tags at once. */
const filing = {
  category: z.string().trim().max(200).optional(),
  ownerId: z.string().nullable().optional(),
  state: tagStateSchema.optional(),
  restricted: z.boolean().optional().describe("Needs the scope `tags:restricted`"),
  personal: personalMarkSchema.optional(),
  whenMerged: whenMergedSchema.optional(),
};

export const tagEditSchema = tagReferenceSchema.extend({
  name: z.string().trim().min(1).max(200).optional(),
  description: z.string().trim().max(2000).optional(),
  ...filing,
  bins: z
    .array(z.union([z.string().max(100), z.number()]))
    .max(TAG_LIMITS.bins)
    .optional()
    .describe("Ascending numbers or ISO dates; empty for automatic bins"),
  order: z
    .array(valueSchema)
    .max(TAG_LIMITS.orderedValues)
    .optional()
    .describe("For a choice: the values to show first, in this order; empty for commonest first"),
});
export type TagEdit = z.infer<typeof tagEditSchema>;

export const bulkEditSchema = z.strictObject({
  keys: z.array(z.string()).min(1).max(1000),
  ...filing,
});
export type BulkEdit = z.infer<typeof bulkEditSchema>;

/** Values are unmerged first, then merged, then labelled. */
export const valueEditSchema = tagReferenceSchema.extend({
  unmerge: z
    .array(valueSchema)
    .max(TAG_LIMITS.mergedValues)
    .default([])
    .describe("Values to stand alone again. Naming what they were merged into frees them all"),
  merge: z
    .array(
      z.strictObject({
        into: valueSchema,
        values: z.array(valueSchema).min(1).max(TAG_LIMITS.mergedValues),
      }),
    )
    .max(TAG_LIMITS.merges)
    .default([]),
  labels: z
    .array(z.strictObject({ value: valueSchema, label: printableSchema(200).nullable() }))
    .max(TAG_LIMITS.labels)
    .default([])
    .describe("A null label removes it"),
  confirm: confirmSchema,
});
export type ValueEdit = z.infer<typeof valueEditSchema>;

export const retypeSchema = tagReferenceSchema.extend({
  kind: tagKindSchema,
  dateOrder: z.enum(["dmy", "mdy"]).optional().describe("For dates such as 01/02/2024"),
});
export type Retype = z.infer<typeof retypeSchema>;

export const IDENTIFIER_FORMS = ["keep", "lower", "upper", "phone"] as const;

export const newIdentifierTypeSchema = z.strictObject({
  key: z
    .string()
    .regex(/^[a-z][a-z0-9_]{0,39}$/, "Must be small letters, digits and _, starting with a letter"),
  name: printableSchema(100),
  form: z
    .enum(IDENTIFIER_FORMS)
    .default("keep")
    .describe("How an identifier is made canonical before it is matched or hashed"),
});
export type NewIdentifierType = z.infer<typeof newIdentifierTypeSchema>;
