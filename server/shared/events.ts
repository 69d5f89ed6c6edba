import { z } from "zod";
import { columnKindsSchema, readingSchema } from "./imports";
import { matchSchema, optionalMatchFigures } from "./matching";
import { noticeSchema } from "./notices";
import { columnSchema } from "./origins";
import { lookupColumnSchema } from "./rule";
import { personalMarkSchema } from "./tag-edits";

export const EVENT_LIMITS = {
  names: 1000,
  nameLength: 200,
  propertiesPerName: 300,
  messageBytes: 32 * 1024,
  batchBytes: 2 * 2 ** 20,
  batchMessages: 2500,
  waitingMessages: 50_000,
  waitingBytes: 64 * 2 ** 20,
  messageIdDays: 7,
  discardDays: 14,
  tagsFromTraits: 1000,
} as const;

const eventNameSchema = z.string().min(1).max(EVENT_LIMITS.nameLength);

export const eventNamesSchema = z.object({
  events: z.array(
    z.object({
      name: z.string(),
      properties: z.array(z.object({ name: z.string(), numeric: z.boolean() })),
    }),
  ),
});
export type EventNames = z.infer<typeof eventNamesSchema>;

export const eventListSchema = z.object({
  events: z.array(
    z.object({
      name: z.string(),
      events: z.int(),
      users: z.int(),
      firstAt: z.iso.datetime(),
      lastAt: z.iso.datetime(),
    }),
  ),
  anonymous: z.int().describe("Events of anonymous IDs that are not linked to a user yet"),
});
export type EventList = z.infer<typeof eventListSchema>;

export const eventReferenceSchema = z.strictObject({ event: eventNameSchema });

export const eventPropertiesSchema = z.object({
  properties: z.array(
    z.object({
      name: z.string(),
      numeric: z.boolean().describe("Whether every value so far was a number"),
      personal: z
        .boolean()
        .describe("Whether seeing its values takes the scope `identifiers:read`"),
      personalMark: z
        .boolean()
        .nullable()
        .describe("What `personal` was set to. Null leaves it to how the values look."),
      events: z.int().describe("The events that have it"),
    }),
  ),
});
export type EventProperties = z.infer<typeof eventPropertiesSchema>;

export const propertyMarkingSchema = eventReferenceSchema.extend({
  property: eventNameSchema,
  personal: personalMarkSchema,
});
export type PropertyMarking = z.infer<typeof propertyMarkingSchema>;

export const propertyValueQuerySchema = eventReferenceSchema.extend({
  property: eventNameSchema,
  search: z.string().max(200).optional(),
  limit: z.int().min(1).max(1000).default(50),
});
export type PropertyValueQuery = z.infer<typeof propertyValueQuerySchema>;

export const propertyValuesSchema = z.object({
  values: z.array(z.string()).describe("Suggestions from a part of the events, commonest first"),
});

export const lookupsSchema = z.object({
  lookups: z.array(
    z.object({
      name: z.string(),
      key: z.string().describe("The column that an event's property is matched with"),
      columns: z.array(columnSchema),
      origin: z.enum(["file", "source"]),
    }),
  ),
});
export type Lookups = z.infer<typeof lookupsSchema>;

export const lookupValueQuerySchema = lookupColumnSchema.extend(
  propertyValueQuerySchema.pick({ search: true, limit: true }).shape,
);
export type LookupValueQuery = z.infer<typeof lookupValueQuerySchema>;

export const userEventSchema = z
  .object({
    event: z.string(),
    time: z.iso.datetime(),
    properties: z.record(z.string(), z.string()),
  })
  .meta({ id: "UserEvent" });
export type UserEvent = z.infer<typeof userEventSchema>;

export const userEventQuerySchema = z.strictObject({
  id: z.string().min(1).max(4096),
  event: eventNameSchema.optional(),
  limit: z.int().min(1).max(1000).default(50),
  offset: z.int().min(0).max(100_000).default(0),
});
export type UserEventQuery = z.infer<typeof userEventQuerySchema>;

export const userEventsSchema = z.object({
  events: z.array(userEventSchema).describe("Newest first"),
  more: z.boolean(),
});
export type UserEvents = z.infer<typeof userEventsSchema>;

export const discardsSchema = z.object({
  reasons: z.array(z.object({ code: z.string(), count: z.int() })),
  latest: z.array(
    z.object({
      receivedAt: z.iso.datetime(),
      sender: z.string().describe("The name of the key"),
      type: z.string(),
      event: z.string(),
      messageId: z.string(),
      reason: noticeSchema,
    }),
  ),
});
export type Discards = z.infer<typeof discardsSchema>;

const columnName = z.string().max(1000);

export const eventImportSchema = readingSchema.extend({
  id: columnName.describe("The column of user IDs"),
  match: matchSchema.optional(),
  country: z
    .string()
    .length(2)
    .optional()
    .describe("For matching phone numbers without a country code"),
  time: columnName,
  event: columnName.optional().describe("The column of event names; give this or `eventName`"),
  eventName: eventNameSchema.optional().describe("The name of every event in the file"),
  timeZone: z
    .string()
    .max(100)
    .optional()
    .describe("For times without an offset; the workspace's by default"),
  skip: z.array(columnName).default([]),
  kinds: columnKindsSchema.describe(
    "A `choice` stays as it is written, a `number` is stored in plain digits, and a `date` as 2024-03-05",
  ),
  multi: z.array(columnName).default([]).describe("The columns whose cells are lists"),
  multiSeparator: z.string().min(1).max(8).default("|"),
  append: z.boolean().default(false).describe("Also add rows that equal a stored event"),
});
export type EventImport = z.infer<typeof eventImportSchema>;

/** The result of an `import-events` job. */
export const eventImportResultSchema = z.object({
  rows: z.int(),
  users: z.int(),
  newUsers: z.int(),
  events: z.int().describe("The events that were added"),
  duplicates: z.int().describe("Rows that were stored already"),
  rejected: z.int(),
  ...optionalMatchFigures,
  warnings: z.array(noticeSchema),
});
export type EventImportResult = z.infer<typeof eventImportResultSchema>;

export const eventImportsSchema = z.object({
  imports: z.array(
    z.object({
      id: z.int(),
      fileName: z.string(),
      events: z.int(),
      createdBy: z.string(),
      createdAt: z.iso.datetime(),
      removedAt: z.iso.datetime().nullable(),
    }),
  ),
});
export type EventImports = z.infer<typeof eventImportsSchema>;
