import { z } from "zod";
import { cronSchema, DEFAULT_REFRESH, windowSchema } from "./behaviours";
import { tagNamingSchema } from "./recipes";
import { type RuleNode, ruleContentSchema, whereSchema } from "./rule";
import { printableSchema } from "./tag-edits";

export const RFM_PARTS = ["recency", "frequency", "monetary"] as const;
export type RfmPart = (typeof RFM_PARTS)[number];
export const RFM_SCORES = [1, 2, 3, 4, 5] as const;

interface Tier {
  readonly value: string;
  /** Its label in a workspace that is kept in Chinese. */
  readonly chinese: string;
  readonly recency: readonly number[];
  readonly frequency: readonly number[];
}

/** Best first. Together they cover the grid of recency by frequency once. */
export const RFM_TIERS: readonly Tier[] = [
  { value: "Champions", chinese: "冠军客户", recency: [5], frequency: [4, 5] },
  { value: "Loyal", chinese: "忠诚客户", recency: [3, 4], frequency: [4, 5] },
  { value: "Potential loyalists", chinese: "潜力客户", recency: [4, 5], frequency: [2, 3] },
  { value: "New", chinese: "新客户", recency: [5], frequency: [1] },
  { value: "Promising", chinese: "待培养客户", recency: [4], frequency: [1] },
  { value: "Need attention", chinese: "需关注客户", recency: [3], frequency: [3] },
  { value: "About to sleep", chinese: "即将沉睡客户", recency: [3], frequency: [1, 2] },
  { value: "Cannot lose", chinese: "重点挽留客户", recency: [1, 2], frequency: [5] },
  { value: "At risk", chinese: "流失风险客户", recency: [1, 2], frequency: [3, 4] },
  { value: "Hibernating", chinese: "沉睡客户", recency: [1, 2], frequency: [1, 2] },
];

export function keyOfScore(key: string, part: RfmPart): string {
  return `${key}_${part}`;
}

/** The users whose score is one of `scores`, which are in a row. */
export function withScores(key: string, part: RfmPart, scores: readonly number[]): RuleNode {
  const bounds = { gte: Math.min(...scores), lte: Math.max(...scores) };
  return { type: "range", tag: keyOfScore(key, part), ...bounds };
}

export const newRfmSchema = tagNamingSchema.extend({
  key: printableSchema(190).describe(
    "Of the tiers. The scores get it with `_recency`, `_frequency` and `_monetary`.",
  ),
  event: printableSchema(200).describe("The event that is an order, or a line of one"),
  where: whereSchema.default([]),
  amount: printableSchema(200).describe("The property that is added up"),
  order: printableSchema(200)
    .optional()
    .describe("The property that tells orders apart, if an order is several events"),
  window: windowSchema.optional().describe("As a behaviour tag's. By default, all time."),
  cron: cronSchema.default(DEFAULT_REFRESH),
  language: z
    .enum(["en", "zh"])
    .default("en")
    .describe("Of the scores' names and the tiers' labels"),
});
export type NewRfm = z.infer<typeof newRfmSchema>;

export const rfmQuerySchema = z.strictObject({
  key: z.string(),
  leastMonetary: z.int().min(1).max(5).default(1).describe("Only users with at least this score"),
});
export type RfmQuery = z.infer<typeof rfmQuerySchema>;

const groupSchema = z.object({ count: z.int(), rule: ruleContentSchema });

export const rfmGridSchema = z
  .object({
    cells: z.array(
      groupSchema.extend({
        recency: z.int(),
        frequency: z.int(),
        tier: z.string().nullable().describe("Null if changed rules split the cell between tiers"),
      }),
    ),
    tiers: z.array(groupSchema.extend({ value: z.string() })),
  })
  .meta({ id: "RfmGrid" });
export type RfmGrid = z.infer<typeof rfmGridSchema>;
