import { z } from "zod";
import { noticeSchema } from "./notices";
import { relativeDaySchema } from "./relative-days";
import { durationSchema, EVENT_RULE_LIMITS, lookupColumnSchema, stepSchema } from "./rule";

export const ANALYSIS_LIMITS = {
  audiences: 5,
  breakdownValues: 10,
  points: 400,
  cohorts: 60,
  pathSteps: 5,
  eventsPerPathStep: 8,
  topValues: 100,
} as const;

const nameSchema = z.string().min(1).max(200);
const daySchema = z.union([z.iso.date(), relativeDaySchema]);
export const intervalSchema = z.enum(["day", "week", "month"]).describe("Weeks start on Monday");
export type Interval = z.infer<typeof intervalSchema>;

const namedValue = {
  property: nameSchema,
  lookup: lookupColumnSchema
    .optional()
    .describe("Takes this column of the row whose key the property is, and not the property"),
};

export const scopeSchema = z.strictObject({
  from: daySchema.optional(),
  to: daySchema.optional().describe("Exclusive"),
  audiences: z
    .array(nameSchema)
    .max(ANALYSIS_LIMITS.audiences)
    .default([])
    .describe("Each gets series of its own. None is everyone."),
  breakdown: z
    .union([z.strictObject({ tag: nameSchema }), z.strictObject(namedValue)])
    .optional()
    .describe("A property is read from the first event that the analysis names"),
});
export type AnalysisScope = z.infer<typeof scopeSchema>;
export const SCOPE_FIELDS = { from: true, to: true, audiences: true, breakdown: true } as const;

const sumSchema = nameSchema.optional().describe("A property to add up");

export const trendQuerySchema = scopeSchema.extend({
  ...stepSchema.shape,
  sum: sumSchema,
  interval: intervalSchema.default("day"),
});
export type TrendQuery = z.infer<typeof trendQuerySchema>;

export const topValuesQuerySchema = scopeSchema.extend({
  ...stepSchema.shape,
  ...namedValue,
  sum: sumSchema,
  rankBy: z.enum(["events", "users", "sum"]).default("events"),
  limit: z.int().min(1).max(ANALYSIS_LIMITS.topValues).default(20),
});
export type TopValuesQuery = z.infer<typeof topValuesQuerySchema>;

export const funnelQuerySchema = scopeSchema.extend({
  steps: z.array(stepSchema).min(1).max(EVENT_RULE_LIMITS.steps),
  within: durationSchema,
});
export type FunnelQuery = z.infer<typeof funnelQuerySchema>;

export const pathsQuerySchema = scopeSchema.extend({
  ...stepSchema.shape,
  direction: z.enum(["after", "before"]).default("after"),
  within: durationSchema.default("1d"),
  steps: z.int().min(1).max(ANALYSIS_LIMITS.pathSteps).default(3),
  mergeRepeats: z.boolean().default(true).describe("Count a run of one event as one step"),
});
export type PathsQuery = z.infer<typeof pathsQuerySchema>;

export const retentionQuerySchema = scopeSchema.extend({
  start: stepSchema,
  return: stepSchema,
  interval: intervalSchema.default("week"),
});
export type RetentionQuery = z.infer<typeof retentionQuerySchema>;

const seriesKeySchema = z.object({
  audience: z.string().nullable().default(null).describe("Its ID, or null for everyone"),
  value: z
    .string()
    .nullable()
    .optional()
    .describe("Of the breakdown. Null stands for users without the tag."),
});
export type SeriesKey = z.infer<typeof seriesKeySchema>;

const seriesSchema = seriesKeySchema.extend({
  audienceName: z.string().nullable(),
  label: z.string().optional(),
});
export type SeriesName = z.infer<typeof seriesSchema>;

const warnings = z.array(noticeSchema);
const figuresSchema = z.object({
  events: z.int(),
  users: z.int(),
  sum: z.number().describe("0 unless the query names a property to add up"),
});
export type Figures = z.infer<typeof figuresSchema>;

export const trendSchema = z.object({
  periods: z.array(z.iso.date()).describe("The first day of each"),
  series: z.array(seriesSchema.extend({ total: figuresSchema, points: z.array(figuresSchema) })),
  warnings,
});
export type Trend = z.infer<typeof trendSchema>;

export const topValuesSchema = z.object({
  series: z.array(
    seriesSchema.extend({ rows: z.array(figuresSchema.extend({ value: z.string() })) }),
  ),
  warnings,
});
export type TopValues = z.infer<typeof topValuesSchema>;

const funnelStepsSchema = z.array(
  z.object({
    event: z.string(),
    users: z.int(),
    dropped: z.int().describe("Those who reached the step before, and not this one"),
  }),
);

export const funnelSchema = z.object({
  series: z.array(seriesSchema.extend({ steps: funnelStepsSchema })),
  warnings,
});
export type Funnel = z.infer<typeof funnelSchema>;

const pathNodeSchema = z.object({
  step: z.int().min(0).max(ANALYSIS_LIMITS.pathSteps).describe("0 is the event itself"),
  events: z
    .array(z.string())
    .max(1000)
    .describe("One, several rarer ones taken together, or none where the path ends"),
});
export type PathNode = z.infer<typeof pathNodeSchema>;

export const pathsSchema = z.object({
  series: z.array(
    seriesSchema.extend({
      nodes: z.array(pathNodeSchema.extend({ users: z.int() })),
      links: z
        .array(z.object({ source: z.int(), target: z.int(), users: z.int() }))
        .describe("Between positions in `nodes`"),
    }),
  ),
  warnings,
});
export type Paths = z.infer<typeof pathsSchema>;

export const retentionSchema = z.object({
  series: z.array(
    seriesSchema.extend({
      cohorts: z.array(
        z.object({
          period: z.iso.date(),
          users: z.int(),
          returned: z.array(z.int()).describe("In the same period, the next, and so on"),
          finished: z
            .int()
            .describe("How many of `returned` are of whole periods. A further one is a part."),
        }),
      ),
    }),
  ),
  warnings,
});
export type Retention = z.infer<typeof retentionSchema>;

/** One bar, step or cell of an analysis. */
const cellSchema = z.discriminatedUnion("type", [
  z.strictObject({ type: z.literal("trend"), query: trendQuerySchema, period: z.iso.date() }),
  z.strictObject({
    type: z.literal("topValues"),
    query: topValuesQuerySchema,
    value: z.string().max(4096),
  }),
  z.strictObject({
    type: z.literal("funnel"),
    query: funnelQuerySchema,
    step: z.int().min(1).describe("From 1"),
    dropped: z.boolean().default(false),
  }),
  z.strictObject({
    type: z.literal("paths"),
    query: pathsQuerySchema,
    nodes: z.array(pathNodeSchema).min(1).max(2).describe("A node, or both ends of a link"),
  }),
  z.strictObject({
    type: z.literal("retention"),
    query: retentionQuerySchema,
    period: z.iso.date(),
    after: z.int().min(0).max(1000).optional().describe("Periods later; without it, the cohort"),
  }),
]);
export type Cell = z.infer<typeof cellSchema>;

export const cellSavingSchema = z.strictObject({
  name: z.string().trim().min(1).max(200),
  series: seriesKeySchema.default({ audience: null }),
  cell: cellSchema,
});
export type CellSaving = z.infer<typeof cellSavingSchema>;
