import { z } from "zod";
import { noticeSchema } from "./notices";
import type { RuleNode } from "./rule";
import { tagKindSchema } from "./tags";

export const TGI_LIMITS = {
  audiences: 6,
  traits: 10,
  /** With `tags`, across all of them. */
  values: 100_000,
  /** Of each tag, in charts and in a saved report. */
  profileValues: 25,
  crossValues: 12,
  /** A rarer value may be somebody's name or address, and a saved report outlasts their erasure. */
  fewestUsersSaved: 5,
  workbookRows: 20_000,
} as const;

const rangeSchema = z.strictObject({
  gte: z.string().max(100).optional(),
  lt: z.string().max(100).optional(),
});

/** One value of a tag, or one range of its numbers or dates. */
export const traitSchema = z
  .union([
    z.strictObject({ tag: z.string().min(1).max(200), value: z.string().max(4096) }),
    z.strictObject({ tag: z.string().min(1).max(200), range: rangeSchema }),
  ])
  .meta({ id: "Trait" });
export type Trait = z.infer<typeof traitSchema>;

export function traitOf({ tag, value, range }: TgiValue): Trait {
  return range ? { tag, range } : { tag, value };
}

export function ruleOfTrait(trait: Trait): RuleNode {
  return "range" in trait
    ? { type: "range", tag: trait.tag, ...trait.range }
    : { type: "tag", tag: trait.tag, in: [trait.value] };
}

export const baseSchema = z
  .enum(["members", "holders"])
  .describe("Whether shares are of those who have the tag (the default), or of all members");
export type Base = z.infer<typeof baseSchema>;

/** Among all members, an audience that is merely better known would look high on every value. */
export const DEFAULT_BASE: Base = "holders";

/** A saved report names its base. One of format 1 that names none was made on all members, and keeps its figures. */
export function baseOfSaved({ base }: Pick<Definition, "base">): Base {
  return base ?? "members";
}

/** Who is compared with whom. */
const subjectSchema = z.strictObject({
  audiences: z.array(z.string()).min(1).max(TGI_LIMITS.audiences).describe("Names or IDs"),
  baseline: z.string().optional().describe("A name or ID; everyone by default"),
  within: z
    .array(traitSchema)
    .max(TGI_LIMITS.traits)
    .optional()
    .describe("Narrows each audience, but not the baseline, to the members with all of these"),
  minimumCount: z
    .int()
    .min(1)
    .max(1_000_000_000)
    .optional()
    .describe("The members that a finding must have, or be expected to have; 10 by default"),
});
export type Subject = z.infer<typeof subjectSchema>;

/** Which of the figures to show. */
export const viewSchema = z.strictObject({
  base: baseSchema.optional(),
  tags: z
    .array(z.string())
    .max(1000)
    .optional()
    .describe("The values of these tags. Without it: the findings across all tags"),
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
  histogram: z
    .boolean()
    .optional()
    .describe("With `tags`: group numbers and dates into the bins of the tag's histogram"),
});
export type View = z.infer<typeof viewSchema>;

export const tgiQuerySchema = subjectSchema.extend(viewSchema.shape);
export type TgiQuery = z.infer<typeof tgiQuerySchema>;

const valueSchema = z.object({
  tag: z.string(),
  value: z.string(),
  label: z.string().optional().describe("Present when the value has one"),
  range: rangeSchema.optional().describe("Present when this is a range of numbers or dates"),
});
export type TgiValue = z.infer<typeof valueSchema>;

const figuresSchema = z.object({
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
  p: z.number().nullable().describe("Two-sided, for this value alone"),
  small: z.boolean().describe("Whether it falls short of the minimum count"),
});
export type Figures = z.infer<typeof figuresSchema>;

const ofAudience = { audience: z.string().describe("The audience's name"), audienceId: z.string() };

const tgiRowSchema = z
  .object({
    ...ofAudience,
    ...valueSchema.shape,
    ...figuresSchema.shape,
    q: z.number().optional().describe("Of a finding: `p` adjusted for all the values tested"),
    defining: z.boolean().describe("Whether the audience or the baseline is defined by this tag"),
  })
  .meta({ id: "TgiRow" });
export type TgiRow = z.infer<typeof tgiRowSchema>;

export const dataVersionSchema = z.object({
  revision: z.int().describe("Rises with every change that can alter a count"),
  publishedAt: z.iso.datetime().nullable().describe("When data was last loaded"),
  countedAt: z.iso.datetime(),
});
export type DataVersion = z.infer<typeof dataVersionSchema>;

const reportTagSchema = z.object({
  key: z.string(),
  name: z.string(),
  kind: tagKindSchema,
  multiple: z.boolean(),
  valueCount: z.int(),
});
export type ReportTag = z.infer<typeof reportTagSchema>;

const headingSchema = z.object({
  audiences: z.array(
    z.object({
      id: z.string(),
      name: z.string(),
      version: z.int(),
      count: z.int(),
      minimumCount: z.int(),
      definingTags: z.array(z.string()),
    }),
  ),
  baseline: z.object({ id: z.string().nullable(), name: z.string().nullable(), count: z.int() }),
  within: z.array(valueSchema),
  base: baseSchema,
  dataVersion: dataVersionSchema,
  tags: z.array(reportTagSchema).describe("The tags that were counted"),
  warnings: z.array(noticeSchema),
});
export type Heading = z.infer<typeof headingSchema>;

const portraitSchema = z.object({
  audienceId: z.string(),
  tested: z.int().describe("Values that were tested, without those of the defining tags"),
  findings: z.int().describe("Those of them that passed, listed or not"),
  traits: z.array(z.object({ sentence: noticeSchema, row: tgiRowSchema })),
});
export type Portrait = z.infer<typeof portraitSchema>;

/** A tag that is known for clearly more, or fewer, of an audience than of the baseline. */
const coverageSchema = z
  .object({ ...ofAudience, tag: z.string(), ...figuresSchema.shape, sentence: noticeSchema })
  .meta({ id: "Coverage" });
export type Coverage = z.infer<typeof coverageSchema>;

/** Without `tags`, each audience's rows come most distinctive first, over- and under-represented alike. */
export const tgiReportSchema = headingSchema
  .extend({
    rows: z.array(tgiRowSchema),
    coverage: z
      .array(coverageSchema)
      .describe("Tags that clearly more or fewer members have at all, the clearest first"),
    portraits: z.array(portraitSchema).describe("Without `tags`: one for each audience"),
    matrix: z
      .array(tgiRowSchema)
      .describe("Without `tags`: every audience's figures for each value in any portrait"),
  })
  .meta({ id: "TgiReport" });
export type TgiReport = z.infer<typeof tgiReportSchema>;

const crossSchema = z.array(z.string()).length(2).describe("The tags down and across");

export const crossQuerySchema = subjectSchema.extend({
  cross: crossSchema,
  base: baseSchema.optional(),
});
export type CrossQuery = z.infer<typeof crossQuerySchema>;

export const crossTabSchema = headingSchema
  .extend({
    down: z.array(valueSchema),
    across: z.array(valueSchema),
    cells: z.array(
      z.object({
        ...ofAudience,
        row: z.int().describe("A position in `down`"),
        column: z.int().describe("A position in `across`"),
        ...figuresSchema.shape,
      }),
    ),
  })
  .meta({ id: "CrossTab" });
export type CrossTab = z.infer<typeof crossTabSchema>;

export const definitionSchema = subjectSchema.extend({
  base: baseSchema.optional(),
  cross: crossSchema.optional(),
  colours: z
    .array(z.int().min(0).max(5))
    .max(TGI_LIMITS.audiences)
    .optional()
    .describe("Each audience's place in the palette"),
});
export type Definition = z.infer<typeof definitionSchema>;

export const reportNameSchema = z.string().trim().min(1).max(200);

export const reportDraftSchema = definitionSchema.extend({
  name: reportNameSchema.optional().describe("The audiences' names by default"),
});
export type ReportDraft = z.infer<typeof reportDraftSchema>;

export const savedReportSchema = z
  .object({
    id: z.string(),
    name: z.string(),
    url: z.string(),
    seriesId: z.string().describe("Shared by a report and its reruns"),
    definition: definitionSchema,
    jobId: z.string(),
    dataVersion: dataVersionSchema.nullable().describe("Null until its job has succeeded"),
    createdBy: z.string(),
    createdAt: z.iso.datetime(),
  })
  .meta({ id: "SavedReport" });
export type SavedReport = z.infer<typeof savedReportSchema>;

export const reportListQuerySchema = z.strictObject({
  seriesId: z.string().optional(),
  limit: z.int().min(1).max(500).default(50),
  offset: z.int().min(0).default(0),
});
export type ReportListQuery = z.infer<typeof reportListQuerySchema>;

/** Newest first. */
export const reportListSchema = z.object({ reports: z.array(savedReportSchema), total: z.int() });
export type ReportList = z.infer<typeof reportListSchema>;

const changeSchema = z.object({
  ...ofAudience,
  ...valueSchema.shape,
  earlier: figuresSchema.nullable().describe("Null when that run did not keep the value"),
  later: figuresSchema.nullable(),
  change: z.number().nullable().describe("In points of TGI"),
  verdict: z
    .enum(["rose", "fell", "unclear", "unmatched"])
    .describe("It rose or fell only if the two intervals do not overlap"),
});
export type Change = z.infer<typeof changeSchema>;

/** Each audience's clear changes come first, largest first. */
export const comparisonSchema = z.object({
  earlier: headingSchema,
  later: headingSchema,
  rows: z.array(changeSchema),
  warnings: z.array(noticeSchema),
});
export type Comparison = z.infer<typeof comparisonSchema>;

/** Whether a finding is more common in the audience than in the baseline. */
export function isOver({ share, baselineShare }: Figures): boolean {
  return (share ?? 0) > (baselineShare ?? 0);
}
