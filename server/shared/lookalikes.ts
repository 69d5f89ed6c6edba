import { z } from "zod";
import { audienceNameSchema } from "./audiences";
import { noticeSchema } from "./notices";

export const FEWEST_EXAMPLES = 20;

const nameSchema = z.string().min(1).max(200);

export const trainingRequestSchema = z.strictObject({
  seed: nameSchema.describe("The audience to resemble, by name or ID"),
  negatives: nameSchema
    .optional()
    .describe("An audience to differ from; by default, everyone else"),
  pool: nameSchema.optional().describe("The audience to choose from; everyone by default"),
  excludeTags: z.array(nameSchema).max(2000).default([]),
  useDefiningTags: z
    .boolean()
    .default(false)
    .describe("Also learn from the tags that the seed and the negatives are built on"),
});
export type TrainingRequest = z.infer<typeof trainingRequestSchema>;

const inputSchema = z.object({ id: z.string(), name: z.string(), count: z.int() });

export const modelInputsSchema = z.object({
  seed: inputSchema,
  negatives: inputSchema.nullable(),
  pool: inputSchema.nullable(),
  excludeTags: z.array(z.string()),
  useDefiningTags: z.boolean(),
});
export type ModelInputs = z.infer<typeof modelInputsSchema>;

const curvePointSchema = z.object({
  size: z.int().describe("Of an audience of the best candidates"),
  recall: z.number().describe("The share of held-out seed members who score as high"),
  precision: z.number().describe("The share of seed members among all users who score as high"),
  lift: z.number().describe("`precision` over `baseRate`"),
});
export type CurvePoint = z.infer<typeof curvePointSchema>;

const factorSchema = z.object({
  tag: z.string(),
  tagName: z.string(),
  value: z.string(),
  label: z.string().optional(),
  range: z.object({ gte: z.string().optional(), lt: z.string().optional() }).optional(),
  oddsRatio: z
    .number()
    .describe("The odds of being in the seed with it, over those at the tag's average"),
  seedShare: z.number(),
  otherShare: z.number().describe("Among those that the seed was set against"),
});
export type Factor = z.infer<typeof factorSchema>;

export const modelReportSchema = z.object({
  candidates: z
    .int()
    .describe("The pool, without the seed, the negatives and those who have none of the tags"),
  baseRate: z
    .number()
    .describe("The seed's share of all who have any of the tags, but the negatives"),
  auc: z
    .number()
    .describe("Of the seed against everyone else, on users that were held out of training"),
  aucLow: z.number(),
  aucHigh: z.number(),
  betterThanChance: z.boolean().describe("Whether the AUC's 95% interval lies above 0.5"),
  trainedOn: z.int(),
  heldOut: z.int(),
  tags: z.array(z.string()).describe("The keys of the tags that it weighs"),
  definingTags: z.array(z.string()).describe("Those left out for defining the audiences"),
  curve: z.array(curvePointSchema).describe("Smallest first"),
  factors: z.array(factorSchema).describe("Most influential first"),
  warnings: z.array(noticeSchema),
});
export type ModelReport = z.infer<typeof modelReportSchema>;

export const lookalikeModelSchema = z
  .object({
    id: z.string(),
    ...modelInputsSchema.shape,
    ...modelReportSchema.shape,
    createdAt: z.iso.datetime(),
    createdBy: z.string(),
  })
  .meta({ id: "LookalikeModel" });
export type LookalikeModel = z.infer<typeof lookalikeModelSchema>;

export const modelListSchema = z.object({
  models: z.array(lookalikeModelSchema.omit({ curve: true, factors: true, tags: true })),
  total: z.int(),
});
export type ModelList = z.infer<typeof modelListSchema>;

export const lookalikeSavingSchema = z.strictObject({
  id: z.string().max(100),
  size: z.int32().min(1),
  name: audienceNameSchema.describe("Of a new audience, or with `replace` of an earlier lookalike"),
  replace: z
    .boolean()
    .optional()
    .describe("Lets an earlier lookalike of that name get these members"),
});
export type LookalikeSaving = z.infer<typeof lookalikeSavingSchema>;

/** The result of a `train-lookalike` job. */
export interface TrainingResult {
  modelId: string;
  auc: number;
}

/** The result of a `save-lookalike` job. */
export interface LookalikeResult extends TrainingResult {
  id: string;
  name: string;
  version: number;
  count: number;
  warnings: z.infer<typeof noticeSchema>[];
}
