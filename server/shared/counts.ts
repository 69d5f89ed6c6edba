import { z } from "zod";
import { noticeSchema } from "./notices";

export const ruleCountSchema = z.object({
  count: z.int(),
  nodes: z.record(z.string(), z.int()).describe("The count of each node that has an `id`"),
  everyone: z.int(),
  warnings: z.array(noticeSchema),
});
export type RuleCount = z.infer<typeof ruleCountSchema>;

export const explanationSchema = z.object({
  sql: z.string(),
  parameters: z.record(z.string(), z.unknown()),
});
export type Explanation = z.infer<typeof explanationSchema>;

export const reachSchema = z.object({
  identifiers: z.array(z.object({ type: z.string(), name: z.string(), users: z.int() })),
});
export type Reach = z.infer<typeof reachSchema>;

const tagMemorySchema = z.object({
  budgetBytes: z.number(),
  usedBytes: z.number(),
  tags: z.int().describe("The active tags that have stored values"),
  tagsHeld: z.int().describe("Those of them that are wholly in this instance's memory"),
  isLoading: z.boolean().describe("Whether more are on their way. If not, the rest do not fit."),
});
export const memorySchema = tagMemorySchema.extend({
  isIndexing: z.boolean().describe("Whether identifiers are still being indexed for searches"),
});
export type Memory = z.infer<typeof memorySchema>;
export type TagMemory = z.infer<typeof tagMemorySchema>;
