import { z } from "zod";
import { MOST_DIMENSIONS } from "./dimensions";
import { jobSchema } from "./jobs";
import { whereSchema } from "./rule";
import { confirmSchema, printableSchema, tagEditSchema } from "./tag-edits";

const WINDOW_DIMENSION = "window";
export const DEFAULT_REFRESH = "0 * * * *";

const PLAIN_AGGREGATES = ["count", "daysSinceLast", "daysSinceFirst"] as const;
const PROPERTY_AGGREGATES = [
  "sum",
  "distinct",
  "average",
  "min",
  "max",
  "favourite",
  "latest",
] as const;
export const AGGREGATES = [...PLAIN_AGGREGATES, ...PROPERTY_AGGREGATES] as const;
export type Aggregate = (typeof AGGREGATES)[number];

export function needsProperty(aggregate: Aggregate): boolean {
  return (PROPERTY_AGGREGATES as readonly string[]).includes(aggregate);
}

export function yieldsChoice(aggregate: Aggregate): boolean {
  return aggregate === "favourite" || aggregate === "latest";
}

export const behaviourDefinitionSchema = z
  .strictObject({
    event: printableSchema(200),
    where: whereSchema.default([]),
    aggregate: z.enum(AGGREGATES),
    property: printableSchema(200).optional().describe("What the aggregate is taken of"),
    windows: z
      .array(z.string().regex(/^[1-9]\d{0,3}d$/))
      .max(8)
      .default([])
      .describe("Such as `7d`. None is all time, and several make the dimension `window`."),
    by: z
      .array(printableSchema(200))
      .max(MOST_DIMENSIONS - 1)
      .default([])
      .describe("Properties that become dimensions"),
    score: z.boolean().default(false).describe("Rank the result in fifths, from 1 to 5, the best"),
  })
  .meta({ id: "BehaviourDefinition" });
export type BehaviourDefinition = z.infer<typeof behaviourDefinitionSchema>;

export function dimensionsOf({ by, windows }: BehaviourDefinition): string[] {
  return windows.length > 1 ? [...by, WINDOW_DIMENSION] : by;
}

/** Whether a user without such events has the value 0, rather than none. */
export function startsAtZero({ aggregate, score }: BehaviourDefinition): boolean {
  return !score && (aggregate === "count" || aggregate === "sum" || aggregate === "distinct");
}

const cronSchema = z
  .string()
  .max(200)
  .nullable()
  .describe("When to refresh, in the workspace's time zone; null for on demand only");

export const newBehaviourSchema = tagEditSchema
  .pick({ name: true, description: true, category: true, restricted: true })
  .extend({
    key: printableSchema(200),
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
