import { z } from "zod";

export const matchSchema = z
  .strictObject({
    type: z
      .string()
      .min(1)
      .max(100)
      .describe(
        "Such as `email`. Digests are known by their shape, or declared as `email:sha256`.",
      ),
    create: z.boolean().default(false).describe("Make a user for each identifier that nobody has"),
  })
  .describe("Set if the `id` column holds identifiers, by which the rows' users are to be found");
export type Match = z.infer<typeof matchSchema>;

/** Each row is matched, unmatched or ambiguous. */
const matchFiguresSchema = z.object({
  matched: z.int().describe("With `match`: the rows whose identifier one user has"),
  unmatched: z.int().describe("The rows whose identifier nobody has"),
  ambiguous: z
    .int()
    .describe(
      "The rows whose identifier several users have, or one has as a placeholder or a blocked value",
    ),
  created: z.int().describe("Of the unmatched rows, those that went to new users"),
});
export type MatchFigures = z.infer<typeof matchFiguresSchema>;

/** For the result of a load, which has them only if it was matched. */
export const optionalMatchFigures = matchFiguresSchema.partial().shape;

/** The rows that were not applied for want of one user. */
export function countLeftOut({
  unmatched = 0,
  ambiguous = 0,
  created = 0,
}: Partial<MatchFigures>): number {
  return unmatched + ambiguous - created;
}

export const MOST_COLUMNS_RATED = 4;

export const matchRatesSchema = z.object({
  rows: z.int().describe("How many of the first rows were tried"),
  known: z.int().describe("Those whose `id` is a user's ID"),
  columns: z.array(
    matchFiguresSchema.omit({ created: true }).extend({ column: z.string(), type: z.string() }),
  ),
});
export type MatchRates = z.infer<typeof matchRatesSchema>;
