import { z } from "zod";
import { noticeSchema } from "./notices";

export const tgiQuerySchema = z.strictObject({
  audiences: z.array(z.string()).min(1).max(6).describe("Names or IDs"),
  baseline: z.string().optional().describe("A name or ID; everyone by default"),
  tags: z
    .array(z.string())
    .max(1000)
    .optional()
    .describe("Every value of these tags. Without it: the most distinctive values across all tags"),
  top: z
    .int()
    .min(1)
    .max(1000)
    .optional()
    .describe("With `tags`: only this many of each tag's most common values"),
  binned: z
    .boolean()
    .optional()
    .describe("With `tags`: group numbers and dates into ranges, as is always done without `tags`"),
});
export type TgiQuery = z.infer<typeof tgiQuerySchema>;

export const tgiRowSchema = z.object({
  audience: z.string().describe("The audience's name"),
  audienceId: z.string(),
  tag: z.string(),
  value: z.string(),
  label: z.string().optional().describe("Present when the value has one"),
  range: z
    .object({ gte: z.string().optional(), lt: z.string().optional() })
    .optional()
    .describe("Present when the row is a range of numbers or dates"),
  count: z.int(),
  baselineCount: z.int(),
  share: z.number().nullable(),
  baselineShare: z.number().nullable(),
  tgi: z
    .number()
    .nullable()
    .describe("Null when the audience is empty or the baseline has nobody with the value"),
  low: z.number().nullable().describe("Lower end of the 95% interval"),
  high: z.number().nullable(),
  defining: z.boolean().describe("Whether the audience's own rule uses this tag"),
});
export type TgiRow = z.infer<typeof tgiRowSchema>;

/** Without `tags`, each audience's rows come most distinctive first, over- and under-represented alike. */
export const tgiReportSchema = z.object({
  audiences: z.array(z.object({ id: z.string(), name: z.string(), count: z.int() })),
  baseline: z.object({ id: z.string().nullable(), name: z.string().nullable(), count: z.int() }),
  rows: z.array(tgiRowSchema),
  warnings: z.array(noticeSchema),
});
export type TgiReport = z.infer<typeof tgiReportSchema>;
