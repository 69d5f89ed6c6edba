import { z } from "zod";
import { noticeSchema } from "./notices";

export const estimateSchema = z.object({
  count: z.int(),
  nodes: z.record(z.string(), z.int()).describe("The count of each node that has an `id`"),
  everyone: z.int(),
  warnings: z.array(noticeSchema),
});
export type Estimate = z.infer<typeof estimateSchema>;

export const explanationSchema = z.object({
  sql: z.string(),
  parameters: z.record(z.string(), z.unknown()),
});
export type Explanation = z.infer<typeof explanationSchema>;
