import { z } from "zod";
import { audienceNameSchema } from "./audiences";
import { noticeSchema } from "./notices";

export const MOST_OVERLAPPED = 10;

const audiencesSchema = z.array(z.string().min(1).max(200)).max(MOST_OVERLAPPED);

export const overlapQuerySchema = z.strictObject({
  audiences: audiencesSchema.min(2).describe("Names or IDs"),
});
export type OverlapQuery = z.infer<typeof overlapQuerySchema>;

export const overlapSchema = z
  .object({
    audiences: z.array(z.object({ id: z.string(), name: z.string(), count: z.int() })),
    everyone: z.int(),
    union: z.int().describe("The users in at least one of them"),
    regions: z
      .array(
        z.object({
          audiences: z.array(z.int()).describe("Positions in `audiences`, from 0"),
          count: z.int().describe("The users in all of these and in none of the others"),
        }),
      )
      .describe("Those that have users, largest first"),
    matrix: z.array(z.array(z.int())).describe("The users that each pair has in common"),
    warnings: z.array(noticeSchema),
  })
  .meta({ id: "Overlap" });
export type Overlap = z.infer<typeof overlapSchema>;

export const regionSavingSchema = z.strictObject({
  name: audienceNameSchema.describe("Of the new audience"),
  inside: audiencesSchema.describe("Its members are in all of these"),
  outside: audiencesSchema.default([]).describe("And in none of these"),
});
export type RegionSaving = z.infer<typeof regionSavingSchema>;
