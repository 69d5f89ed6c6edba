import { z } from "zod";
import { jobSchema } from "./jobs";
import { IMPORT_LIMITS } from "./limits";
import { tagKindSchema } from "./tags";

const printable = (longest: number): z.ZodString =>
  z
    .string()
    .max(longest)
    .refine((text) => !/[\p{Cc}\p{Cs}]/u.test(text), "Must be one line of printable text");
const name = printable(1000).min(1);
const tagKey = printable(200).trim().min(1);
const prefix = printable(100).default("").describe("Goes before each key that the data names");
const listOf = <Item extends z.ZodType>(item: Item): z.ZodDefault<z.ZodArray<Item>> =>
  z.array(item).max(IMPORT_LIMITS.columns).default([]);

export const tableNameSchema = z.strictObject({ database: name, table: name });
export type TableName = z.infer<typeof tableNameSchema>;

export const DEFAULT_ROWS_PER_CHUNK = 10_000_000;

export const sourceOriginSchema = tableNameSchema
  .extend({
    type: z.literal("warehouse").describe("A table or view of the ClickHouse that Corral runs on"),
    latest: name.optional().describe("Read only the rows with the greatest value in this column"),
    rowsPerChunk: z.int().min(100).optional().describe("10,000,000 by default"),
  })
  .meta({ id: "SourceOrigin" });
export type SourceOrigin = z.infer<typeof sourceOriginSchema>;

export const sourceKindSchema = z.enum([...tagKindSchema.options, "multiple"]);
export type SourceKind = z.infer<typeof sourceKindSchema>;

const tagColumnsSchema = z.discriminatedUnion("type", [
  z.strictObject({
    type: z.literal("column").describe("One tag, from a plain or Array column"),
    column: name,
    tag: tagKey.optional().describe("The tag's key; the column's name by default"),
    separator: printable(8).min(1).optional().describe("Splits a text into several values"),
  }),
  z.strictObject({
    type: z.literal("map").describe("A tag for each key of a Map column"),
    column: name,
    prefix,
  }),
  z.strictObject({
    type: z.literal("long").describe("A tag for each value of `column`"),
    column: name,
    valueColumn: name,
    prefix,
  }),
]);
export type TagColumns = z.infer<typeof tagColumnsSchema>;

export const sourceMappingSchema = z
  .strictObject({
    type: z.literal("users"),
    id: name.describe("The column of user IDs"),
    identifiers: listOf(z.strictObject({ type: name, column: name })),
    tags: listOf(tagColumnsSchema),
    kinds: listOf(z.strictObject({ tag: tagKey, kind: sourceKindSchema })),
    caseSensitive: listOf(tagKey).describe("New tags whose values differ by case"),
    skip: listOf(tagKey).describe("Tags of a Map column or a long table to leave out"),
    dateOrder: z.enum(["dmy", "mdy"]).optional().describe("For dates held as text"),
    country: z.string().length(2).optional().describe("For phone numbers without a country code"),
    replace: z
      .boolean()
      .describe("Also clear the source's tags and identifier types for users outside the table"),
  })
  .meta({ id: "SourceMapping" });
export type SourceMapping = z.infer<typeof sourceMappingSchema>;

export const sourceDefinitionSchema = z.strictObject({
  name: printable(200).trim().min(1),
  origin: sourceOriginSchema,
  mapping: sourceMappingSchema,
});
export type SourceDefinition = z.infer<typeof sourceDefinitionSchema>;

export const sourceReferenceSchema = z.strictObject({ source: name.describe("A name or ID") });

export const sourceSchema = z
  .object({
    id: z.string(),
    ...sourceDefinitionSchema.shape,
    lastLoad: jobSchema.nullable().describe("Its `result` is that of an import"),
    loadedAt: z.iso.datetime().nullable().describe("When a load was last published"),
    createdBy: z.string(),
    createdAt: z.iso.datetime(),
    updatedAt: z.iso.datetime(),
  })
  .meta({ id: "Source" });
export type Source = z.infer<typeof sourceSchema>;

export const sourceListSchema = z.object({
  sources: z.array(sourceSchema),
  hasWarehouse: z
    .boolean()
    .describe("False on the embedded ClickHouse, which has no tables of yours"),
});
export type SourceList = z.infer<typeof sourceListSchema>;

export const tableQuerySchema = z.strictObject({
  database: name.optional(),
  search: printable(200).default("").describe("Only tables whose full name contains this text"),
  limit: z.int().min(1).max(1000).default(100),
});
export type TableQuery = z.infer<typeof tableQuerySchema>;

export const tableListSchema = z.object({
  databases: z.array(z.string()),
  tables: z.array(
    z.object({
      ...tableNameSchema.shape,
      engine: z.string(),
      comment: z.string(),
      rows: z.number().nullable().describe("On the first shard, if the engine knows"),
    }),
  ),
  more: z.boolean(),
});
export type TableList = z.infer<typeof tableListSchema>;

export const tablePreviewSchema = z.object({
  columns: z.array(
    z.object({
      name: z.string(),
      type: z.string(),
      shape: z.enum(["value", "array", "map", "unsupported"]),
      kind: sourceKindSchema.nullable().describe("What its type makes of it; null for text"),
      canBeId: z.boolean(),
      likelyId: z.boolean(),
      likelyIdentifier: z.string().nullable(),
    }),
  ),
  rows: z.array(z.array(z.string())),
});
export type TablePreview = z.infer<typeof tablePreviewSchema>;

export const keyQuerySchema = tableNameSchema.extend({ column: name });
export type KeyQuery = z.infer<typeof keyQuerySchema>;
