import { z } from "zod";
import { noticeSchema } from "./notices";
import { tagKindSchema } from "./tags";

export { IMPORT_LIMITS } from "./limits";

export const uploadSchema = z
  .object({ id: z.string(), fileName: z.string(), bytes: z.int() })
  .meta({ id: "Upload" });
export type Upload = z.infer<typeof uploadSchema>;

const columnName = z.string().max(1000);

/** How to read a file. Whatever is left out is taken from the file or the workspace. */
export const readingSchema = z.strictObject({
  uploadId: z.string(),
  encoding: z.string().max(40).optional(),
  delimiter: z.enum([",", ";", "\t", "|"]).optional(),
  columns: z
    .array(columnName)
    .min(1)
    .optional()
    .describe("Column names, for a file with no header"),
  dateOrder: z.enum(["dmy", "mdy"]).optional(),
  decimalMark: z.enum([".", ","]).optional(),
});
export type Reading = z.infer<typeof readingSchema>;

export const previewSchema = z.object({
  delimiter: z.string(),
  encoding: z.string(),
  columns: z.array(
    z.object({
      name: z.string(),
      likelyKind: tagKindSchema.describe(
        "From the first rows; the import decides from all of them",
      ),
      likelyMultiple: z.boolean(),
      likelyId: z.boolean(),
      likelyIdentifier: z.string().nullable(),
      existing: z.object({ kind: tagKindSchema, multiple: z.boolean() }).nullable(),
    }),
  ),
  rows: z.array(z.array(z.string())),
});
export type Preview = z.infer<typeof previewSchema>;

export const userImportSchema = readingSchema.extend({
  id: columnName.optional().describe("The column of user IDs; give this or `rowIds`"),
  rowIds: z.boolean().default(false),
  identifiers: z
    .array(z.strictObject({ type: z.string(), column: columnName }))
    .default([])
    .describe("For a column that is already hashed, the type is such as `email:sha256`"),
  addIdentifiers: z
    .boolean()
    .default(false)
    .describe("Keep the identifiers that the file's users have, instead of replacing them"),
  identifiersOnly: z.boolean().default(false).describe("Leave out the other columns"),
  kinds: z.array(z.strictObject({ column: columnName, kind: tagKindSchema })).default([]),
  multi: z.array(columnName).default([]),
  multiSeparator: z.string().min(1).max(8).default("|"),
  caseSensitive: z.array(columnName).default([]).describe("New tags whose values differ by case"),
  skip: z.array(columnName).default([]),
  country: z.string().length(2).optional().describe("For phone numbers without a country code"),
  replace: z.boolean().default(false).describe("Also clear the file's tags for everyone else"),
});
export type UserImport = z.infer<typeof userImportSchema>;

/** The result of an `import-users` job. */
export const importResultSchema = z.object({
  rows: z.int(),
  users: z.int(),
  newUsers: z.int(),
  rejected: z.int(),
  warnings: z.array(noticeSchema),
  tags: z.array(z.object({ key: z.string(), kind: tagKindSchema, created: z.boolean() })),
});
export type ImportResult = z.infer<typeof importResultSchema>;
