import { z } from "zod";
import { connectionNameSchema } from "./connections";
import { noticeSchema } from "./notices";
import { columnTypeSchema } from "./origins";
import { lookupColumnSchema, type RuleContent } from "./rule";
import { printable } from "./text";

export const METRIC_LIMITS = {
  metrics: 200,
  queryLength: 20_000,
  rows: 5_000_000,
  bytes: 2 ** 30,
  rowBytes: 64 * 1024,
  columns: 50,
  keyBytes: 1000,
  rowsPerRequest: 1000,
  previewRows: 50,
  previewSeconds: 30,
} as const;

export const EVERY_MINUTE = "* * * * *";

const name = printable(200).min(1);
const eventName = z.string().min(1).max(200);

export const metricQuerySchema = z.strictObject({
  query: z
    .string()
    .trim()
    .min(1)
    .max(METRIC_LIMITS.queryLength)
    .describe("A SELECT in ClickHouse's SQL, over `events` and the lookup tables"),
  events: z
    .array(eventName)
    .max(100)
    .default([])
    .describe(
      "The table `events` holds only these, and only their sources are waited for. Empty for all.",
    ),
  key: name.describe("The column that rows are looked up by"),
  perUser: z
    .boolean()
    .default(false)
    .describe("The key is the `user` of events, and rows are looked up by user ID"),
  rankBy: name.nullable().default(null).describe("A column of numbers. Null orders rows by key."),
  ascending: z.boolean().default(false).describe("Ranks the smallest first"),
});
export type MetricQuery = z.infer<typeof metricQuerySchema>;

const engagementSchema = z
  .strictObject({
    event: eventName,
    property: eventName,
    lookup: lookupColumnSchema.optional().describe("If the key is a value of this column"),
    days: z.int().min(0).max(36_500).describe("Since the start of the day so many days ago"),
  })
  .meta({ id: "Engagement" });
export type Engagement = z.infer<typeof engagementSchema>;

export const metricDefinitionSchema = metricQuerySchema.extend({
  name: printable(200).trim().min(1),
  description: z.string().max(2000).default(""),
  cron: z
    .string()
    .max(200)
    .nullable()
    .default("*/5 * * * *")
    .describe("When to compute it, in the workspace's time zone; null for on demand only"),
  lateAfterSeconds: z
    .int()
    .min(10)
    .max(86_400)
    .default(300)
    .describe("A longer write delay or compute delay raises an alert"),
  engagement: engagementSchema
    .nullable()
    .default(null)
    .describe("Which events make a user part of a row's audience"),
  redis: z
    .strictObject({
      connection: connectionNameSchema,
      prefix: printable(200).min(1).describe("Begins the names of its keys"),
    })
    .nullable()
    .default(null),
});
export type MetricDefinition = z.infer<typeof metricDefinitionSchema>;

const metricColumnSchema = z.object({
  name: z.string(),
  type: z.enum([...columnTypeSchema.options, "object"]),
});
export type MetricColumn = z.infer<typeof metricColumnSchema>;

export const metricResultSchema = z.object({
  asOf: z.iso.datetime().describe("It covers all that was stored by then"),
  publishedAt: z.iso.datetime(),
  rows: z.int(),
  key: metricColumnSchema,
  columns: z.array(metricColumnSchema).describe("Those of a row's `values`"),
  rankBy: z.string().nullable(),
});
export type MetricResult = z.infer<typeof metricResultSchema>;

const seconds = z.number().nullable();

const metricDelaysSchema = z.object({
  writeSeconds: seconds.describe("From accepting an event to storing it, or a stream's lag"),
  computeSeconds: seconds.describe("From a run's due moment to serving its result"),
  ageSeconds: seconds.describe("Since the result's `asOf`"),
});
export type MetricDelays = z.infer<typeof metricDelaysSchema>;

export const metricSchema = z
  .object({
    id: z.string(),
    name: z.string(),
    definition: metricDefinitionSchema,
    state: z.enum(["idle", "waiting", "running", "failed"]),
    reason: noticeSchema.nullable().describe("What it waits for, or why it failed"),
    isLate: z.boolean(),
    jobId: z.string().nullable().describe("The latest run"),
    nextAt: z.iso.datetime().nullable(),
    result: metricResultSchema.nullable().describe("What is served"),
    delays: metricDelaysSchema,
    copy: z
      .object({
        asOf: z.iso.datetime().nullable().describe("Of the result that Redis holds"),
        problem: noticeSchema.nullable(),
      })
      .nullable(),
  })
  .meta({ id: "Metric" });
export type Metric = z.infer<typeof metricSchema>;

export const metricReferenceSchema = z.strictObject({
  metric: name.describe("A metric's name or ID"),
});

const metricRowSchema = z
  .object({
    key: z.string(),
    rank: z.int().nullable().describe("From 1. A user's row has none."),
    values: z.record(z.string(), z.unknown()),
  })
  .meta({ id: "MetricRow" });
export type MetricRow = z.infer<typeof metricRowSchema>;

export const metricPreviewQuerySchema = metricQuerySchema.partial({ key: true });
export type MetricPreviewQuery = z.infer<typeof metricPreviewQuerySchema>;

export const metricPreviewSchema = metricResultSchema.pick({ key: true, columns: true }).extend({
  rows: z.array(metricRowSchema).describe("The first 50"),
  total: z.int(),
  problem: noticeSchema.nullable().describe("Why a run would refuse these rows"),
  warnings: z.array(noticeSchema),
});
export type MetricPreview = z.infer<typeof metricPreviewSchema>;

export const topQuerySchema = metricReferenceSchema.extend({
  limit: z.int().min(1).max(METRIC_LIMITS.rowsPerRequest).default(10),
  offset: z.int().min(0).max(METRIC_LIMITS.rows).default(0),
});
export type TopQuery = z.infer<typeof topQuerySchema>;

export const metricKeySchema = z.string().min(1).max(4096);
export const metricKeysSchema = z.array(metricKeySchema).min(1).max(METRIC_LIMITS.rowsPerRequest);

const asOf = metricResultSchema.shape.asOf;
export const topRowsSchema = z.object({
  result: metricResultSchema,
  rows: z.array(metricRowSchema),
});
export const foundRowSchema = z.object({ asOf, row: metricRowSchema.nullable() });
export const foundRowsSchema = z.object({
  asOf,
  rows: z
    .array(metricRowSchema.nullable())
    .describe("In the order asked. Null where there is none."),
});
export type FoundRows = z.infer<typeof foundRowsSchema>;

const item = z.strictObject({
  event: eventName,
  property: eventName.describe("Names the item"),
});
const lookup = lookupColumnSchema
  .optional()
  .describe("Ranks this column's values, and not the items");
const days = z.int().min(0).max(366);

export const metricTemplateSchema = z
  .discriminatedUnion("type", [
    item.extend({
      type: z.literal("hot"),
      lookup,
      days: days.default(3),
      halfLifeHours: z.number().min(0.01).max(10_000).default(6),
    }),
    item.extend({
      type: z.literal("rising"),
      lookup,
      minutes: z.int().min(1).max(10_080).default(60),
      periods: z
        .int()
        .min(1)
        .max(100)
        .default(24)
        .describe("The earlier ones that it is compared with"),
    }),
    item.extend({
      type: z.literal("plays"),
      table: lookupColumnSchema.shape.table,
      days: days.default(7),
      gapMinutes: z
        .int()
        .min(1)
        .max(10_080)
        .default(30)
        .describe("A sooner repeat is the same play"),
    }),
    item.partial({ property: true }).extend({
      type: z.literal("features"),
      sum: eventName.optional().describe("A property to add up"),
      days: days.min(1).default(30),
    }),
  ])
  .meta({ id: "MetricTemplate" });
export type MetricTemplate = z.infer<typeof metricTemplateSchema>;

export const metricDraftSchema = metricDefinitionSchema.omit({
  name: true,
  description: true,
  redis: true,
});
export type MetricDraft = z.infer<typeof metricDraftSchema>;

/** The users who engaged with a row's key. */
export function ruleOfRow(
  { event, days, ...test }: Engagement,
  key: string,
  caseSensitive: boolean,
): RuleContent {
  const where = [{ ...test, in: [key], ...(caseSensitive && { caseSensitive }) }];
  return { version: 1, root: { type: "event", event, where, from: { daysAgo: days } } };
}
