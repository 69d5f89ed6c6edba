import { z } from "zod";
import { noticeSchema } from "./notices";
import { ruleContentSchema, stepSchema } from "./rule";

const nameSchema = z.string().min(1).max(200);

export const ruleOutcomeSchema = z.strictObject({
  type: z.literal("rule"),
  rule: ruleContentSchema,
});

export const tagOutcomeSchema = z.strictObject({
  type: z.literal("tag"),
  tag: nameSchema.describe("A number tag; no value counts as 0"),
});

export const eventOutcomeSchema = stepSchema.extend({
  type: z.literal("event"),
  withinDays: z.int().min(1).max(3650).describe("Of each user's entry into the delivery"),
});
export type EventOutcome = z.infer<typeof eventOutcomeSchema>;

export const liftQuerySchema = z.strictObject({
  delivery: nameSchema
    .optional()
    .describe("A name or ID; `treatment` and `control` then name its arms"),
  treatment: nameSchema
    .optional()
    .describe("An audience. In a delivery, all other arms by default."),
  control: nameSchema.optional().describe("An audience. In a delivery, its holdout by default."),
  outcome: z.discriminatedUnion("type", [ruleOutcomeSchema, tagOutcomeSchema, eventOutcomeSchema]),
  breakdown: nameSchema.optional().describe("A tag"),
  plannedPercent: z
    .number()
    .gt(0)
    .lt(100)
    .optional()
    .describe("For two audiences: the share of their users that the treatment was meant to get"),
});
export type LiftQuery = z.infer<typeof liftQuerySchema>;

const groupSchema = z.object({
  size: z.int(),
  converted: z.int().describe("Those who meet the rule, or whose number is not 0"),
  total: z.number().describe("The conversions, or the sum of the numbers"),
  rate: z
    .number()
    .nullable()
    .describe("`total` per user, weighted if the arms' shares changed; null for an empty group"),
});
export type LiftGroup = z.infer<typeof groupSchema>;

const figure = z.number().nullable();

/** Rates and differences are fractions. A figure is null when the groups are too small to give it. */
const comparisonSchema = z.object({
  treatment: groupSchema,
  control: groupSchema,
  difference: figure,
  low: figure.describe("Of the difference's 95% interval"),
  high: figure,
  p: figure.describe("Two-sided"),
  lift: figure.describe("The difference over the control's rate; null unless that is above 0"),
  liftLow: figure,
  liftHigh: figure,
  incremental: figure.describe("The difference times the treatment's size"),
});
export type Comparison = z.infer<typeof comparisonSchema>;

const partSchema = comparisonSchema.extend({
  adjustedP: figure.describe("`p`, adjusted for the number of rows in this list"),
});

export const liftSchema = comparisonSchema
  .extend({
    treatmentName: z.string(),
    controlName: z.string(),
    randomised: z.boolean().describe("Whether the groups are arms of one delivery"),
    inSeveralArms: z
      .int()
      .describe("Merged users who are left out, since their IDs were given different arms"),
    arms: z
      .array(partSchema.extend({ name: z.string() }))
      .describe("When the treatment is several arms: each against the control"),
    breakdown: z.array(
      partSchema.extend({
        value: z.string().nullable().describe("Null for the users who have no value"),
        label: z.string().optional(),
        range: z.object({ gte: z.string().optional(), lt: z.string().optional() }).optional(),
      }),
    ),
    warnings: z.array(noticeSchema),
  })
  .meta({ id: "Lift" });
export type Lift = z.infer<typeof liftSchema>;
