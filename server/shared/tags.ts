import { z } from "zod";
import { MOST_DIMENSIONS } from "./dimensions";
import { historySchema } from "./history";
import { hashSchema } from "./identifiers";
import { noticeSchema } from "./notices";
import { asOfSchema, ruleContentSchema } from "./rule";

export const tagKindSchema = z.enum(["choice", "number", "date", "boolean"]);
export type TagKind = z.infer<typeof tagKindSchema>;

export const TAG_LIMITS = {
  labels: 5000,
  merges: 500,
  mergedValues: 5000,
  bins: 50,
  orderedValues: 200,
  derivedValues: 50,
} as const;

/** The `source.type` of a tag that is worked out from events. */
export const BEHAVIOUR_SOURCE = "behaviour";
/** That of a tag that is worked out from other tags. */
export const FORMULA_SOURCE = "formula";
/** That of a tag that repeats a column of a per-user metric. */
export const METRIC_SOURCE = "metric";
/** That of the derived tag that holds the tiers of RFM. */
export const RFM_SOURCE = "rfm";
/** That of a tag that `identify` created. */
export const TRACKING_SOURCE = "tracking";

/** Whether the tag is refreshed when its inputs change, and not on a schedule. */
export function hasRecipe({ type }: Tag["source"]): boolean {
  return type === FORMULA_SOURCE || type === METRIC_SOURCE;
}

/** Whether Corral works the tag's stored values out, so that nothing else may write them. */
export function isWorkedOut(source: Tag["source"]): boolean {
  return source.type === BEHAVIOUR_SOURCE || hasRecipe(source);
}

export const tagStateSchema = z
  .enum(["draft", "active", "retired"])
  .describe("Only an active tag is offered, ranked in TGI, or may be added to a saved rule");
export type TagState = z.infer<typeof tagStateSchema>;

export const whenMergedSchema = z
  .enum(["survivor", "newest"])
  .describe(
    "Whose single value a merged user has: the surviving ID's, or the one that changed last",
  );

export const tagDefinitionSchema = z
  .object({
    type: z.literal("rules"),
    match: z
      .enum(["first", "all"])
      .describe("Whether a user gets the first value whose rule they meet, or every such value"),
    values: z.array(z.object({ value: z.string(), rule: ruleContentSchema })),
  })
  .meta({ id: "TagDefinition" });
export type TagDefinition = z.infer<typeof tagDefinitionSchema>;

export const tagSchema = z
  .object({
    key: z.string(),
    name: z.string(),
    description: z.string(),
    category: z.string().describe("A path with `/` between levels, or empty"),
    kind: tagKindSchema,
    multiple: z.boolean().describe("Whether a user may have several values"),
    caseSensitive: z.boolean(),
    dimensions: z.array(z.string()),
    users: z.int().describe("Users who have any value"),
    valueCount: z.int().describe("Distinct values, with those that are merged counted as one"),
    state: tagStateSchema,
    restricted: z.boolean(),
    personalMark: z
      .boolean()
      .nullable()
      .describe("What `personal` was set to. Null leaves it to how the values look."),
    derived: z.boolean().describe("Whether rules define its values"),
    owner: z.object({ id: z.string(), name: z.string() }).nullable(),
    labels: z.array(z.object({ value: z.string(), label: z.string() })),
    merges: z.array(z.object({ into: z.string(), values: z.array(z.string()) })),
    bins: z.array(z.string()).describe("The edges that histograms and TGI group by"),
    order: z.array(z.string()).describe("The choices that are shown first, in this order"),
    whenMerged: whenMergedSchema,
    source: z.object({
      type: z.string(),
      name: z.string(),
      id: z.string().optional().describe("Of a registered source"),
      digest: z.string().optional().describe("Of the rows of a file that was numbered by them"),
    }),
    loadedAt: z.iso.datetime(),
  })
  .meta({ id: "Tag" });
export type Tag = z.infer<typeof tagSchema>;

const listedTagSchema = tagSchema.extend({
  personal: z.boolean().describe("Whether seeing its values takes the scope `identifiers:read`"),
  history: historySchema.nullable().describe("Set if rules can ask for its past values"),
  dependants: z.int().describe("The audiences and derived tags whose own rules name it"),
  problem: noticeSchema
    .optional()
    .describe("Why a derived tag's `users`, or merged values, could not be counted"),
});
export type ListedTag = z.infer<typeof listedTagSchema>;

export const tagListSchema = z.object({ tags: z.array(listedTagSchema), everyone: z.int() });
export type TagList = z.infer<typeof tagListSchema>;

export const tagDetailsSchema = listedTagSchema
  .extend({
    definition: tagDefinitionSchema.nullable(),
    usedBy: z.array(
      z.object({
        type: z.string().describe("`audience`, `tag` or `delivery`"),
        id: z.string().describe("A tag's key, or else an ID"),
        name: z.string(),
        direct: z.boolean().describe("False if it uses the tag only through another"),
      }),
    ),
  })
  .meta({ id: "TagDetails" });
export type TagDetails = z.infer<typeof tagDetailsSchema>;

export const histogramQuerySchema = z.strictObject({
  key: z.string(),
  dimensions: z
    .array(z.string().max(4096))
    .max(MOST_DIMENSIONS)
    .optional()
    .describe("For a tag that has them: a value of each, in the tag's order"),
});
export type HistogramQuery = z.infer<typeof histogramQuerySchema>;

export const dimensionQuerySchema = z.strictObject({
  key: z.string(),
  dimension: z.string().max(200),
  search: z.string().max(200).optional(),
});
export type DimensionQuery = z.infer<typeof dimensionQuerySchema>;

export const MOST_VALUES_ASKED = 1000;
export const MOST_VALUES_LISTED = 100_000;

export const valueQuerySchema = histogramQuerySchema.extend({
  search: z
    .string()
    .max(200)
    .optional()
    .describe("Only values that contain this text, or whose label or merged values do"),
  only: z.array(z.string()).max(MOST_VALUES_ASKED).optional().describe("Only these values"),
  asOf: asOfSchema
    .optional()
    .describe("For a tag with a history: its values at the end of that day"),
  limit: z.int().min(1).max(MOST_VALUES_LISTED).default(100),
  offset: z.int().min(0).default(0),
});
export type ValueQuery = z.infer<typeof valueQuerySchema>;

/** Choices come in the tag's order and then most common first; numbers and dates in ascending order. */
export const valueListSchema = z.object({
  values: z.array(
    z.object({
      value: z.string(),
      count: z.int(),
      label: z.string().optional(),
      merged: z.array(z.string()).optional().describe("The values that were merged into it"),
    }),
  ),
  more: z.boolean().describe("Whether there are values past this page"),
});
export type ValueList = z.infer<typeof valueListSchema>;

/** A tag's own bins, or else bins of equal width. `from` is inclusive and `to` exclusive. */
export const histogramSchema = z.object({
  min: z.string().nullable(),
  max: z.string().nullable(),
  bins: z.array(z.object({ from: z.string(), to: z.string(), count: z.int() })),
});
export type Histogram = z.infer<typeof histogramSchema>;

export const identifierTypeSchema = z
  .object({
    key: z.string(),
    name: z.string(),
    form: z.enum(["keep", "lower", "upper", "phone"]),
    loaded: z.boolean().describe("Whether any were imported"),
    hashes: z.array(hashSchema).describe("The hashes that some of them came in"),
  })
  .meta({ id: "IdentifierType" });
export type IdentifierType = z.infer<typeof identifierTypeSchema>;
