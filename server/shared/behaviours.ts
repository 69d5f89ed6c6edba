import { z } from "zod";
import { MOST_DIMENSIONS } from "./dimensions";
import { jobSchema } from "./jobs";
import { tagNamingSchema } from "./recipes";
import { type LookupColumn, lookupColumnSchema, whereSchema } from "./rule";
import { confirmSchema, printableSchema } from "./tag-edits";
import type { TagKind } from "./tags";
import { readWindow } from "./windows";

const WINDOW_DIMENSION = "window";
export const DEFAULT_REFRESH = "0 * * * *";

export const MOST_WINDOWS = 8;

const PLAIN_AGGREGATES = [
  "count",
  "daysSinceLast",
  "daysSinceFirst",
  "lastDate",
  "firstDate",
  "meanGap",
] as const;
const NUMBER_AGGREGATES = ["sum", "average", "median", "percentile", "min", "max"] as const;
const CHOICE_AGGREGATES = ["favourite", "latest", "first"] as const;
export const AGGREGATES = [
  ...PLAIN_AGGREGATES,
  ...NUMBER_AGGREGATES,
  "distinct",
  ...CHOICE_AGGREGATES,
] as const;
export type Aggregate = (typeof AGGREGATES)[number];

export function needsProperty(aggregate: Aggregate): boolean {
  return !PLAIN_AGGREGATES.some((own) => own === aggregate);
}

/** Whether it reads its property as a number. */
export function isOfNumbers(aggregate: Aggregate): boolean {
  return NUMBER_AGGREGATES.some((own) => own === aggregate);
}

export function yieldsChoice(aggregate: Aggregate): boolean {
  return CHOICE_AGGREGATES.some((own) => own === aggregate);
}

export function kindOfAggregate(aggregate: Aggregate): TagKind {
  if (yieldsChoice(aggregate)) return "choice";
  return aggregate === "firstDate" || aggregate === "lastDate" ? "date" : "number";
}

export const windowSchema = z
  .string()
  .max(30)
  .refine(
    (text) => readWindow(text) !== undefined,
    "Write a window as 7d, 180d-90d, this_year, last_month, 2_quarters_ago or 2024-01-01..2024-03-31",
  );

const dimensionSchema = z.union([
  printableSchema(200),
  z.strictObject({ property: printableSchema(200), lookup: lookupColumnSchema }),
]);
export type BehaviourDimension = z.infer<typeof dimensionSchema>;

export function namedValueOf(dimension: BehaviourDimension): {
  property: string;
  lookup?: LookupColumn;
} {
  return typeof dimension === "string" ? { property: dimension } : dimension;
}

export const behaviourDefinitionSchema = z
  .strictObject({
    event: printableSchema(200),
    where: whereSchema.default([]),
    aggregate: z.enum(AGGREGATES),
    property: printableSchema(200).optional().describe("What the aggregate is taken of"),
    lookup: lookupColumnSchema
      .optional()
      .describe("Takes it of this column, in the row whose key the property is"),
    percentile: z.int().min(1).max(99).optional().describe("For the aggregate `percentile`"),
    windows: z
      .array(windowSchema)
      .max(MOST_WINDOWS)
      .default([])
      .describe(
        "Such as `7d`, `180d-90d` or `last_month`. None is all time, and several make the dimension `window`.",
      ),
    by: z
      .array(dimensionSchema)
      .max(MOST_DIMENSIONS - 1)
      .default([])
      .describe("Properties, or looked-up columns, that become dimensions"),
    score: z.boolean().default(false).describe("Rank the result in fifths, from 1 to 5, the best"),
  })
  .meta({ id: "BehaviourDefinition" });
export type BehaviourDefinition = z.infer<typeof behaviourDefinitionSchema>;

export function dimensionsOf({ by, windows }: BehaviourDefinition): string[] {
  const names = by.map((own) => (typeof own === "string" ? own : own.lookup.column));
  return windows.length > 1 ? [...names, WINDOW_DIMENSION] : names;
}

/** Whether a user without such events has the value 0, rather than none. */
export function startsAtZero({ aggregate, score }: BehaviourDefinition): boolean {
  return !score && (aggregate === "count" || aggregate === "sum" || aggregate === "distinct");
}

export const cronSchema = z
  .string()
  .max(200)
  .nullable()
  .describe("When to refresh, in the workspace's time zone; null for on demand only");

export const newBehaviourSchema = tagNamingSchema.extend({
  definition: behaviourDefinitionSchema,
  cron: cronSchema.default(DEFAULT_REFRESH),
});
export type NewBehaviour = z.infer<typeof newBehaviourSchema>;

export const behaviourEditSchema = z.strictObject({
  key: z.string(),
  definition: behaviourDefinitionSchema.optional(),
  cron: cronSchema.optional(),
  expected: z
    .object({ definition: behaviourDefinitionSchema, cron: cronSchema })
    .optional()
    .describe("Answer 409 unless these are still its definition and schedule"),
  confirm: confirmSchema,
});
export type BehaviourEdit = z.infer<typeof behaviourEditSchema>;

export const behaviourSchema = z
  .object({
    key: z.string(),
    name: z.string(),
    definition: behaviourDefinitionSchema,
    cron: cronSchema,
    refreshedAt: z.iso.datetime().nullable(),
    nextAt: z.iso.datetime().nullable(),
    job: jobSchema.nullable().describe("The latest refresh"),
  })
  .meta({ id: "Behaviour" });
export type Behaviour = z.infer<typeof behaviourSchema>;
