import { z } from "zod";
import { noticeSchema } from "./notices";
import { ruleContentSchema } from "./rule";

const printable = (text: string): boolean => !/[\p{Cc}\p{Cs}]/u.test(text);

export const audienceNameSchema = z
  .string()
  .trim()
  .min(1)
  .max(200)
  .refine(printable, "A name is one line of printable text");
export const audienceDescriptionSchema = z
  .string()
  .trim()
  .max(2000)
  .refine((text) => printable(text.replace(/[\t\r\n]/g, "")), "A description is printable text");

export const audienceReferenceSchema = z.strictObject({
  audience: z.string().min(1).max(200).describe("A name or ID"),
});

export const audienceSummarySchema = z.object({
  id: z.string(),
  name: z.string(),
  description: z.string(),
  version: z.int(),
  savedCount: z.int().describe("Members when this version was saved"),
  savedBy: z.string(),
  createdAt: z.iso.datetime(),
  updatedAt: z.iso.datetime(),
  usedBy: z
    .array(z.object({ id: z.string(), name: z.string() }))
    .describe("Audiences whose rule names this one"),
});
export type AudienceSummary = z.infer<typeof audienceSummarySchema>;

const currentCountSchema = z.object({
  count: z.int().nullable().describe("Members now; null when the audience has a `problem`"),
  problem: noticeSchema.nullable().describe("Why the audience cannot be counted"),
});
export type CurrentCount = z.infer<typeof currentCountSchema>;

/** Most recently saved first. */
export const audienceListSchema = z.object({
  audiences: z.array(audienceSummarySchema.extend(currentCountSchema.shape)),
});
export type AudienceList = z.infer<typeof audienceListSchema>;

export const audienceSchema = audienceSummarySchema
  .extend({ ...currentCountSchema.shape, rule: ruleContentSchema })
  .meta({ id: "Audience" });
export type Audience = z.infer<typeof audienceSchema>;

export const savedAudienceSchema = z.object({
  id: z.string(),
  name: z.string(),
  version: z.int(),
  count: z.int(),
  warnings: z.array(noticeSchema),
});
export type SavedAudience = z.infer<typeof savedAudienceSchema>;
