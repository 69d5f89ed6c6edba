import { z } from "zod";
import { audienceNameSchema, deliveryEffectSchema, namedSchema } from "./audiences";
import { expectedUpdatedAtSchema } from "./edits";
import { noticeSchema } from "./notices";

export const MOST_PLACES = 20;

const capSchema = z.int32().min(1).nullable().describe("The most users that it takes");

export const placesSchema = z
  .array(
    z.strictObject({
      audience: z.string().min(1).max(200).describe("A name or ID"),
      cap: capSchema.default(null),
    }),
  )
  .min(1)
  .max(MOST_PLACES)
  .describe("The highest priority first");
export type PlaceRequest = z.infer<typeof placesSchema>[number];

export const groupReferenceSchema = z.strictObject({
  group: z.string().min(1).max(200).describe("A name or ID"),
});

export const groupRequestSchema = z.strictObject({
  name: audienceNameSchema.max(80),
  places: placesSchema,
});
export const groupEditSchema = groupRequestSchema.extend({
  ...groupReferenceSchema.shape,
  expectedUpdatedAt: expectedUpdatedAtSchema,
});
export type GroupDraft = z.infer<typeof groupRequestSchema> &
  Partial<z.infer<typeof groupEditSchema>>;

const placeSchema = z.object({
  audience: namedSchema.describe("The audience whose members it takes"),
  cap: capSchema,
  place: namedSchema.describe("The audience of those who fall to it"),
});

export const groupSummarySchema = namedSchema.extend({
  updatedAt: z.iso.datetime(),
  places: z.array(placeSchema),
});
export type GroupSummary = z.infer<typeof groupSummarySchema>;

const placeFiguresSchema = z.object({
  eligible: z.int().describe("The members of its audience"),
  lost: z.array(z.int()).describe("Those of them who fell to each place above it"),
  overCap: z.int().describe("Those for whom it had no room, and who go on to the places below"),
  count: z.int().describe("Those who fall to it"),
  heldOut: z.int().describe("Those of `count` whom a holdout keeps out of its packages"),
});
export type PlaceFigures = z.infer<typeof placeFiguresSchema>;

export const groupSchema = groupSummarySchema
  .extend({
    places: z.array(placeSchema.extend({ figures: placeFiguresSchema.nullable() })),
    problem: noticeSchema.nullable().describe("Why it cannot be counted"),
  })
  .meta({ id: "PriorityGroup" });
export type PriorityGroup = z.infer<typeof groupSchema>;

export const savedGroupSchema = groupSchema.extend({
  deliveries: z.array(deliveryEffectSchema).describe("Those that the changed places feed"),
});
export type SavedGroup = z.infer<typeof savedGroupSchema>;
