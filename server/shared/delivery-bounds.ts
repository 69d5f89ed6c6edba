// When a change in a delivery's size is too large to send unasked.
import { z } from "zod";

/** A smaller delivery may swing freely, but is held if it grows as one of this size may not. */
export const LEAST_GUARDED = 20;

export const boundsSchema = z.strictObject({
  shrink: z
    .number()
    .gt(0)
    .lt(1)
    .nullable()
    .describe("Hold a run that leaves this share of the members, or less. Null for never."),
  growth: z
    .number()
    .gt(1)
    .max(1_000_000)
    .nullable()
    .describe("Hold a run with this many times the members, or more. Null for never."),
});
export type Bounds = z.infer<typeof boundsSchema>;

export const DEFAULT_BOUNDS: Bounds = { shrink: 0.5, growth: 2 };

export const holdSchema = z.object({
  before: z.int().describe("The members of the last run that was sent"),
  after: z.int().describe("Those of the run that is held"),
  heldAt: z.iso.datetime(),
  released: z.boolean().describe("Whether someone has let it go, and its run is under way"),
});
export type Hold = z.infer<typeof holdSchema>;

export function isOutOfBounds({ shrink, growth }: Bounds, before: number, after: number): boolean {
  const hasGrown = growth !== null && after >= growth * Math.max(before, LEAST_GUARDED);
  const hasShrunk = shrink !== null && before >= LEAST_GUARDED && after <= shrink * before;
  return hasGrown || hasShrunk;
}

export function boundsOf(row: { shrinkBound: number | null; growthBound: number | null }): Bounds {
  return { shrink: row.shrinkBound, growth: row.growthBound };
}
