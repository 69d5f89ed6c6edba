// Lookup tables that come from a file.
import { z } from "zod";
import { columnKindsSchema, readingSchema } from "./imports";
import { noticeSchema } from "./notices";
import { columnSchema, SOURCE_LIMITS } from "./origins";
import { lookupNameSchema } from "./sources";

/** Every shard holds a whole table, and a query one of its columns in memory. */
export const LOOKUP_LIMITS = {
  fileBytes: 2 ** 30,
  rows: 2_000_000,
  columns: SOURCE_LIMITS.columns,
} as const;

const columnName = z.string().max(1000);

export const lookupImportSchema = readingSchema.extend({
  name: lookupNameSchema.describe(
    "Its name in SQL and in rules. A table of that name is replaced.",
  ),
  key: columnName.describe("The column that an event's property is matched with"),
  skip: z.array(columnName).default([]),
  kinds: columnKindsSchema,
  multi: z.array(columnName).default([]).describe("Columns whose cells are lists"),
  multiSeparator: z.string().min(1).max(8).default("|"),
  force: z
    .boolean()
    .default(false)
    .describe("Replace the table although its keys seem to have lost their leading zeros"),
});
export type LookupImport = z.infer<typeof lookupImportSchema>;

/** The result of an `import-lookup` job. */
export const lookupImportResultSchema = z.object({
  name: z.string(),
  rows: z.int().describe("Those of the file"),
  keys: z.int().describe("Those of the table: without repeated rows and blank keys"),
  columns: z.array(columnSchema),
  warnings: z.array(noticeSchema),
});
export type LookupImportResult = z.infer<typeof lookupImportResultSchema>;

export const lookupFilesSchema = z.object({
  lookups: z.array(
    z.object({
      name: z.string(),
      key: z.string(),
      rows: z.int(),
      fileName: z.string(),
      createdBy: z.string(),
      loadedAt: z.iso.datetime(),
    }),
  ),
});
export type LookupFiles = z.infer<typeof lookupFilesSchema>;
