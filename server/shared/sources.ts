import { z } from "zod";
import { jobSchema } from "./jobs";
import { IMPORT_LIMITS } from "./limits/imports";
import { matchSchema } from "./matching";
import { type Notice, notice, noticeSchema } from "./notices";
import { type OriginOf, type RemoteOrigin, sourceOriginSchema, tableNameSchema } from "./origins";
import { tagKindSchema } from "./tags";
import { printable } from "./text";

const name = printable(1000).min(1);
const tagKey = printable(200).trim().min(1);
const prefix = printable(100).default("").describe("Goes before each key that the data names");
const listOf = <Item extends z.ZodType>(item: Item): z.ZodDefault<z.ZodArray<Item>> =>
  z.array(item).max(IMPORT_LIMITS.columns).default([]);

const sourceKindSchema = z.enum([...tagKindSchema.options, "multiple"]);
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

const usersMappingSchema = z.strictObject({
  type: z.literal("users"),
  id: name.describe("The column of user IDs"),
  match: matchSchema.optional(),
  identifiers: listOf(z.strictObject({ type: name, column: name })),
  tags: listOf(tagColumnsSchema),
  kinds: listOf(z.strictObject({ tag: tagKey, kind: sourceKindSchema })),
  caseSensitive: listOf(tagKey).describe("New tags whose values differ by case"),
  skip: listOf(tagKey).describe("Tags of a Map column or a long table to leave out"),
  dateOrder: z.enum(["dmy", "mdy"]).optional().describe("For dates held as text"),
  country: z.string().length(2).optional().describe("For phone numbers without a country code"),
  replace: z
    .boolean()
    .default(false)
    .describe("Also clear the source's tags and identifier types for users outside the table"),
});

const eventsMappingSchema = z.strictObject({
  type: z.literal("events"),
  id: name.describe("The column of user IDs"),
  match: matchSchema.optional(),
  country: z
    .string()
    .length(2)
    .optional()
    .describe("For matching phone numbers without a country code"),
  time: name,
  event: name.optional().describe("The column of event names; give this or `eventName`"),
  eventName: name.optional().describe("The name of every event"),
  skip: listOf(name).describe("Columns that are not to be properties"),
});

export const lookupNameSchema = z
  .string()
  .regex(/^[a-z][a-z0-9_]{0,62}$/, "Must be small letters, digits and _, beginning with a letter")
  .refine((table) => table !== "events", "Is the name of the events");

const lookupMappingSchema = z.strictObject({
  type: z.literal("lookup"),
  table: lookupNameSchema.describe("Its name in SQL and in rules"),
  key: name.describe("The column that an event's property is matched with"),
});

const sourceMappingSchema = z
  .discriminatedUnion("type", [usersMappingSchema, eventsMappingSchema, lookupMappingSchema])
  .meta({ id: "SourceMapping" });
export type SourceMapping = z.infer<typeof sourceMappingSchema>;
export type UsersMapping = z.infer<typeof usersMappingSchema>;
export type EventsMapping = z.infer<typeof eventsMappingSchema>;
export type LookupMapping = z.infer<typeof lookupMappingSchema>;

export function columnsNamedBy(mapping: SourceMapping): string[] {
  if (mapping.type === "lookup") return [mapping.key];
  if (mapping.type === "events") return [mapping.id, mapping.time, mapping.event ?? []].flat();
  const tags = mapping.tags.flatMap((own) => [
    own.column,
    ...(own.type === "long" ? [own.valueColumn] : []),
  ]);
  return [mapping.id, ...mapping.identifiers.map(({ column }) => column), ...tags];
}

/** The columns that say whose values a row gives: the user's ID, and in a long table the tag's key. */
export function subjectColumns({ id, tags }: UsersMapping): string[] {
  return [id, ...tags.flatMap(({ type, column }) => (type === "long" ? column : []))];
}

export function readsColumn(origin: RemoteOrigin, mapping: SourceMapping, name: string): boolean {
  return (
    [...columnsNamedBy(mapping), ...origin.key].includes(name) ||
    origin.computed.some(({ expression }) => expression.includes(name))
  );
}

export const sourceDefinitionSchema = z.strictObject({
  name: printable(200).trim().min(1),
  origin: sourceOriginSchema,
  mapping: sourceMappingSchema,
  cron: printable(200).nullable().default(null).describe("When a batch source is loaded"),
});
export type SourceDefinition = z.infer<typeof sourceDefinitionSchema>;

export const sourceReferenceSchema = z.strictObject({ source: name.describe("A name or ID") });

const sourceStateSchema = z.enum([
  "unloaded",
  "loading",
  "loaded",
  "following",
  "retrying",
  "held",
  "paused",
  "failed",
]);
export type SourceState = z.infer<typeof sourceStateSchema>;

export const comparisonSchema = z.object({
  at: z.iso.datetime(),
  rows: z.int().describe("How many rows were compared"),
  differing: z.int().describe("Of those, how many are missing, left over or different in Corral"),
});
export type Comparison = z.infer<typeof comparisonSchema>;

export const sourceSchema = z
  .object({
    id: z.string(),
    ...sourceDefinitionSchema.shape,
    state: sourceStateSchema.describe("`held`: changes arrive, but cannot be published"),
    problem: noticeSchema.nullable(),
    watermark: z.iso.datetime().nullable().describe("All that it had by then is published"),
    lagSeconds: z.number().nullable().describe("From the watermark to now"),
    changes: z.int().describe("Rows and changes read so far"),
    changesPerSecond: z.number().describe("In the last minute of a stream, or the last load"),
    rejected: z.int().describe("Messages and rows that were left out so far"),
    comparison: comparisonSchema
      .nullable()
      .describe("For a followed table: its last comparison with the origin, since it was loaded"),
    lastLoad: jobSchema.nullable().describe("Its `result` is that of an import"),
    loadedAt: z.iso.datetime().nullable().describe("When a load was last published"),
    createdBy: z.string(),
    createdAt: z.iso.datetime(),
    updatedAt: z.iso.datetime(),
  })
  .meta({ id: "Source" });
export type Source = z.infer<typeof sourceSchema>;

/** Says so if its last comparison found rows that the log had not told of. */
export function driftOf({ comparison }: Source): Notice | undefined {
  if (!comparison?.differing) return undefined;
  return notice("source.drifted", { rows: comparison.rows, differing: comparison.differing });
}

export const sourceListSchema = z.object({
  sources: z.array(sourceSchema),
  hasWarehouse: z
    .boolean()
    .describe("False on the embedded ClickHouse, which has no tables of yours"),
});
export type SourceList = z.infer<typeof sourceListSchema>;

export const rejectionListSchema = z.object({
  rejections: z
    .array(
      z.object({
        at: z.iso.datetime(),
        place: z.string().describe("A message's `partition:offset`, a file's name, or empty"),
        count: z.int(),
        reason: noticeSchema,
      }),
    )
    .describe("The latest 100"),
});
export type RejectionList = z.infer<typeof rejectionListSchema>;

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

export type WarehouseSource = Source & { origin: OriginOf<"warehouse">; mapping: UsersMapping };

export function isWarehouseSource(source: Source): source is WarehouseSource {
  return source.origin.type === "warehouse";
}
