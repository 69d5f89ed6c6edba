import { z } from "zod";
import { MOST_DIMENSIONS } from "./dimensions";
import { IMPORT_LIMITS } from "./limits/imports";
import { matchSchema, optionalMatchFigures } from "./matching";
import { noticeSchema } from "./notices";
import { tagKindSchema } from "./tags";

export { IMPORT_LIMITS };

export const uploadSchema = z
  .object({ id: z.string(), fileName: z.string(), bytes: z.int() })
  .meta({ id: "Upload" });
export type Upload = z.infer<typeof uploadSchema>;

const columnName = z.string().max(1000);

/** How to read a file. Whatever is left out is taken from the file or the workspace. */
export const readingSchema = z.strictObject({
  uploadId: z.string(),
  encoding: z.string().max(40).optional(),
  delimiter: z
    .enum([",", ";", "\t", "|", " "])
    .optional()
    .describe("A space is for space-aligned text"),
  quotes: z
    .enum(["doubled", "backslash", "none"])
    .optional()
    .describe(
      "How a quote is written inside a quoted cell; with `none`, every quote is plain text",
    ),
  sheet: z
    .string()
    .max(200)
    .optional()
    .describe("For a workbook with several sheets, or an archive of several tables"),
  headerRow: z.int().min(1).max(1000).optional().describe("The header's row, counted from 1"),
  columns: z
    .array(columnName)
    .min(1)
    .max(IMPORT_LIMITS.columns)
    .optional()
    .describe(
      "Column names, for a file with no header or in place of `headerRow`. For JSON objects and Parquet, the columns to read.",
    ),
  dateOrder: z.enum(["dmy", "mdy"]).optional(),
  decimalMark: z.enum([".", ","]).optional(),
});
export type Reading = z.infer<typeof readingSchema>;

/** The options that matter for a file of IDs, which has no values to read. */
export const idReadingSchema = readingSchema.omit({ dateOrder: true, decimalMark: true });

const fileFormatSchema = z.enum(["delimited", "spaced", "hive", "json", "xlsx", "parquet"]);
export type FileFormat = z.infer<typeof fileFormatSchema>;

export const fileDescriptionSchema = z.object({
  type: z.enum(["text", "xlsx", "parquet"]),
  sheets: z
    .array(z.string())
    .describe("Those of a workbook that are not empty, or an archive's tables"),
});
export type FileDescription = z.infer<typeof fileDescriptionSchema>;

const longColumnsSchema = z.strictObject({
  tag: columnName,
  value: columnName,
  dimensions: z
    .array(columnName)
    .max(MOST_DIMENSIONS)
    .optional()
    .describe("Columns that give a tag a value for each of their combinations"),
});
export type LongColumns = z.infer<typeof longColumnsSchema>;

const longSchema = z
  .union([longColumnsSchema, z.literal(false)])
  .optional()
  .describe(
    "For a row per user and tag: the columns of tag keys and of values. By default the headings decide.",
  );

export const previewRequestSchema = readingSchema.extend({ long: longSchema });
export type PreviewRequest = z.infer<typeof previewRequestSchema>;

const previewTableSchema = z.object({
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
export type PreviewTable = z.infer<typeof previewTableSchema>;

export const previewSchema = previewTableSchema.extend({
  format: fileFormatSchema,
  delimiter: z.string(),
  encoding: z.string(),
  timeZone: z
    .string()
    .nullable()
    .describe("That of its times, if it is the export of a known product"),
  long: longColumnsSchema
    .extend({
      tags: previewTableSchema.describe("The tags of the first rows, each with some of its values"),
    })
    .nullable(),
});
export type Preview = z.infer<typeof previewSchema>;

export const columnKindsSchema = z
  .array(z.strictObject({ column: columnName, kind: tagKindSchema }))
  .default([]);

export const userImportSchema = previewRequestSchema.extend({
  id: columnName.optional().describe("The column of user IDs; give this or `rowIds`"),
  match: matchSchema.optional(),
  rowIds: z.boolean().default(false),
  sameRows: z
    .boolean()
    .optional()
    .describe("With `rowIds`: the rows are the users who have those numbers, in the same order"),
  identifiers: z
    .array(z.strictObject({ type: z.string(), column: columnName }))
    .default([])
    .describe("For a column that is already hashed, the type is such as `email:sha256`"),
  addIdentifiers: z
    .boolean()
    .default(false)
    .describe("Keep the identifiers that the file's users have, instead of replacing them"),
  identifiersOnly: z.boolean().default(false).describe("Leave out the other columns"),
  kinds: columnKindsSchema,
  multi: z.array(columnName).default([]),
  multiSeparator: z.string().min(1).max(8).default("|"),
  caseSensitive: z.array(columnName).default([]).describe("New tags whose values differ by case"),
  skip: z.array(columnName).default([]),
  country: z.string().length(2).optional().describe("For phone numbers without a country code"),
  replace: z.boolean().default(false).describe("Also clear the file's tags for everyone else"),
  override: z
    .boolean()
    .optional()
    .describe("Publish it even if a quality rule would hold it. This takes `data:write`."),
});
export type UserImport = z.infer<typeof userImportSchema>;

/** The result of an `import-users` job. */
export const importResultSchema = z.object({
  rows: z.int(),
  users: z.int(),
  newUsers: z.int(),
  rejected: z.int(),
  ...optionalMatchFigures,
  warnings: z.array(noticeSchema),
  tags: z.array(z.object({ key: z.string(), kind: tagKindSchema, created: z.boolean() })),
});
export type ImportResult = z.infer<typeof importResultSchema>;

/** The result of a `preview-import` job: what the import would do. */
export const importTrialSchema = importResultSchema.extend({
  tags: z.array(
    importResultSchema.shape.tags.element.extend({
      users: z.int().describe("The file's users who would have a value"),
      dimensions: z.array(z.string()).optional(),
    }),
  ),
});
export type ImportTrial = z.infer<typeof importTrialSchema>;

export const lastImportSchema = z.object({
  jobId: z.string(),
  fileName: z.string(),
  publishedAt: z.iso.datetime(),
  until: z.iso.datetime().describe("After this it can no longer be rolled back"),
  hasConsent: z.boolean().describe("Whether it loaded a tag that a consent rule reads"),
});
export type LastImport = z.infer<typeof lastImportSchema>;

/** The result of a `roll-back-import` job. */
export const rollbackResultSchema = z.object({
  restoredTags: z.array(z.string()),
  removedTags: z.array(z.string()),
  restoredIdentifierTypes: z.array(z.string()),
  removedUsers: z.int(),
  warnings: z.array(noticeSchema),
});
export type RollbackResult = z.infer<typeof rollbackResultSchema>;
